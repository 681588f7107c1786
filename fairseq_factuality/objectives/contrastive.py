"""CLIFF's contrastive term (Cao and Wang 2021, equation 1)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .tokens import sum_by


class Pairs(NamedTuple):
    """Masks over (anchor, other) pairs of summaries. Only positives are anchors."""

    positive: Tensor
    negative: Tensor


def summary_pairs(article: Tensor, is_positive: Tensor, *, in_batch: bool = False) -> Pairs:
    """Pair each positive with its article's other summaries.

    With `in_batch`, the positives of other articles count as negatives too.
    """
    same_article = article[:, None] == article[None, :]
    anchor, other_is_positive = is_positive[:, None], is_positive[None, :]
    itself = torch.eye(len(article), dtype=torch.bool, device=article.device)
    negative = same_article & ~other_is_positive
    if in_batch:
        negative = negative | (~same_article & other_is_positive)
    return Pairs(anchor & same_article & other_is_positive & ~itself, anchor & negative)


def pooling_mask(pooling: str, lengths: Tensor, in_entity: Tensor) -> Tensor:
    """The states that represent each summary. State i predicts token i, and has read token i - 1.

    `in_entity` is (summaries, tokens). A summary with no entity is pooled over all its tokens.
    """
    position, last = torch.arange(in_entity.size(1), device=lengths.device), lengths[:, None] - 1
    if pooling == "last":
        return position == last
    everything = position < last  # as in the authors' BART code, without the one that predicts EOS
    if pooling == "all":
        return everything
    has_read_entity = in_entity.roll(1, dims=1)  # what wraps around is EOS or padding
    return torch.where(in_entity.any(dim=1, keepdim=True), has_read_entity, everything)


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    """The mean of each row of `states` (rows, tokens, width) over the tokens in `mask`."""
    weights = mask / mask.sum(dim=1, keepdim=True).clamp(min=1)
    return (states.float() * weights[:, :, None]).sum(dim=1)


def cosine_similarities(representations: Tensor) -> Tensor:
    with torch.autocast(representations.device.type, enabled=False):
        unit = F.normalize(representations.float(), dim=1, eps=1e-8)
        return unit @ unit.T


def contrastive_terms(similarities: Tensor, pairs: Pairs, temperature: float) -> Tensor:
    """For each anchor, the sum of -log softmax over its positive pairs."""
    # Not -inf: a row with no pairs must stay finite, or its gradient would be NaN.
    excluded = torch.finfo(similarities.dtype).min
    logits = (similarities / temperature).masked_fill(~(pairs.positive | pairs.negative), excluded)
    return -logits.log_softmax(dim=1).masked_fill(~pairs.positive, 0).sum(dim=1)


def contrastive_loss(
    similarities: Tensor, pairs: Pairs, article: Tensor, articles: int, temperature: float = 1.0
) -> Tensor:
    """Each article's mean term over its ordered positive pairs; 0 if it has none."""
    total = sum_by(contrastive_terms(similarities, pairs, temperature), article, articles)
    count = sum_by(pairs.positive.sum(dim=1), article, articles)
    return total / count.clamp(min=1)
