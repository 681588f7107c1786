"""The sheet that judges see, and the key that says which summary is whose."""

import random
import secrets
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..corpus.delimited import find_header, read_table
from ..corpus.record import Record
from ..errors import InputError

_BETTER, _YES_NO = ("a", "b", "tie"), ("yes", "no")
_ERRORS = ("none", "intrinsic", "extrinsic", "both")
# For each design, the questions and their answers.
QUESTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "pairwise": {
        "world knowledge in a": _YES_NO,
        "world knowledge in b": _YES_NO,
        "more informative": _BETTER,
        "more factual": _BETTER,
        "errors in a": _ERRORS,
        "errors in b": _ERRORS,
        "the more factual corrects by": ("none", "deletion", "substitution", "both"),
    },
    "yesno": {"factual": _YES_NO, "errors": _ERRORS},
    "changes": {"change": ("correction", "repetition", "alternative", "not main idea", "other")},
}
# `changes` asks how a summary differs from the baseline's, so it cannot hide which is which.
_SHOWN = {"pairwise": ["summary a", "summary b"], "yesno": ["summary"], "changes": ["old", "new"]}
_SHORT = {"y": "yes", "n": "no"}


def make_sheet(
    records: Sequence[Record],
    systems: Mapping[str, Sequence[str]],
    design: str,
    articles: int,
    seed: int,
) -> tuple[list[list[str]], dict[str, Any]]:
    """The sheet's rows and its key. An article's items stay together, so it is read once."""
    baseline, *others = systems
    draw, questions, shown = random.Random(seed), QUESTIONS[design], _SHOWN[design]
    if len(shown) == 2 and not others:
        raise InputError(f"a {design} study needs a baseline and another system. Name both.")
    rows = [["item", "article", *shown, *(f"{q} ({'/'.join(a)})" for q, a in questions.items())]]
    study, items = f"s{secrets.token_hex(2)}", {}  # so that no sheet fits another study's key
    for index in draw.sample(range(len(records)), min(articles, len(records))):
        groups = (
            [[baseline, name] for name in others] if len(shown) == 2 else [[n] for n in systems]
        )
        for group in draw.sample(groups, len(groups)):
            if design == "pairwise":
                draw.shuffle(group)
            item = f"{study}-{len(rows)}"
            items[item] = {"id": records[index].id, "systems": group}
            texts = [systems[name][index] for name in group]
            rows.append([item, records[index].source, *texts, *[""] * len(questions)])
    return rows, {"design": design, "systems": list(systems), "items": items}


def read_sheet(path: Path, key: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Each item's answers. A question that was left blank is absent."""
    questions, answers = QUESTIONS[key["design"]], {}
    for place, row in _rows(path, ["item", *questions]):
        item = row.pop("item")
        if item not in key["items"]:
            raise InputError(f'{place}: item "{item}" is not in the key. Pass this study\'s --key.')
        if item in answers:
            raise InputError(f'{place}: item "{item}" is there twice. Give each judge a file.')
        answers[item] = {q: _SHORT.get(answer, answer) for q, answer in row.items() if answer}
        for question, answer in answers[item].items():
            if answer not in questions[question]:
                raise InputError(
                    f'{place}: "{answer}" does not answer "{question}". Write one of '
                    f"{', '.join(questions[question])}."
                )
    return answers


def _rows(path: Path, wanted: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    def plain(name: str) -> str:
        return name.partition("(")[0].strip().lower()

    header = find_header(path, lambda cells: set(wanted) <= set(map(plain, cells)))
    if header is None:
        raise InputError(f"{path} has no header with {', '.join(wanted)}. Keep it; save as CSV.")
    for place, row in read_table(path, header):
        yield (
            place,
            {plain(name): cell.lower() for name, cell in row.items() if plain(name) in wanted},
        )
