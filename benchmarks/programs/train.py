"""fairseq-train, printing each update's articles and a measure of memory.

On a CPU that is the most bytes kept for a backward pass. Counting those would slow a GPU down, so
there it is all that PyTorch has reserved.
"""

import gc
from collections import Counter
from functools import cache
from typing import Any, ClassVar

import torch
from fairseq.trainer import Trainer
from fairseq_cli.train import cli_main


@cache
def weights() -> set[int]:
    found = (x for x in gc.get_objects() if type(x) is torch.nn.Parameter)
    return {parameter.untyped_storage().data_ptr() for parameter in found}


class Kept:
    """A tensor that autograd holds. Views of one storage count once, and weights not at all."""

    holders: ClassVar[Counter[int]] = Counter()
    now = peak = 0

    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor, storage = tensor.detach(), tensor.untyped_storage()
        self.place = storage.data_ptr()
        self.size = 0 if self.place in weights() else storage.nbytes()
        Kept.holders[self.place] += 1
        Kept.now += self.size * (Kept.holders[self.place] == 1)
        Kept.peak = max(Kept.peak, Kept.now)

    def __del__(self) -> None:
        Kept.holders[self.place] -= 1
        Kept.now -= self.size * (Kept.holders[self.place] == 0)


def train_step(trainer: Trainer, samples: list[Any]) -> Any:
    if trainer.cuda:
        log = stock_train_step(trainer, samples)
        torch.cuda.synchronize()
        memory = torch.cuda.memory_reserved()
    else:
        with torch.autograd.graph.saved_tensors_hooks(Kept, lambda kept: kept.tensor):
            log = stock_train_step(trainer, samples)
        memory = Kept.peak
    print("update", memory, *sorted(id_ for sample in samples for id_ in sample["id"].tolist()))
    return log


if __name__ == "__main__":
    stock_train_step, Trainer.train_step = Trainer.train_step, train_step
    cli_main()
