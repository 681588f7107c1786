"""An NLI model on the whole article and summary. MSCL uses one, and names no model or formula."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from .base import ModelMetric
from .engines.pairs import PairClassifier


class Anli(ModelMetric):
    name = "anli"
    columns = ("anli", "anli_not_contradicted")
    roles: ClassVar = {"nli": "ynie/roberta-large-snli_mnli_fever_anli_R1_R2_R3-nli"}

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        verdicts = self.engine(PairClassifier, "nli").judge(
            [*zip(articles, summaries, strict=True)]
        )
        return ([verdict.entailment, 1 - verdict.contradiction] for verdict in verdicts)
