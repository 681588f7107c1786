"""SummaC-Conv's last layers, for another NLI model. They amount to a logistic regression."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from ..files import atomic_path
from ..metrics.base import MetricOptions
from ..metrics.summac import SummacConv
from ..streams import chunked
from .examples import Example

_CHUNK = 512


def fit_summac_conv(examples: Sequence[Example], options: MetricOptions, output: Path) -> None:
    metric = SummacConv(options)
    histograms = [
        metric.histograms([e.summary.text for e in chunk], [e.article for e in chunk])
        for chunk in chunked(examples, _CHUNK)
    ]
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    regression.fit(np.concatenate(histograms), [not example.is_wrong for example in examples])
    weights = {
        "mlp.weight": torch.tensor(regression.coef_).float(),
        "mlp.bias": torch.tensor(regression.intercept_).float(),
        "layer_final.weight": torch.tensor([[0.0, 0, 0], [1, 0, 0]]),
        "layer_final.bias": torch.zeros(2),
    }
    with atomic_path(output) as draft:
        torch.save(weights, draft)
