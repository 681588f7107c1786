"""Repairs to fairseq's trainer."""

from functools import wraps
from typing import Any

from fairseq.trainer import Trainer

_stock_train_step = Trainer.train_step


@wraps(_stock_train_step)
def train_step(self: Trainer, samples: list[Any], raise_oom: bool = False) -> Any:
    """Leave out the dummy batches that even up the workers at the end of an epoch.

    After a dummy, fairseq zeroes the worker's whole sample size but keeps its real gradients,
    which inflates the update. Sharded training needs equal numbers of passes, so it keeps them.
    """
    if not self.is_fsdp:
        samples = [sample for sample in samples if sample] or samples
    return _stock_train_step(self, samples, raise_oom)


def apply() -> None:
    Trainer.train_step = train_step
