"""What a strategy is, and the loop that runs strategies over records."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..corpus.record import Record, Summary
from ..streams import chunked
from ..text.entities import EntityFinder

_CHUNK = 64


@dataclass
class StrategyOptions:
    seed: int = 1
    entities: EntityFinder = field(default_factory=EntityFinder)

    def random_for(self, record: Record, strategy: str) -> random.Random:
        """Results depend on the seed and the record, never on its neighbours."""
        return random.Random(f"{self.seed} {strategy} {record.key}")


class Strategy(Protocol):
    name: str
    role: str  # the record's list that its summaries join

    def make(self, records: Sequence[Record], counts: Counter[str]) -> list[list[Summary]]:
        """New summaries for each record. What it passes over goes into `counts`."""


def augment(
    records: Iterable[Record], strategies: Sequence[Strategy], counts: Counter[str]
) -> Iterator[Record]:
    """The records with new summaries added. Those they already have are kept and not repeated."""
    for chunk in chunked(records, _CHUNK):
        for strategy in strategies:
            for record, made in zip(chunk, strategy.make(chunk, counts), strict=True):
                _add(record, made, strategy, counts)
        yield from chunk


def _add(record: Record, made: list[Summary], strategy: Strategy, counts: Counter[str]) -> None:
    kept: list[Summary] = getattr(record, strategy.role)
    for summary in made:
        if any((summary.text, summary.origin) == (old.text, old.origin) for old in kept):
            counts[f"{strategy.name}: repeats, left out"] += 1
        else:
            kept.append(summary)
            counts[f"{strategy.name}: {strategy.role} added"] += 1
    counts[f"{strategy.name}: articles that got none"] += not made
