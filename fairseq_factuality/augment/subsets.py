"""Subsets of records, and joins by the articles' text."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable, Iterator

from ..corpus.record import Record, Summary
from ..errors import InputError
from ..text.overlap import ArticleIndex


def without_articles(
    records: Iterable[Record], others: Iterable[Record], counts: Counter[str]
) -> Iterator[Record]:
    index = ArticleIndex(record.source for record in others)
    for record in records:
        if index.matches(record.source):
            counts["excluded by their text"] += 1
        else:
            yield record


def with_references(
    records: list[Record], others: Iterable[Record], counts: Counter[str]
) -> Iterator[Record]:
    """A record with no reference takes that of the nearest copy of its article."""
    index = ArticleIndex(record.source for record in records)
    nearest: dict[int, tuple[float, Summary]] = {}
    for other in others:
        for place, similarity in index.matches(other.source).items():
            if place not in nearest or similarity > nearest[place][0]:
                nearest[place] = similarity, other.reference()
    for place, record in enumerate(records):
        if record.target is None and place not in nearest:
            counts["with no reference to be found, left out"] += 1
        else:
            record.target = record.target or nearest[place][1]
            yield record


def with_clean_references(records: Iterable[Record], counts: Counter[str]) -> Iterator[Record]:
    for record in records:
        has_error = record.reference().has_error
        if has_error is None:
            raise InputError(
                f"{record.place}: the reference has not been checked. Mark it with `augment "
                "--strategy arcs` or `unsupported`."
            )
        if has_error:
            counts["with an error in the reference, left out"] += 1
        else:
            yield record


def sampled(records: Iterable[Record], size: int, seed: int, counts: Counter[str]) -> list[Record]:
    """In their order. The draw depends only on the seed and the ids."""

    def lot(item: tuple[int, Record]) -> bytes:
        counts["outside the sample"] += 1
        return hashlib.sha256(f"{seed} {item[1].key}".encode()).digest()

    drawn = heapq.nsmallest(size, enumerate(records), key=lot)
    counts["outside the sample"] -= len(drawn)
    return [record for _, record in sorted(drawn, key=lambda item: item[0])]
