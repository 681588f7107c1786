"""Classifying a claim against a premise."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError
from .base import Engine, Item

_ENTAILS = re.compile(r"entail\w*|support\w*|correct|consistent|factual|aligned", re.IGNORECASE)
_CONTRADICTS = re.compile(r"contradict\w*|refute\w*", re.IGNORECASE)
_UNNAMED = re.compile(r"(LABEL_)?\d")


class Verdict(NamedTuple):
    entailment: float
    contradiction: float  # 0 for a model with no such label


class PairClassifier(Engine):
    auto_class = "AutoModelForSequenceClassification"

    def judge(
        self, pairs: Sequence[Item], *, window: int = 512, if_unnamed: int | None = None
    ) -> list[Verdict]:
        """The longer text of a pair is cut to fit. `if_unnamed` is the entailed class of two."""
        entails, contradicts = self.classes(if_unnamed)
        window = self.window(window)

        def compute(batch: list[Item]) -> list[list[float]]:
            logits = self.model(**self.encode(*zip(*batch, strict=True), window=window)).logits
            return logits.float().softmax(dim=1).tolist()

        return [
            Verdict(probs[entails], 0.0 if contradicts is None else probs[contradicts])
            for probs in self.run("classify", pairs, compute, window=window)
        ]

    def classes(self, if_unnamed: int | None = None) -> tuple[int, int | None]:
        """Those of entailment and of contradiction, by the model's own names for them."""
        labels = {int(index): str(label) for index, label in self.config.id2label.items()}
        entails, contradicts = (
            next((index for index, label in labels.items() if pattern.fullmatch(label)), None)
            for pattern in (_ENTAILS, _CONTRADICTS)
        )
        has_head = "Classification" in str(self.config.architectures or "Classification")
        if len(labels) == 2 and has_head and all(map(_UNNAMED.fullmatch, labels.values())):
            entails = if_unnamed
        if entails is None:
            raise InputError(
                f"{self.name} has the labels {list(labels.values())}, and none says entailment. "
                "Use an NLI model, or name its labels under id2label in its config.json."
            )
        return entails, contradicts
