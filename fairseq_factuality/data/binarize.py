"""Writes records into a binarized folder."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.lines import json_line
from ..corpus.record import ROLES, Record, Summary
from ..files import atomic_folder
from ..streams import chunked, with_progress
from ..text.entities import EntityFinder
from ..text.profile import PROFILE_FILES, Profile
from . import store
from .marks import token_marks

_CHUNK = 512


def binarize(
    splits: Mapping[str, Iterable[Record]],
    profile: Profile,
    output: Path,
    finder: EntityFinder | None = None,
) -> dict[str, dict[str, int]]:
    """Write the folder, and return each split's counts. With `finder`, entities are marked."""
    token_type = "<u2" if len(profile.subwords.symbols) <= 1 << 16 else "<u4"
    contents = [
        *PROFILE_FILES,
        store.LIKELIHOODS_FOLDER,
        *map(store.ids_file, store.SPLITS),
        *(store.table_file(s, t) for s in store.SPLITS for t in store.table_types(token_type)),
    ]
    with atomic_folder(output, marker=store.MANIFEST_FILE, contents=contents) as folder:
        descriptions = {}
        for name, records in splits.items():
            writer = _SplitWriter(folder, name, profile, token_type, finder)
            for chunk in chunked(with_progress(records, name), _CHUNK):
                writer.add(chunk)
            descriptions[name] = writer.description()
        manifest = {
            "format_version": store.FORMAT_VERSION,
            "tokenizer_fingerprint": profile.subwords.fingerprint,
            "token_type": token_type,
            "splits": descriptions,
        }
        profile.save(folder)
        (folder / store.MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n")
    return {name: description["counts"] for name, description in descriptions.items()}


class _SplitWriter:
    def __init__(
        self,
        folder: Path,
        name: str,
        profile: Profile,
        token_type: str,
        finder: EntityFinder | None,
    ) -> None:
        self.folder, self.name, self.profile, self.finder = folder, name, profile, finder
        self.digest = hashlib.sha256()
        self.types = store.table_types(token_type)
        self.rows = dict.fromkeys(self.types, 0)
        self.origins: dict[str, int] = {}
        self.score_names: dict[str, int] = {}
        self.counts: Counter[str] = Counter()

    def description(self) -> dict[str, Any]:
        return {
            "counts": dict(+self.counts),
            "rows": self.rows,
            "fingerprint": self.digest.hexdigest()[:16],
            "entities": self.finder.signature if self.finder else None,
            "origins": list(self.origins),
            "scores": list(self.score_names),
        }

    def add(self, records: Sequence[Record]) -> None:
        self.counts["articles"] += len(records)
        groups = [self._summaries_of(record) for record in records]
        articles = self.profile.subwords.encode([record.source for record in records])
        room = self.profile.positions - self.profile.source_overhead
        self.counts["articles longer than the model reads"] += sum(len(a) > room for a in articles)
        self._append("articles", zip(map(len, articles), map(len, groups), strict=True))
        self._append("article_tokens", chain.from_iterable(articles))
        self._add_summaries(list(chain.from_iterable(groups)))
        with (self.folder / store.ids_file(self.name)).open("a", encoding="utf-8") as file:
            file.writelines(json_line(record.id) for record in records)

    def _summaries_of(self, record: Record) -> list[tuple[str, Summary]]:
        if self.name != "test" and not record.annotated:
            record.reference()
        right = {_plain(s) for role, s in record.summaries() if role in ("target", "positives")}
        kept = []
        for role, summary in record.summaries():
            if role == "negatives" and _plain(summary) in right:
                self.counts["negatives equal to the reference or a positive, left out"] += 1
            else:
                self.counts["references" if role == "target" else role] += 1
                kept.append((role, summary))
        return kept

    def _add_summaries(self, summaries: Sequence[tuple[str, Summary]]) -> None:
        texts = [summary.text for _, summary in summaries]
        encodings = self.profile.subwords.encode_with_offsets(texts)
        entities = self.finder.find(texts) if self.finder else [[]] * len(texts)
        rows: list[tuple[int, int, bool, int, int]] = []
        scores, marks = [], []
        for (role, summary), encoding, found in zip(summaries, encodings, entities, strict=True):
            index = self.rows["summaries"] + len(rows)
            own, any_of = [0] * len(encoding), 0
            if summary.spans or found:
                places = [(entity.start, entity.end) for entity in found]
                own = token_marks(summary.text, encoding.offsets, summary.spans or (), places)
                any_of = reduce(or_, own, 0)
            origin = _number(self.origins, summary.origin or "")
            rows.append((len(own), ROLES.index(role), summary.spans is not None, any_of, origin))
            scores += [(index, _number(self.score_names, n), v) for n, v in summary.scores.items()]
            marks += own
        self._append("summaries", rows)
        self._append("summary_tokens", chain.from_iterable(e.ids for e in encodings))
        self._append("marks", marks)
        self._append("scores", scores)

    def _append(self, table: str, rows: Iterable[Any]) -> None:
        array = np.fromiter(rows, self.types[table])
        with (self.folder / store.table_file(self.name, table)).open("ab") as file:
            file.write(array.tobytes())
        self.digest.update(array.tobytes())
        self.rows[table] += len(array)


def _number(numbers: dict[str, int], name: str) -> int:
    return numbers.setdefault(name, len(numbers))


def _plain(summary: Summary) -> str:
    return " ".join(summary.text.split())
