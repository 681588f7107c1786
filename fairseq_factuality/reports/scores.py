"""One system's scores."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from .. import __version__
from ..corpus.record import Record
from ..metrics.base import Columns, Metric
from ..metrics.guards import GUARDS
from ..streams import chunked
from .tables import cell, plain_json

_CHUNK = 16_384  # records whose articles are in memory at once


@dataclass
class Scores:
    per_example: Columns
    signatures: dict[str, str]

    @property
    def means(self) -> dict[str, float]:
        """Examples without a score are left out."""
        return {
            name: fmean([value for value in values if not math.isnan(value)] or [math.nan])
            for name, values in self.per_example.items()
        }

    def to_json(self) -> dict[str, Any]:
        return {"scores": plain_json(self.means), "signatures": self.signatures}

    def rows(self, records: Sequence[Record]) -> Iterator[dict[str, Any]]:
        for index, record in enumerate(records):
            values = {name: values[index] for name, values in self.per_example.items()}
            yield {"id": record.id, **plain_json(values, 4)}

    def table(self) -> str:
        width = max(map(len, self.per_example))
        return "\n".join(
            f"{name:<{width}}  {cell(value):>7}  {self.signatures[name]}"
            for name, value in self.means.items()
        )


def score(
    summaries: Sequence[str],
    records: Iterable[Record],
    metrics: Sequence[Metric],
    thresholds: Mapping[str, float] | None = None,
) -> Scores:
    """A metric with a threshold also gives the share of summaries above it. Guards come last."""
    columns: Columns = {name: [] for metric in metrics for name in metric.columns}
    for chunk in chunked(zip(summaries, records, strict=True), _CHUNK):
        for metric in metrics:
            for name, values in metric.score(*zip(*chunk, strict=True)).items():
                columns[name] += values
    signatures: dict[str, str] = {}
    for metric in metrics:
        signature = f"{metric.signature}|version:{__version__}"
        signatures |= dict.fromkeys(metric.columns, signature)
        if (threshold := (thresholds or {}).get(metric.name)) is not None:
            name = f"{metric.name}_fc_accuracy"
            columns[name] = [100.0 * (value > threshold) for value in columns[metric.columns[0]]]
            signatures[name] = f"{signature}|above:{threshold:.4g}"
    order = sorted(signatures, key=lambda name: GUARDS.index(name) if name in GUARDS else -1)
    return Scores({name: columns[name] for name in order}, signatures)
