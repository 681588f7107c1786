"""Raw articles, in batches of similar length on a model's device."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ..data.datasets import ArticleDataset, Lengths
from ..models.summarizer import Summarizer

_USUAL_TOKENS = 12_000
_USUAL_GPU_BYTES = 16e9


def batch_tokens(model: Summarizer, usual: int = _USUAL_TOKENS) -> int:
    """A step of decoding takes a GPU as long for a few articles as for many, so it gets more."""
    device = next(model.parameters()).device
    memory = torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else 0
    return usual * max(int(memory / _USUAL_GPU_BYTES), 1)


class Articles:
    def __init__(
        self, texts: Sequence[str], model: Summarizer, max_source: int | None = None
    ) -> None:
        profile, self.model = model.profile, model
        limit, whole = (
            Lengths.within(profile, max_source, None).source,
            profile.subwords.encode(texts),
        )
        self.is_cut = [len(ids) + profile.source_overhead > limit for ids in whole]
        self.tokens = [profile.frame_source(ids, limit) for ids in whole]

    def batches(self, max_tokens: int) -> Iterator[tuple[list[int], dict[str, Any]]]:
        return batches_of(self.tokens, self.model, max_tokens)


def batches_of(
    articles: Sequence[list[int]], model: Summarizer, max_tokens: int
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """Each batch of framed articles, with their places in `articles`."""
    dataset = ArticleDataset(articles, model.profile)
    for indices in dataset.batch_by_size(dataset.ordered_indices(), max_tokens) if articles else ():
        yield indices.tolist(), model.to_own_device(dataset.collater([dataset[i] for i in indices]))
