"""Which of an article's summaries go into its group, in each epoch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from .store import ANNOTATED, NEGATIVE, POSITIVE, TARGET, Split


@dataclass(frozen=True)
class Needs:
    """What a criterion reads of a split. Arrays have an entry for each stored summary."""

    # For each role in a group, the stored summaries that may fill it.
    pools: Mapping[int, np.ndarray]
    requires_reference: bool = True  # an article without one is left out
    second_view: bool = False  # the reference again, for an article with no other positive
    drops_lone_pairs: bool = False  # two positives and nothing else have no contrast
    all_logits: bool = False  # for every summary, not just the reference
    only_marked: int = 0  # if set, a checked summary needs logits only at tokens with these marks
    likelihoods: bool = False  # each token's stored log-probability under the reference model
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # passed on to the batch


def pools_of(split: Split, *roles: int) -> dict[int, np.ndarray]:
    """Summaries in the roles that they were stored with."""
    return {role: split.has_role(role) for role in roles}


@dataclass(frozen=True)
class Limits:
    """The user's choice among the stored summaries."""

    positives: int = 5
    negatives: int = 5
    annotated: int = 5
    negative_origins: Collection[str] | None = None


class Selection:
    """Group sizes are the same in every epoch, so batches are too. Only the draw changes."""

    def __init__(self, split: Split, needs: Needs, limits: Limits, seed: int) -> None:
        self.split, self.needs, self.seed = split, needs, seed
        allowed = ~split.has_role(NEGATIVE) | self._from(limits.negative_origins)
        self.pools = {role: pool & allowed for role, pool in sorted(needs.pools.items())}
        most = {
            TARGET: 1,
            POSITIVE: limits.positives,
            NEGATIVE: limits.negatives,
            ANNOTATED: limits.annotated,
        }
        usable = self._per_article(split.has_role(TARGET)) | (not needs.requires_reference)
        self.counts = {role: np.zeros_like(usable) for role in most} | {
            role: np.minimum(self._per_article(pool), most[role]) * usable
            for role, pool in self.pools.items()
        }
        positives, negatives = self.counts[POSITIVE], self.counts[NEGATIVE]
        self.second_views = (positives == 0) & (usable > 0) & needs.second_view
        if needs.drops_lone_pairs:
            positives[positives + negatives < 2] = 0
            self.second_views &= negatives > 0

    @property
    def sizes(self) -> np.ndarray:
        """The number of summaries in each article's group."""
        return sum(self.counts.values(), self.second_views.astype(np.int64))

    @property
    def eligible(self) -> np.ndarray:
        """The stored summaries that some epoch may draw."""
        return np.any(list(self.pools.values()), axis=0)

    def require_negatives(self) -> None:
        if not self.counts[NEGATIVE].any():
            raise InputError(
                f"{self.split} gives no negatives. Add some with `fairseq-factuality augment "
                "--strategy swapent` and binarize again, or use --criterion "
                "label_smoothed_cross_entropy."
            )

    def group(self, article: int, epoch: int) -> list[tuple[int, int]]:
        """The role and index of each chosen summary, the reference first."""
        first, end = self.split.first_summary[article : article + 2]
        chosen = []
        for role, pool in self.pools.items():
            indices, count = first + np.flatnonzero(pool[first:end]), self.counts[role][article]
            if count < len(indices):
                random = np.random.default_rng([self.seed, epoch, article, role])
                indices = random.choice(indices, count, replace=False)
            chosen += [(role, index) for index in indices.tolist()]
        if self.second_views[article]:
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
    numbers = np.unique(split.summaries["origin"][split.has_role(NEGATIVE)])
    present = sorted(split.origins[number] for number in numbers)
    if unknown := sorted(set(wanted) - set(present)):
        raise InputError(
            f"--negatives names {', '.join(unknown)}, but {split} has negatives only from "
            f"{present}. Choose among those, or add the strategy with `fairseq-factuality augment` "
            "and binarize again."
        )
