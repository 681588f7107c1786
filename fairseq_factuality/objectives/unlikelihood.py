"""The unlikelihood loss (Welleck et al. 2020), as CLIFF applies it to negatives."""

import torch
import torch.nn.functional as F
from torch import Tensor


def unlikelihood(logits: Tensor, targets: Tensor) -> Tensor:
    """Each token's -log(1 - p).

    It is the softplus of the token's log-odds. Unlike a floor under 1 - p, that stays finite and
    keeps its gradient where the model is surest of an error.
    """
    logits, targets = logits.float(), targets[:, None]
    others = logits.scatter(1, targets, torch.finfo(logits.dtype).min).logsumexp(dim=1)
    return F.softplus(logits.gather(1, targets).squeeze(1) - others)
