"""SummaC (Laban et al. 2022): NLI between every article sentence and every summary sentence."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from ..errors import InputError
from ..text.sentences import split_sentences
from .base import ModelMetric, in_groups
from .engines.cache import default_folder
from .engines.pairs import PairClassifier

_NLI = "tals/albert-xlarge-vitaminc-mnli"
_WEIGHTS = "summac_conv_vitc_sent_perc_e.bin"
_WEIGHTS_URL = f"https://github.com/tingofurro/summac/raw/master/{_WEIGHTS}"
_WEIGHTS_HASH = "cd880581f59bd47b8968c7f48d754cd617dfe9b256d8d76fdcbc0fa4a3b3c6fe"
_ARTICLE_SENTENCES, _CONV_SENTENCES, _SHORTEST, _WINDOW = 100, 10, 11, 500
_EDGES = [0, 0.01, 0.02, 0.03, 0.04, 0.07, 0.13, 0.37, 0.90, 0.91, 0.92, 0.93, 0.94, 0.95]
_EDGES += [0.955, 0.96, 0.965, 0.97, 0.975, 0.98, 0.985, 0.99, 0.995, 1]


class _Summac(ModelMetric):
    departures = ("sentences:rules",)

    def matrices(
        self, summaries: Sequence[str], articles: Sequence[str], most_claims: int | None = None
    ) -> Iterable[Any]:
        """Arrays of (summary sentence, article sentence, entailment and contradiction)."""
        import numpy as np

        sides = [
            (
                self._sentences(s, most_claims, "summaries"),
                self._sentences(a, _ARTICLE_SENTENCES, "articles"),
            )
            for s, a in zip(summaries, articles, strict=True)
        ]
        pairs = [[(p, claim) for claim in claims for p in premises] for claims, premises in sides]
        judge = partial(self.engine(PairClassifier, "nli").judge, window=_WINDOW)
        for (claims, _), verdicts in zip(sides, in_groups(judge, pairs), strict=True):
            yield (
                np.array(verdicts).reshape(len(claims), -1, 2) if verdicts else np.zeros((1, 1, 2))
            )

    def _sentences(self, text: str, most: int | None, what: str) -> list[str]:
        sentences = [sentence for sentence in split_sentences(text) if len(sentence) >= _SHORTEST]
        self.counts[f"{what} cut to {most} sentences"] += len(sentences) > (most or len(sentences))
        return sentences[:most]


class SummacZs(_Summac):
    name, worst = "summac_zs", -100.0
    roles: ClassVar = {"nli": _NLI}

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        for matrix in self.matrices(summaries, articles):
            entailment, contradiction = matrix.max(axis=1).T
            yield [float((entailment - contradiction).mean())]


class SummacConv(_Summac):
    name = "summac_conv"
    roles: ClassVar = {"nli": _NLI, "weights": _WEIGHTS}

    def histograms(self, summaries: Sequence[str], articles: Sequence[str]) -> Any:
        """Each summary's mean histogram. The layers are linear, so the mean can come first."""
        import numpy as np

        matrices = self.matrices(summaries, articles, _CONV_SENTENCES)
        return np.array([np.histogram(m[:, :, 0], _EDGES)[0] / len(m) for m in matrices])

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        import torch
        from torch.nn.functional import linear

        weights, counts = self._weights, torch.tensor(self.histograms(summaries, articles)).float()
        pooled = linear(counts, weights["mlp.weight"], weights["mlp.bias"]).expand(-1, 3)
        logits = linear(pooled, weights["layer_final.weight"], weights["layer_final.bias"])
        return logits.softmax(dim=1)[:, 1:].tolist()

    @cached_property
    def _weights(self) -> dict[str, Any]:
        import pickle

        import torch

        name = self.model_name("weights")
        path = Path(name) if name != _WEIGHTS or Path(name).exists() else self._downloaded()
        try:
            return torch.load(path, "cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError):
            raise InputError(
                f"{path} is not a file of SummaC-Conv's weights. Make one with `fit-metric`."
            ) from None

    def _downloaded(self) -> Path:
        import torch

        path = (self.options.cache_dir or default_folder()) / _WEIGHTS
        if not (path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _WEIGHTS_HASH):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                torch.hub.download_url_to_file(
                    _WEIGHTS_URL, str(path), _WEIGHTS_HASH, progress=False
                )
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"{_WEIGHTS_URL} could not be downloaded, or has changed ({error}). Pass a "
                    "copy as --metric-model summac_conv.weights=FILE."
                ) from None
        return path
