"""fairseq's Adam in one pass over memory instead of eight. Its arithmetic and state are kept."""

from collections import defaultdict
from typing import Any

import torch
from fairseq.optim.adam import Adam
from torch.optim.adamw import adamw


class FusedAdam(Adam):
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        parameters = [p for group in self.param_groups for p in group["params"]]
        if closure is not None or any(p.dtype != torch.float32 for p in parameters):
            return super().step(closure)
        for group in self.param_groups:
            by_step = defaultdict(list)
            for parameter in group["params"]:
                if parameter.grad is not None:
                    by_step[self._count_step(parameter)].append(parameter)
            for steps_taken, stepping in by_step.items():
                self._update(stepping, steps_taken, group)
        return None

    def _count_step(self, parameter: torch.Tensor) -> int:
        state = self.state[parameter]
        if not state:
            moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
            state.update(step=0, **moments)
        state["step"] += 1
        return state["step"] - 1

    def _update(self, parameters: list[Any], steps_taken: int, group: dict[str, Any]) -> None:
        beta1, beta2 = group["betas"]
        steps = torch.full((len(parameters),), float(steps_taken), device=parameters[0].device)
        adamw(
            parameters,
            [parameter.grad for parameter in parameters],
            [self.state[parameter]["exp_avg"] for parameter in parameters],
            [self.state[parameter]["exp_avg_sq"] for parameter in parameters],
            [],
            list(steps),
            fused=True,
            amsgrad=False,
            beta1=beta1,
            beta2=beta2,
            lr=group["lr"],
            weight_decay=group["weight_decay"],
            # fairseq adds epsilon before the bias correction, and torch after it.
            eps=group["eps"] / (1 - beta2 ** (steps_taken + 1)) ** 0.5,
            maximize=False,
        )


def fuse(optimizer: Any) -> None:
    """Speed up a fairseq optimizer if it is plain Adam. fairseq lets no task choose the class."""
    if type(optimizer.optimizer) is Adam:
        optimizer.optimizer.__class__ = FusedAdam
