"""GOLD (Pang and He 2021) with GOLD-FACTUAL's reward: each token's weight on its -log p."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass(frozen=True)
class GoldSettings:
    penalty: float = 2.0  # lambda
    horizon: int = 0  # further tokens whose rewards enter Q
    discount: float = 1.0
    weight_floor: float = 0.15
    reward_floor: float = 0.1  # under p_MLE only, or it would erase the penalty
    sum_after_errors: bool = False  # lets what follows a marked token outweigh its penalty
    floor_penalties: bool = False  # keeps pushing down a token that is already improbable


def returns(p_mle: Tensor, is_error: Tensor, summary: Tensor, settings: GoldSettings) -> Tensor:
    """Q for packed tokens. It ends where the token's summary does."""
    horizon = settings.horizon
    rewards = torch.where(is_error, -settings.penalty, p_mle.clamp(min=settings.reward_floor))
    q = rewards
    for step in range(1, min(horizon, len(rewards) - 1) + 1):
        later = rewards[step:] * (summary[step:] == summary[:-step])
        q = q + settings.discount**step * F.pad(later, (0, step))
    return q if settings.sum_after_errors else torch.where(is_error, rewards, q)


def token_weights(log_probs: Tensor, q: Tensor, settings: GoldSettings) -> Tensor:
    """The policy's probability times Q, with no gradient."""
    policy = log_probs.detach().exp()
    floored = policy.clamp(min=settings.weight_floor)
    return q * (floored if settings.floor_penalties else torch.where(q > 0, floored, policy))
