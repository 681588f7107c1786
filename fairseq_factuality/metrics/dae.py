"""DAE (Goyal and Durrett 2021): whether the article entails each dependency arc of the summary."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..text.parsers import SpacyParser, Word
from .base import ModelMetric, mean
from .engines.arcs import Arc, ArcClassifier

_WITHOUT_CONTENT = {"punct", "det", "case", "aux", "auxpass", "dep", "cop", "mark", "prep", "agent"}


class Dae(ModelMetric):
    name = "dae"
    columns = ("dae", "dae_factual")  # the mean over arcs, and whether all of them pass
    roles: ClassVar = {"arcs": None}
    departures = ("parser:spacy", "arcs:all")

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        arcs = map(arcs_of, SpacyParser(self.options.entities.spacy).parse(summaries))
        items = [*zip(articles, summaries, arcs, strict=True)]
        found = iter(
            self.engine(ArcClassifier, "arcs").factual([item for item in items if item[2]])
        )
        for *_, own in items:
            probs = next(found) if own else []
            self.counts["summaries with no arc, given the worst score"] += not own
            yield [mean(probs), float(min(probs, default=0) > 0.5)]


def arcs_of(words: Sequence[Word]) -> tuple[Arc, ...]:
    return tuple(
        (word.end, words[word.head].end)
        for word in words
        if word.head is not None and word.label not in _WITHOUT_CONTENT and word.tag != "SPACE"
    )
