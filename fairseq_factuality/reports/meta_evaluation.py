"""How well metrics agree with human labels."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..corpus.record import Record, Summary
from ..errors import InputError
from ..metrics.base import Metric


class Judged(NamedTuple):
    record: Record
    summary: Summary

    @property
    def errors(self) -> tuple[float, float]:
        """The share of its words in an error, and the number of errors. NaN without spans."""
        if self.summary.spans is None:
            return math.nan, math.nan
        spans, text = self.summary.error_spans, self.summary.text
        words = [word.span() for word in re.finditer(r"\S+", text)]
        wrong = sum(any(s.start < end and start < s.end for s in spans) for start, end in words)
        return wrong / len(words), len(spans)


def judged_summaries(records: Iterable[Record], counts: Counter[str]) -> list[Judged]:
    everything = [Judged(record, summary) for record in records for summary in record.annotated]
    judged = [item for item in everything if item.summary.has_error is not None]
    counts["unchecked summaries, left out"] += len(everything) - len(judged)
    if len({item.summary.has_error for item in judged}) < 2:
        raise InputError(
            'this needs "annotated" summaries both with and without error spans. Import an '
            "annotation set with `import-data`."
        )
    return judged


def scores_of(judged: Sequence[Judged], metric: Metric) -> np.ndarray:
    return _columns_of(judged, metric)[metric.columns[0]]


def _columns_of(judged: Sequence[Judged], metric: Metric) -> dict[str, np.ndarray]:
    columns = metric.score([item.summary.text for item in judged], [item.record for item in judged])
    return {name: np.nan_to_num(values, nan=metric.worst) for name, values in columns.items()}


def is_factual(judged: Sequence[Judged]) -> np.ndarray:
    return np.array([not item.summary.has_error for item in judged])


def best_threshold(scores: np.ndarray, factual: np.ndarray, *, balanced: bool) -> float:
    """A summary counts as factual strictly above it. Among equals, the lowest."""
    candidates = np.concatenate([[scores.min() - 1], np.unique(scores)])
    rejected, missed = (
        np.searchsorted(np.sort(scores[group]), candidates, side="right")
        for group in (~factual, factual)
    )
    sizes = (max((~factual).sum(), 1), max(factual.sum(), 1)) if balanced else (1, 1)
    return float(candidates[(rejected * sizes[1] - missed * sizes[0]).argmax()])


def split_by_cut(judged: Sequence[Judged]) -> tuple[list[Judged], list[Judged]]:
    """Those to tune on, and those to report on."""
    tuning = [item for item in judged if item.summary.extra.get("cut") in ("val", "train")]
    testing = [item for item in judged if item.summary.extra.get("cut") not in ("val", "train")]
    if not (tuning and testing):
        raise InputError(
            'a threshold must be tuned on other summaries. Give --tune-on, or a "cut" of "val" to '
            "some of the annotated ones."
        )
    return tuning, testing


def meta_evaluate(
    tuning: Sequence[Judged], testing: Sequence[Judged], metric: Metric
) -> Iterator[dict[str, Any]]:
    """A row for each corpus, and for each of ROUGE's three scores."""
    for corpus in dict.fromkeys(map(_corpus, testing)):
        test = [item for item in testing if _corpus(item) == corpus]
        tune = [item for item in tuning if _corpus(item) == corpus] or list(tuning)
        started = time.perf_counter()
        columns = _columns_of(tune + test, metric)
        speed = len(tune + test) / (time.perf_counter() - started)
        if metric.name != "rouge":
            columns = {metric.name: columns[metric.columns[0]]}
        for name, scores in columns.items():
            threshold = best_threshold(scores[: len(tune)], is_factual(tune), balanced=True)
            row = {"metric": name, "corpus": corpus, "summaries": len(test)}
            row |= _agreement(scores[len(tune) :], test, threshold)
            yield row | {"threshold": threshold, "per_second": speed, "signature": metric.signature}


def _corpus(item: Judged) -> str:
    return str(item.summary.extra.get("corpus", "all"))


def _agreement(scores: np.ndarray, judged: Sequence[Judged], threshold: float) -> dict[str, Any]:
    from scipy.stats import pearsonr
    from sklearn.metrics import balanced_accuracy_score, roc_auc_score

    factual = is_factual(judged)
    has_both = factual.any() and not factual.all()
    found = {
        "auc": 100 * roc_auc_score(factual, scores) if has_both else math.nan,
        "balanced_accuracy": (
            100 * balanced_accuracy_score(factual, scores > threshold) if has_both else math.nan
        ),
    }
    for name, errors in zip(("rate", "count"), np.array([j.errors for j in judged]).T, strict=True):
        x, y = scores[~np.isnan(errors)], errors[~np.isnan(errors)]
        r, p = pearsonr(x, y) if len(set(x)) > 1 and len(set(y)) > 1 else (math.nan, math.nan)
        found |= {f"r_error_{name}": float(r), f"p_error_{name}": float(p)}
    return found
