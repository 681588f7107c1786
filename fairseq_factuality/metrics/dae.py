"""DAE (Goyal and Durrett 2021): whether the article entails each dependency arc of the summary."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..text.parsers import SpacyParser, Word
from .base import ModelMetric, mean
from .engines.arcs import Arc, ArcClassifier

_FACTUAL = 0.5
_WITHOUT_CONTENT = {"punct", "det", "case", "aux", "auxpass", "dep", "cop", "mark", "prep", "agent"}


class Dae(ModelMetric):
    name = "dae"
    columns = ("dae", "dae_factual")  # the mean over arcs, and whether all of them pass
    roles: ClassVar = {"arcs": None}
    departures = ("parser:spacy", "arcs:all")

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        for _, by_arc in self._judged(summaries, articles):
            self.counts["summaries with no arc, given the worst score"] += not by_arc
            probs = list(by_arc.values())
            yield [mean(probs), float(min(probs, default=0) > _FACTUAL)]

    def words_in_errors(
        self, summaries: Sequence[str], articles: Sequence[str]
    ) -> Iterable[list[tuple[int, int]]]:
        """The places of the words at either end of a non-factual arc."""
        for words, by_arc in self._judged(summaries, articles):
            ends = {end for arc, prob in by_arc.items() if prob <= _FACTUAL for end in arc}
            yield [(word.start, word.end) for word in words if word.end in ends]

    def _judged(
        self, summaries: Sequence[str], articles: Sequence[str]
    ) -> Iterable[tuple[Sequence[Word], dict[Arc, float]]]:
        parses = list(SpacyParser(self.options.entities.spacy).parse(summaries))
        items = [*zip(articles, summaries, map(arcs_of, parses), strict=True)]
        found = iter(
            self.engine(ArcClassifier, "arcs").factual([item for item in items if item[2]])
        )
        for words, (*_, arcs) in zip(parses, items, strict=True):
            yield words, dict(zip(arcs, next(found) if arcs else [], strict=True))


def arcs_of(words: Sequence[Word]) -> tuple[Arc, ...]:
    return tuple(
        (word.end, words[word.head].end)
        for word in words
        if word.head is not None and word.label not in _WITHOUT_CONTENT and word.tag != "SPACE"
    )
