"""Sharing a pass over the data among the workers of a distributed run, if this is one."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch
import torch.distributed as dist

T = TypeVar("T")


def own_share(items: Sequence[T]) -> Sequence[T]:
    return items[dist.get_rank() :: dist.get_world_size()] if dist.is_initialized() else items


def sum_over_workers(values: np.ndarray) -> np.ndarray:
    if not dist.is_initialized():
        return values
    total = torch.tensor(values, device="cuda" if dist.get_backend() == "nccl" else "cpu")
    dist.all_reduce(total)
    return total.cpu().numpy()
