"""Several systems against the first of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .scores import Scores
from .significance import bootstrap_interval, randomization_p
from .tables import Rows, cell, plain_json, with_interval


class Result(NamedTuple):
    mean: float
    low: float
    high: float
    # Against the baseline. NaN for the baseline itself.
    change: float
    change_low: float
    change_high: float
    p: float


@dataclass
class Comparison:
    scores: Mapping[str, Scores]
    results: dict[str, dict[str, Result]]  # by system, then by score
    trials: int
    seed: int
    alpha: float

    @property
    def baseline(self) -> str:
        return next(iter(self.results))

    @property
    def signatures(self) -> dict[str, str]:
        return self.scores[self.baseline].signatures

    @property
    def method(self) -> str:
        return (
            f"Means with 95% bootstrap intervals. A star marks p < {self.alpha} against "
            f"{self.baseline}, by paired approximate randomization ({self.trials:,} trials, seed "
            f"{self.seed}; two-sided, with no correction for the number of tests)."
        )

    def table(self) -> Rows:
        def text(result: Result) -> str:
            return with_interval(result.mean, result.low, result.high, result.p, self.alpha)

        header = ["system", *self.results[self.baseline]]
        return [header, *([name, *map(text, row.values())] for name, row in self.results.items())]

    def long_table(self) -> Rows:
        """A number to a cell, for a spreadsheet."""
        return [
            ["system", "score", *Result._fields, "signature"],
            *(
                [system, name, *(cell(value, 4) for value in result), self.signatures[name]]
                for system, row in self.results.items()
                for name, result in row.items()
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        systems = {s: {n: r._asdict() for n, r in row.items()} for s, row in self.results.items()}
        return {
            "systems": plain_json(systems, 4),
            "signatures": self.signatures,
            "method": self.method,
            "alpha": self.alpha,
        }


def compare(
    scores: Mapping[str, Scores], *, trials: int = 10_000, seed: int = 1, alpha: float = 0.05
) -> Comparison:
    values = {name: np.array([*own.per_example.values()]).T for name, own in scores.items()}
    baseline, results = next(iter(values.values())), {}
    for system, own in values.items():
        means, against = scores[system].means, np.full((4, own.shape[1]), np.nan)
        if own is not baseline:
            gaps = own - baseline
            change = np.ma.masked_invalid(gaps).mean(axis=0).filled(np.nan)
            p = randomization_p(own, baseline, trials, seed)
            against = np.vstack([change, bootstrap_interval(gaps, trials, seed), p])
        rows = np.vstack([[*means.values()], bootstrap_interval(own, trials, seed), against]).T
        results[system] = {
            name: Result(*row) for name, row in zip(means, rows.tolist(), strict=True)
        }
    return Comparison(scores, results, trials, seed, alpha)
