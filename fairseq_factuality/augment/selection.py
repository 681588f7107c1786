"""Choosing by a metric: the records to keep (MSCL, section 3.1), and the beam (EntailRank)."""

import math
from collections.abc import Sequence

from ..corpus.record import Record
from ..errors import InputError
from ..metrics.base import Metric


def stored_score(record: Record, name: str) -> float:
    scores = record.reference().scores
    if name not in scores:
        raise InputError(f'{record.place}: the reference has no score "{name}". Drop --stored.')
    return scores[name]


def best_places(scores: Sequence[float], top: int | None, least: float | None) -> set[int]:
    """Among equal scores, the earlier records win."""
    passing = (place for place, score in enumerate(scores) if least is None or score >= least)
    return set(sorted(passing, key=lambda place: -scores[place])[:top])


def best_beams(
    beams: Sequence[Sequence[str]], records: Sequence[Record], metric: Metric
) -> list[str]:
    """Among equal scores, the likelier beam wins."""
    owners = [record for record, own in zip(records, beams, strict=True) for _ in own]
    scores = metric.score([text for own in beams for text in own], owners)[metric.columns[0]]
    ranks = iter(metric.worst if math.isnan(score) else score for score in scores)
    return [max(own, key=lambda _: next(ranks)) for own in beams]
