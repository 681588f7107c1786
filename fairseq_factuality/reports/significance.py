"""Paired tests and intervals. Rows are examples, and columns are scores; NaN is left out."""

from collections.abc import Iterator

import numpy as np

_VALUES_AT_ONCE = 1 << 22


def _blocks(trials: int, examples: int) -> Iterator[tuple[int, int]]:
    step = max(_VALUES_AT_ONCE // examples, 1)
    return ((min(step, trials - done), examples) for done in range(0, trials, step))


def randomization_p(system: np.ndarray, baseline: np.ndarray, trials: int, seed: int) -> np.ndarray:
    """Approximate randomization, two-sided: each trial swaps each pair with probability 1/2."""
    gaps, random = np.nan_to_num(system - baseline), np.random.default_rng(seed)
    observed = np.abs(gaps.sum(axis=0)) * (1 - 1e-9)  # rounding must not hide a tie
    as_large = sum(
        (np.abs(random.choice([-1.0, 1.0], shape) @ gaps) >= observed).sum(axis=0)
        for shape in _blocks(trials, len(gaps))
    )
    return np.add(as_large, 1) / (trials + 1)


def bootstrap_interval(values: np.ndarray, trials: int, seed: int) -> np.ndarray:
    """The 95% percentile interval of each column's mean, as (low, high) rows."""
    random, known, means = np.random.default_rng(seed), ~np.isnan(values), []
    for rows, examples in _blocks(trials, len(values)):
        draws = (
            random.integers(examples, size=(rows, examples)) + examples * np.arange(rows)[:, None]
        )
        counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        with np.errstate(invalid="ignore"):
            means.append(counts @ np.nan_to_num(values) / (counts @ known))
    return np.percentile(np.concatenate(means), [2.5, 97.5], axis=0)
