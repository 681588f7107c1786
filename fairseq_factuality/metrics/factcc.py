"""FactCC (Kryscinski et al. 2020): the share of summaries classed as correct, and P(correct)."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from .base import ModelMetric
from .engines.pairs import PairClassifier

_PORT = "manueldeprada/FactCC"  # a third party's copy of the authors' checkpoint


class FactCC(ModelMetric):
    name = "factcc"
    columns = ("factcc_prob", "factcc")
    roles: ClassVar = {"classifier": _PORT}
    authors: ClassVar = {"classifier": [_PORT]}

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        pairs = [*zip(articles, summaries, strict=True)]
        verdicts = self.engine(PairClassifier, "classifier").judge(pairs, if_unnamed=0)
        return ([correct, float(correct > 0.5)] for correct, _ in verdicts)
