"""Margins between the likelihoods of better and worse summaries.

Each loss is a matrix over (better, worse) pairs of summaries.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def preferred_pairs(article: Tensor, standing: Tensor, score: Tensor) -> Tensor:
    """Where the row's summary is better than the column's.

    Scores decide if both have one (NaN is none). Otherwise a right summary (standing 1) beats a
    wrong one (-1), and one that is not known to be either (0) is compared with nothing.
    """
    both_scored = ~_gaps(score).isnan()
    better = torch.where(both_scored, _gaps(score) > 0, _gaps(standing) == 2)
    return better & (_gaps(article) == 0)


def dpo(log_probs: Tensor, reference_log_probs: Tensor, beta: float) -> Tensor:
    """Rafailov et al. 2023, on the summed log-probabilities of whole summaries."""
    return -F.logsigmoid(beta * _gaps(log_probs - reference_log_probs))


def simpo(mean_log_probs: Tensor, beta: float, margin: float) -> Tensor:
    """Meng et al. 2024."""
    return -F.logsigmoid(beta * _gaps(mean_log_probs) - margin)


def brio(mean_log_probs: Tensor, pairs: Tensor, margin: float) -> Tensor:
    """Liu et al. 2022: a hinge whose margin grows with the distance between two ranks."""
    rank = pairs.sum(dim=0)  # how many summaries are better
    return F.relu(margin * (-_gaps(rank)).clamp(min=1) - _gaps(mean_log_probs))


def _gaps(values: Tensor) -> Tensor:
    return values[:, None] - values[None, :]
