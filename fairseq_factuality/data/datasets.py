"""fairseq datasets: binarized groups for training and decoding, bare articles for decoding."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from fairseq.data import FairseqDataset

from ..errors import InputError
from ..text.profile import Profile
from .batches import Group, Member, collate
from .selection import Selection
from .store import TARGET

logger = logging.getLogger(__name__)


class Lengths(NamedTuple):
    """The most tokens of an article and of a summary, BOS and EOS included."""

    source: int
    summary: int

    @classmethod
    def within(cls, profile: Profile, source: int | None, summary: int | None) -> "Lengths":
        """The user's limits, or else the model's."""
        asked = [profile.positions if limit is None else limit for limit in (source, summary)]
        if min(asked) < 3:
            raise InputError("a --max-*-positions flag leaves no room for text. Give 3 or more.")
        return cls(*(min(limit, profile.positions) for limit in asked))


class _LengthBatchedDataset(FairseqDataset):
    """Batches as fairseq's translation task does, except that it never drops an article."""

    profile: Profile
    lengths: np.ndarray  # what --max-tokens counts

    def __len__(self) -> int:
        return len(self.lengths)

    def collater(self, samples: Sequence[Group]) -> dict[str, Any]:
        return collate(samples, self.profile.start_token)

    def num_tokens(self, index: int) -> int:
        return self.lengths[index]

    size = num_tokens

    def ordered_indices(self) -> np.ndarray:
        return np.argsort(self.lengths, kind="stable")

    def filter_indices_by_size(
        self, indices: np.ndarray, max_sizes: Any
    ) -> tuple[np.ndarray, list]:
        return indices, []  # every text is already cut to fit the model

    def batch_by_size(
        self,
        indices: np.ndarray,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        required_batch_size_multiple: int = 1,
    ) -> list[np.ndarray]:
        too_long = self.lengths[indices] > (max_tokens or np.inf)
        batches = [*indices[too_long, None]]
        if batches:
            logger.info(f"{len(batches):,} articles exceed --max-tokens; each is a batch by itself")
        if too_long.all():
            return batches
        sizes = (max_tokens, max_sentences, required_batch_size_multiple)
        return [*super().batch_by_size(indices[~too_long], *sizes), *batches]

    def num_tokens_vec(self, indices: np.ndarray) -> np.ndarray:
        return self.lengths[indices]


class ArticleDataset(_LengthBatchedDataset):
    """Articles that are already framed and cut."""

    def __init__(self, articles: Sequence[list[int]], profile: Profile) -> None:
        self.articles, self.profile = articles, profile
        self.lengths = np.array([len(article) for article in articles])

    def __getitem__(self, index: int) -> Group:
        return Group(int(index), self.articles[index], [])


class GroupDataset(_LengthBatchedDataset):
    """An article whose group is empty is left out, unless the dataset is `for_decoding`."""

    def __init__(
        self,
        selection: Selection,
        profile: Profile,
        lengths: Lengths,
        *,
        max_batch_summaries: int,
        resample: bool = False,
        for_decoding: bool = False,
        likelihoods: Path | None = None,
    ) -> None:
        self.selection, self.split, self.profile = selection, selection.split, profile
        self.max_source, self.max_summary = max_source, max_summary = lengths
        self.max_batch_summaries, self.resample = max_batch_summaries, resample
        self.likelihoods = likelihoods
        self.used = (selection.sizes > 0) | for_decoding
        self.epoch = 1
        self._group_sizes = selection.sizes
        if self._group_sizes.max() > max_batch_summaries:
            raise InputError(
                f"an article has {self._group_sizes.max()} summaries to decode, more than "
                f"--max-batch-summaries {max_batch_summaries}. Raise that, or lower "
                "the --*-per-article flags."
            )
        sources = self.split.articles["length"].astype(np.int64) + profile.source_overhead
        summaries = self.split.summaries["length"].astype(np.int64) + profile.summary_overhead
        self.articles_cut = int((sources > max_source).sum())
        self.summaries_cut = int((summaries > max_summary).sum())
        self._source_lengths = np.minimum(sources, max_source)
        self._reference_lengths = np.zeros_like(sources)
        has_reference = self._group_sizes > 0
        references = self.split.first_summary[:-1][has_reference]
        self._reference_lengths[has_reference] = np.minimum(summaries[references], max_summary)
        self.lengths = np.maximum(self._source_lengths, self._reference_lengths)

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        return not self.resample  # a loader's workers never hear of a later epoch

    def set_epoch(self, epoch: int) -> None:
        if self.resample:
            self.epoch = epoch

    def __getitem__(self, index: int) -> Group:
        article = self.profile.frame_source(self.split.article_tokens(index), self.max_source)
        members = [self._member(*chosen) for chosen in self.selection.group(index, self.epoch)]
        return Group(int(index), article, members)

    def _member(self, role: int, summary: int) -> Member:
        needs, bos = self.selection.needs, int(self.profile.target_bos)
        tokens = self.profile.frame_summary(self.split.summary_tokens(summary), self.max_summary)
        marks = np.zeros(len(tokens), np.uint8)
        marks[bos:-1] = self.split.summary_marks(summary)[: len(tokens) - 1 - bos]
        scored = np.full(len(tokens), role == TARGET or needs.all_logits)
        if role != TARGET:
            scored[:bos] = False  # forced in decoding, so it is nothing to reward or penalize
            if needs.only_marked and self.split.is_checked[summary]:
                scored &= marks & needs.only_marked > 0
                end = np.flatnonzero(scored).max(initial=0) + 1  # no loss reads a later state
                tokens, marks, scored = tokens[:end], marks[:end], scored[:end]
        likelihoods = None
        if self.likelihoods:
            stored = self._stored[self.split.likelihood_starts[summary] :][: len(tokens) - bos]
            likelihoods = np.concatenate([np.zeros(bos), stored])
        columns = {name: values[summary] for name, values in needs.columns.items()}
        return Member(role, tokens, marks, scored, likelihoods, columns)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_stored"}

    @cached_property
    def _stored(self) -> np.ndarray:
        return np.load(str(self.likelihoods), mmap_mode="r")

    def collater(self, samples: Sequence[Group]) -> dict[str, Any]:
        return super().collater(samples) | {"split": self.split.name} if samples else {}

    def ordered_indices(self) -> np.ndarray:
        indices = np.flatnonzero(self.used)
        if self.resample:  # fairseq seeds NumPy's global generator around this call
            indices = np.random.permutation(indices)
        return indices[
            np.lexsort((self._reference_lengths[indices], self._source_lengths[indices]))
        ]

    def batch_by_size(self, *args: Any, **kwargs: Any) -> list[np.ndarray]:
        return list(self._within_summary_cap(super().batch_by_size(*args, **kwargs)))

    def _within_summary_cap(self, batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        for batch in batches:
            while len(batch):
                totals = np.cumsum(self._group_sizes[batch])
                fitting = np.searchsorted(totals, self.max_batch_summaries, side="right")
                yield batch[:fitting]
                batch = batch[fitting:]
