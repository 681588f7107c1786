"""Scoring and comparing from Python."""

from collections.abc import Mapping, Sequence

from .corpus.record import Record, Summary
from .errors import InputError
from .metrics import build_metrics
from .metrics.base import MetricOptions
from .reports.comparison import Comparison, compare
from .reports.scores import Scores, score

DEFAULT_METRICS = ("entity", "nli", "guards")


def evaluate(
    summaries: Sequence[str],
    articles: Sequence[str],
    references: Sequence[str] | None = None,
    *,
    metrics: Sequence[str] | None = None,
    options: MetricOptions | None = None,
) -> Scores:
    """By default the cheap factuality metrics and the guards, and ROUGE if there are references."""
    given = [texts for texts in (summaries, articles, references) if texts is not None]
    if any(isinstance(texts, str) for texts in given) or len({len(texts) for texts in given}) > 1:
        raise InputError("summaries, articles and references must be lists of the same length.")
    targets = [None] * len(articles) if references is None else map(Summary, references)
    records = [
        Record(index, *texts, place=f"example {index}")
        for index, texts in enumerate(zip(articles, targets, strict=True))
    ]
    names = metrics or [*["rouge"] * (references is not None), *DEFAULT_METRICS]
    return score(list(summaries), records, build_metrics(names, options or MetricOptions()))


def compare_systems(
    systems: Mapping[str, Sequence[str]],
    articles: Sequence[str],
    references: Sequence[str] | None = None,
    *,
    metrics: Sequence[str] | None = None,
    options: MetricOptions | None = None,
) -> Comparison:
    """The first system is the baseline."""
    options = options or MetricOptions()
    return compare(
        {
            name: evaluate(summaries, articles, references, metrics=metrics, options=options)
            for name, summaries in systems.items()
        }
    )
