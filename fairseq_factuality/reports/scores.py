"""One system's scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from .. import __version__
from ..corpus.record import Record
from ..metrics.base import Columns, Metric


@dataclass
class Scores:
    per_example: Columns
    signatures: dict[str, str]

    @property
    def means(self) -> dict[str, float]:
        return {name: fmean(values) for name, values in self.per_example.items()}

    def to_json(self) -> dict[str, Any]:
        rounded = {name: round(value, 2) for name, value in self.means.items()}
        return {"scores": rounded, "signatures": self.signatures}

    def table(self) -> str:
        width = max(map(len, self.per_example))
        return "\n".join(
            f"{name:<{width}}  {value:6.2f}  {self.signatures[name]}"
            for name, value in self.means.items()
        )


def score(summaries: Sequence[str], records: Sequence[Record], metrics: Iterable[Metric]) -> Scores:
    scores = Scores({}, {})
    for metric in metrics:
        columns = metric.score(summaries, records)
        scores.per_example |= columns
        scores.signatures |= dict.fromkeys(columns, f"{metric.signature}|version:{__version__}")
    return scores
