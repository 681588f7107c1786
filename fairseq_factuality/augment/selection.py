"""MSCL's data filter (section 3.1): which records to keep, by their references' scores."""

from collections.abc import Sequence

from ..corpus.record import Record
from ..errors import InputError


def stored_score(record: Record, name: str) -> float:
    scores = record.reference().scores
    if name not in scores:
        raise InputError(f'{record.place}: the reference has no score "{name}". Drop --stored.')
    return scores[name]


def best_places(scores: Sequence[float], top: int | None, least: float | None) -> set[int]:
    """Among equal scores, the earlier records win."""
    passing = (place for place, score in enumerate(scores) if least is None or score >= least)
    return set(sorted(passing, key=lambda place: -scores[place])[:top])
