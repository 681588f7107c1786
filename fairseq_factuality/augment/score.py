"""Stores a metric's score on every summary, for `filter` and for the `preference` criterion."""

import math
from collections.abc import Sequence

from ..corpus.record import Record, Summary
from ..metrics.base import Metric
from .base import Strategy, Work


def store_scores(summaries: Sequence[tuple[Record, Summary]], metric: Metric) -> str:
    """Returns the name that they are stored under."""
    name = metric.columns[0]
    columns = metric.score([s.text for _, s in summaries], [record for record, _ in summaries])
    for (_, summary), value in zip(summaries, columns[name], strict=True):
        summary.scores[name] = metric.worst if math.isnan(value) else round(value, 2)
    return name


class Score(Strategy):
    name = "score"

    def apply(self, batch: Sequence[Work]) -> None:
        summaries = [(work, summary) for work in batch for _, summary in work.record.summaries()]
        store_scores([(work.record, summary) for work, summary in summaries], self.options.metric)
        for work, _ in summaries:
            work.note("summaries scored")
