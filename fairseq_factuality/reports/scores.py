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
from .tables import cell, plain_json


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
    records: Sequence[Record],
    metrics: Iterable[Metric],
    thresholds: Mapping[str, float] | None = None,
) -> Scores:
    """A metric with a threshold also gives the share of summaries above it. Guards come last."""
    columns: Columns = {}
    signatures: dict[str, str] = {}
    for metric in metrics:
        found, signature = (
            metric.score(summaries, records),
            f"{metric.signature}|version:{__version__}",
        )
        signatures |= dict.fromkeys(found, signature)
        if (threshold := (thresholds or {}).get(metric.name)) is not None:
            name = f"{metric.name}_fc_accuracy"
            found[name] = [100.0 * (value > threshold) for value in found[metric.columns[0]]]
            signatures[name] = f"{signature}|above:{threshold:.4g}"
        columns |= found
    order = sorted(columns, key=lambda name: GUARDS.index(name) if name in GUARDS else -1)
    return Scores({name: columns[name] for name in order}, signatures)
