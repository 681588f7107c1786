"""BERTScore's F1 between short texts, with no IDF and no rescaling."""

from collections.abc import Sequence
from typing import Any

from .base import Engine, Item

_LAYER = 9  # BERTScore's choice for multilingual BERT


class Similarity(Engine):
    auto_class = "AutoModel"

    def f1(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self.run("bertscore", pairs, self._f1, window=self.window(), rows_each=2)

    def _f1(self, batch: list[Item]) -> list[float]:
        first, second = (self._embed(texts) for texts in zip(*batch, strict=True))
        return [greedy_f1(*a, *b) for a, b in zip(first, second, strict=True)]

    def _embed(self, texts: Sequence[str]) -> list[tuple[Any, Any]]:
        inputs = self.encode(texts, window=self.window(), return_special_tokens_mask=True)
        counts = inputs.pop("special_tokens_mask") == 0
        layers = self.model(**inputs, output_hidden_states=True).hidden_states
        rows = zip(
            layers[min(_LAYER, len(layers) - 1)], counts, inputs["attention_mask"] > 0, strict=True
        )
        return [(states[real].float(), counted[real]) for states, counted, real in rows]


def greedy_f1(first: Any, first_counts: Any, second: Any, second_counts: Any) -> float:
    """Special tokens can be matched, but their own matches do not count."""
    if not (first_counts.any() and second_counts.any()):
        return 0.0
    cosines = (first / first.norm(dim=1, keepdim=True)) @ (
        second / second.norm(dim=1, keepdim=True)
    ).T
    precision = cosines.amax(dim=1)[first_counts].mean()
    recall = cosines.amax(dim=0)[second_counts].mean()
    return (2 * precision * recall / (precision + recall)).item()
