"""Which of an article's summaries go into its group, in each epoch."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .store import NEGATIVE, POSITIVE, TARGET, Split


@dataclass(frozen=True)
class Needs:
    """The summaries that a criterion reads. The default is the reference alone."""

    positives: bool = False
    negatives: bool = False
    second_view: bool = False  # the reference again, for an article with no other positive


@dataclass(frozen=True)
class Limits:
    """The user's choice among the stored summaries."""

    positives: int = 5
    negatives: int = 5
    negative_origins: Collection[str] | None = None


class Selection:
    """Group sizes are the same in every epoch, so batches are too. Only the draw changes."""

    def __init__(self, split: Split, needs: Needs, limits: Limits, seed: int) -> None:
        self.split, self.seed = split, seed
        role = split.summaries["role"]
        self._eligible = {
            TARGET: role == TARGET,
            POSITIVE: (role == POSITIVE) & needs.positives,
            NEGATIVE: (role == NEGATIVE) & needs.negatives & self._from(limits.negative_origins),
        }
        available = {role: self._per_article(mask) for role, mask in self._eligible.items()}
        positives = np.minimum(available[POSITIVE], limits.positives)
        negatives = np.minimum(available[NEGATIVE], limits.negatives)
        # With nothing to contrast them with, two positives have a loss of zero.
        positives[positives + negatives < 2] = 0
        self.counts = {TARGET: available[TARGET], POSITIVE: positives, NEGATIVE: negatives}
        self._second_view = (positives == 0) & (negatives > 0) & needs.second_view

    @property
    def sizes(self) -> np.ndarray:
        """The number of summaries in each article's group."""
        return sum(self.counts.values(), self._second_view.astype(np.int64))

    @property
    def has_contrast(self) -> np.ndarray:
        return ((self.counts[POSITIVE] > 0) | self._second_view) & (self.counts[NEGATIVE] > 0)

    def require_negatives(self) -> None:
        if not self.counts[NEGATIVE].any():
            raise InputError(
                f"the {self.split.name} split of {self.split.folder} gives no negatives. Add some "
                "with `fairseq-factuality augment --strategy swapent` and binarize again, or use "
                "--criterion label_smoothed_cross_entropy."
            )

    def group(self, article: int, epoch: int) -> list[tuple[int, int]]:
        """The role and index of each chosen summary, the reference first."""
        first, end = self.split.first_summary[article : article + 2]
        chosen = []
        for role, eligible in self._eligible.items():
            indices, count = first + np.flatnonzero(eligible[first:end]), self.counts[role][article]
            if count < len(indices):
                random = np.random.default_rng([self.seed, epoch, article, role])
                indices = random.choice(indices, count, replace=False)
            chosen += [(role, index) for index in indices.tolist()]
        if self._second_view[article]:
            chosen.insert(1, (POSITIVE, int(first)))
        return chosen

    def _from(self, origins: Collection[str] | None) -> np.ndarray | bool:
        if origins is None:
            return True
        numbers = [number for number, name in enumerate(self.split.origins) if name in origins]
        return np.isin(self.split.summaries["origin"], numbers)

    def _per_article(self, mask: np.ndarray) -> np.ndarray:
        running = np.concatenate([[0], np.cumsum(mask)])
        return np.diff(running[self.split.first_summary])


def check_negative_origins(split: Split, wanted: Collection[str]) -> None:
    numbers = np.unique(split.summaries["origin"][split.summaries["role"] == NEGATIVE])
    present = sorted(split.origins[number] for number in numbers)
    if unknown := sorted(set(wanted) - set(present)):
        raise InputError(
            f"--negatives names {', '.join(unknown)}, but the {split.name} split of {split.folder} "
            f"has negatives only from {present}. Choose among those, or add the strategy with "
            "`fairseq-factuality augment` and binarize again."
        )
