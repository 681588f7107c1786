"""What a strategy is, and the loop that runs strategies over records."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from ..corpus.record import Record, Summary
from ..errors import InputError
from ..text.pipeline import MAX_CHARACTERS
from .options import StrategyOptions

YIELDS = "yields"  # the key under which a record keeps each strategy's tally
KEPT = "kept"


class Work:
    """One record in the hands of one strategy."""

    def __init__(self, record: Record, strategy: str, seed: int) -> None:
        self.record, self.strategy = record, strategy
        self.tally: Counter[str] = Counter()
        # Results depend on the seed and the record, never on its neighbours.
        self.seed = f"{seed} {strategy} {record.key}"
        self.random = random.Random(self.seed)
        self._seen: set[str] = set()

    @property
    def reference(self) -> str:
        return self.record.reference().text

    def drop(self, reason: str) -> None:
        self.tally[f"dropped: {reason}"] += 1

    def note(self, fact: str, count: int = 1) -> None:
        self.tally[fact] += count

    def is_fresh(self, text: str) -> bool:
        """Whether a candidate is worth checking. If not, it is dropped."""
        plain, target = _plain(text), self.record.target
        if not any(map(str.isalnum, text)):
            self.drop("empty")
        elif target and plain == _plain(target.text):
            self.drop("the same as the reference")
        elif plain in self._seen:
            self.drop("a repeat")
        else:
            self._seen.add(plain)
            return True
        return False

    def keep(self, role: str, summary: Summary) -> None:
        """One that the record has from an earlier run is not added again."""
        summary.origin = self.strategy
        listed: list[Summary] = getattr(self.record, role)
        if not any((summary.text, summary.origin) == (old.text, old.origin) for old in listed):
            listed.append(summary)
        self.tally[KEPT] += 1


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class Strategy:
    name: ClassVar[str]

    def __init__(self, options: StrategyOptions) -> None:
        self.options = options

    def apply(self, batch: Sequence[Work]) -> None:
        raise NotImplementedError


def note_long_articles(batch: Sequence[Work]) -> None:
    for work in batch:
        if len(work.record.source) > MAX_CHARACTERS:
            work.note(f"articles parsed only to character {MAX_CHARACTERS:,}")


def augment(records: Sequence[Record], strategies: Sequence[Strategy]) -> None:
    """Add to these records in place. Pass a few dozen at a time: their parses are kept."""
    with strategies[0].options.entities.spacy.remembering():
        for strategy in strategies:
            batch = [Work(record, strategy.name, strategy.options.seed) for record in records]
            strategy.apply(batch)
            for work in batch:
                yields = work.record.extra.setdefault(YIELDS, {})
                if not isinstance(yields, dict):
                    raise InputError(
                        f'{work.record.place}: "{YIELDS}" is a key of ours. Rename it.'
                    )
                yields[strategy.name] = dict(sorted((+work.tally).items()))
