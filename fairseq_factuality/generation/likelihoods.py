"""A model's log-probability for every stored summary token, kept beside the data.

The file's name is a hash of all that the values depend on, so a stale one is never found.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..data.datasets import GroupDataset, Lengths
from ..data.selection import Limits, Needs, Selection
from ..data.store import ANNOTATED, LIKELIHOODS_FOLDER, Split
from ..files import atomic_path
from ..models.summarizer import Summarizer
from ..streams import with_progress
from .forcing import forced_log_probs
from .workers import own_share, sum_over_workers

_MAX_TOKENS, _MAX_SUMMARIES = 4096, 256


class LikelihoodFile(NamedTuple):
    """Values for each summary's tokens and EOS, NaN for a summary that has not been scored."""

    split: Split
    path: Path
    lengths: Lengths

    @classmethod
    def of(
        cls, split: Split, model: str, lengths: Lengths, folder: Path | None
    ) -> "LikelihoodFile":
        """`model` is a checkpoint's fingerprint."""
        inputs = json.dumps([model, split.description["fingerprint"], *lengths])
        name = f"{split.name}.{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.npy"
        return cls(split, (folder or split.folder / LIKELIHOODS_FOLDER) / name, lengths)

    def complete(self, wanted: np.ndarray, load_model: Callable[[], Summarizer]) -> int:
        """Score those `wanted` summaries that lack values, and return their number.

        Distributed workers must all call this. They share the work.
        """
        starts = self.split.likelihood_starts
        exists = self.path.exists()
        known = np.load(self.path, "r") if exists else np.full(starts[-1], np.nan, np.float32)
        lacking = (wanted & np.isnan(known[starts[:-1]])).astype(np.float32)
        missing = sum_over_workers(lacking) > 0  # nodes may have separate disks
        if missing.any() or not exists:
            with atomic_path(self.path) as draft, draft.open("wb") as file:
                new = sum_over_workers(self._score(missing, load_model)) if missing.any() else known
                np.save(file, np.where(np.repeat(missing, np.diff(starts)), new, known))
        return int(missing.sum())

    def _score(self, missing: np.ndarray, load_model: Callable[[], Summarizer]) -> np.ndarray:
        split, model = self.split, load_model()
        needs = Needs(
            {ANNOTATED: missing},
            requires_reference=False,
            all_logits=True,
            columns={"start": split.likelihood_starts[:-1]},
        )
        selection = Selection(split, needs, Limits(annotated=len(missing)), seed=0)
        cap = max(_MAX_SUMMARIES, selection.sizes.max())
        dataset = GroupDataset(selection, model.profile, self.lengths, max_batch_summaries=cap)
        values = np.zeros(split.likelihood_starts[-1], np.float32)
        batches = own_share(dataset.batch_by_size(dataset.ordered_indices(), _MAX_TOKENS))
        for indices in with_progress(batches, f"{split.name} likelihoods", "batches"):
            batch = model.to_own_device(dataset.collater([dataset[i] for i in indices]))
            scored = batch["scored"]
            packed = batch["net_input"]["packed"]
            found = forced_log_probs(model, packed, scored["index"], scored["target"])
            summary = scored["summary"].cpu().numpy()
            position = np.arange(len(summary)) - np.searchsorted(summary, summary)
            start = batch["summaries"]["start"].long().cpu().numpy()
            values[start[summary] + position] = found.cpu().numpy()
        return values
