"""A penalty on the probability of every name and number that the article lacks."""

import torch
import torch.nn.functional as F
from torch import Tensor


def absent_name_losses(logits: Tensor, absent: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Two losses for each row, from masks of the name tokens that its article lacks and has.

    With a and n as their probabilities, the first is -log(1 - a), which any other token can lower.
    The second is -(a + n) log(n / (a + n)) with a fixed first factor, which only the article's
    names can lower.
    """
    logits = logits.float()

    def log_mass(mask: Tensor) -> Tensor:
        return logits.masked_fill(~mask, torch.finfo(logits.dtype).min).logsumexp(dim=1)

    lacking, found, others = log_mass(absent), log_mass(present), log_mass(~absent)
    total = torch.logaddexp(lacking, others)
    weight = (torch.logaddexp(lacking, found) - total).detach().exp() * present.any(dim=1)
    return F.softplus(lacking - others), weight * F.softplus((lacking - found).clamp(max=30))
