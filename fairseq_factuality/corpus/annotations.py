"""Published sets of summaries with human error labels: EntFA's JSON and AggreFact's CSV files."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .delimited import Header, find_header, read_table
from .detokenize import restore_article, restore_summary
from .formats import Rows, array_rows, holds_json_array
from .lines import TABLE_SUFFIXES, suffix_of
from .record import Span, Summary

_ENTFA_LABELS = {
    "non-hallucinated": None,
    "factual hallucination": "world_knowledge",
    "non-factual hallucination": "extrinsic",
    "intrinsic hallucination": "intrinsic",
}


class _Labelled(NamedTuple):
    place: str
    id: str
    article: str
    reference: str | None
    summary: str
    origin: str
    spans: list[Span] | None  # None if it has an error that cannot be placed
    details: dict[str, str]  # its corpus, its system and its cut


def holds_annotations(path: Path) -> bool:
    if holds_json_array(path):
        return any(
            {"prediction", "entities"} <= row.keys() for _, row in islice(array_rows(path), 1)
        )
    return path.is_file() and suffix_of(path) in TABLE_SUFFIXES and bool(_aggrefact_header(path))


def _aggrefact_header(path: Path) -> Header | None:
    return find_header(path, lambda cells: "annotated_span" in cells)


def annotation_rows(paths: Sequence[Path], only: Mapping[str, str], counts: Counter[str]) -> Rows:
    """One row for each article. `only` keeps the summaries of one corpus, system or cut."""
    rows: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {}
    for path in paths:
        for item in _entfa(path) if holds_json_array(path) else _aggrefact(path, counts, only):
            if not _is_wanted(item.details, only):
                counts["summaries of another corpus, system or cut, left out"] += 1
                continue
            article = restore_article(item.article)
            text, spans = restore_summary(item.summary, item.spans or [], article)
            summary = Summary(text, item.origin, spans, extra={**item.details})
            if item.spans is None:
                summary.spans, summary.extra["has_error"] = None, True
            state = "unusable" if item.spans is None else "usable"
            counts[f"annotated summaries, {state} for training"] += 1
            new: dict[str, Any] = {
                "id": item.id,
                "source": article,
                "target": item.reference,
                "annotated": [],
            }
            _, row = rows.setdefault((item.id, article), (item.place, new))
            row["annotated"].append(summary.to_json())
    return rows.values()


def _is_wanted(details: Mapping[str, str], only: Mapping[str, str]) -> bool:
    return all(details[name] == value.lower() for name, value in only.items())


def _entfa(path: Path) -> Iterator[_Labelled]:
    place = str(path)
    try:
        for number, (place, item) in enumerate(array_rows(path)):
            text, spans = item["prediction"], []
            for entity in item["entities"]:
                if (
                    not entity["ent"].strip()
                    or text[entity["start"] : entity["end"]] != entity["ent"]
                ):
                    raise ValueError(f"the offsets of {entity['ent']!r} are wrong")
                if label := _ENTFA_LABELS[entity["label"].lower()]:
                    spans.append(Span(entity["start"], entity["end"], label))
            cut = "test" if "test" in path.stem.lower() else "train"
            details = {"corpus": "xsum", "system": "bart", "cut": cut}
            texts = item["source"], item.get("reference"), text
            yield _Labelled(place, f"{path.stem}-{number}", *texts, "entfa", spans, details)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{place}: this is not in EntFA's layout ({error!r}). Use its files unchanged, or "
            "write your own records as JSONL."
        ) from None


def _aggrefact(path: Path, counts: Counter[str], only: Mapping[str, str]) -> Iterator[_Labelled]:
    header, place = _aggrefact_header(path), str(path)
    try:
        for place, written in read_table(path, header) if header else ():
            row = {name.lower(): value for name, value in written.items()}
            origin = re.split(r"[^a-z]", row["dataset"].lower())[0]
            named = {
                "corpus": row["origin"],
                "system": row.get("model_name", "bart"),
                "cut": row["cut"],
            }
            details = {name: value.lower() for name, value in named.items()}
            spans = _placed(row, counts if _is_wanted(details, only) else Counter())
            id_ = f"{origin}-{row['id']}"
            yield _Labelled(place, id_, row["doc"], None, row["summ"], origin, spans, details)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, SyntaxError) as error:
        raise InputError(
            f"{place}: this is not in the layout of AggreFact's error-type "
            f"files ({error!r}). Use them unchanged."
        ) from None


def _placed(row: Mapping[str, str], counts: Counter[str]) -> list[Span] | None:
    """These files quote each span's words, and do not say where they are."""
    if row["error_type"].strip().lower() in ("", "correct") and not row["annotated_span"].strip():
        return []
    kinds = [kind.partition("-")[0] for kind in ast.literal_eval(row["error_type"])]
    labels = [kind if kind in ("intrinsic", "extrinsic") else "unverified" for kind in kinds]
    spans, usable = [], True
    for index, quoted in enumerate(ast.literal_eval(row["annotated_span"] or "['']")):
        # Only nested lists say which span has which type.
        nested = isinstance(quoted, list)
        own = {labels[index]} if nested and index < len(labels) else set(labels)
        for words in _pieces(quoted if nested else [quoted], row["summ"]):
            found = _occurrences(words, row["summ"])
            if len(found) == 1:
                spans.append(Span(*found[0], min(own) if len(own) == 1 else "unverified"))
            else:
                counts[f"spans that match {'several places' if found else 'nothing'}"] += 1
                usable = False
    return spans if usable and spans else None


def _pieces(quoted: Sequence[str], text: str) -> Iterator[str]:
    """One string may list several spans, with commas between them."""
    for words in quoted:
        yield from [words] if _occurrences(words, text) else words.split(", ")


def _occurrences(words: str, text: str) -> list[tuple[int, int]]:
    spaced_anyhow = r"\s*".join(map(re.escape, "".join(words.split())))
    for pattern, flags in ((r"(?<!\w){}(?!\w)", 0), (r"(?<!\w){}(?!\w)", re.I), ("{}", 0)):
        found = [m.span() for m in re.finditer(pattern.format(spaced_anyhow), text, flags) if m[0]]
        if found:
            return found
    return []
