"""What the losses share: probabilities of tokens, and sums over summaries or articles."""

import torch
import torch.nn.functional as F
from torch import Tensor


def log_probabilities(logits: Tensor, targets: Tensor) -> Tensor:
    return -F.cross_entropy(logits.float(), targets, reduction="none")


def sum_by(values: Tensor, owner: Tensor, owners: int) -> Tensor:
    """Add up the values of each owner, such as a summary or an article."""
    return values.new_zeros(owners).index_add(0, owner, values)


def mean_by(values: Tensor, owner: Tensor, owners: int, weights: Tensor | None = None) -> Tensor:
    """The mean of each owner's values; 0 if it has none."""
    weights = torch.ones_like(values) if weights is None else weights.to(values.dtype)
    return sum_by(values * weights, owner, owners) / sum_by(weights, owner, owners).clamp(min=1)
