"""Each system's shares of the judgments, and how well the judges agree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from .sheets import QUESTIONS

Answers = Mapping[str, Mapping[str, str]]  # one judge's, by item and question

_OUTCOMES = {
    "informativeness": ("win", "tie", "lose"),
    "factuality": ("win", "tie", "lose"),
    "factual": QUESTIONS["yesno"]["factual"],
    "errors": QUESTIONS["yesno"]["errors"],
    "world knowledge": QUESTIONS["pairwise"]["world knowledge in a"],
    "change": QUESTIONS["changes"]["change"],
    "correction": ("none", "deletion", "substitution", "both"),
}


def _unblinded(
    answers: Mapping[str, str], systems: Sequence[str], baseline: str
) -> Iterator[tuple[str, str, str]]:
    """Each judgment's system, aspect and outcome."""
    if len(systems) == 1 or "change" in answers:
        yield from ((systems[-1], question, answer) for question, answer in answers.items())
        return
    sides = dict(zip("ab", systems, strict=True))
    (system,) = set(systems) - {baseline}
    for question, aspect in (
        ("more informative", "informativeness"),
        ("more factual", "factuality"),
    ):
        if better := answers.get(question):
            yield (
                system,
                aspect,
                {system: "win", baseline: "lose"}.get(sides.get(better, ""), "tie"),
            )
    for (side, name), aspect in product(sides.items(), ("errors", "world knowledge")):
        if answer := answers.get(f"{aspect} in {side}"):
            yield name, aspect, answer
    # A correction of the system's error by the baseline is no correction by the system.
    if (how := answers.get("the more factual corrects by")) and "more factual" in answers:
        yield system, "correction", how if sides.get(answers["more factual"]) == system else "none"


def study_results(key: Mapping[str, Any], judges: Sequence[Answers]) -> dict[str, Any]:
    """Shares are percentages of all judgments, whoever gave them."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    units: dict[str, dict[tuple[str, str], Counter[str]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for answers in judges:
        for item, own in answers.items():
            for system, aspect, outcome in _unblinded(
                own, key["items"][item]["systems"], key["systems"][0]
            ):
                tallies[system, aspect][outcome] += 1
                units[aspect][item, system][outcome] += 1
    shares = {
        system: {
            aspect: {name: 100 * tally[name] / tally.total() for name in outcomes}
            | {"judgments": tally.total()}
            for aspect, outcomes in _OUTCOMES.items()
            if (tally := tallies[system, aspect])
        }
        for system in key["systems"]
    }
    agreement = {
        aspect: _agreement(
            np.array([[u[o] for o in _OUTCOMES[aspect]] for u in own.values()]), len(judges)
        )
        for aspect, own in units.items()
    }
    asked = len(judges) * len(key["items"]) * len(QUESTIONS[key["design"]])
    given = sum(len(own) for answers in judges for own in answers.values())
    return {"systems": shares, "agreement": agreement, "unanswered": asked - given}


def _agreement(counts: np.ndarray, judges: int) -> dict[str, float]:
    """Both nominal. Kappa needs an answer from every judge, and alpha from two."""
    from krippendorff import alpha
    from statsmodels.stats.inter_rater import fleiss_kappa

    def varies(table: np.ndarray) -> bool:
        return judges > 1 and bool(np.count_nonzero(table.sum(axis=0)) > 1)

    paired, whole = counts[counts.sum(axis=1) > 1], counts[counts.sum(axis=1) == judges]
    return {
        "krippendorff_alpha": (
            float(alpha(value_counts=paired, level_of_measurement="nominal"))
            if varies(paired)
            else math.nan
        ),
        "fleiss_kappa": float(fleiss_kappa(whole)) if varies(whole) else math.nan,
    }
