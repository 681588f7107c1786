"""Where, and at what precision, a model runs outside fairseq's programs."""

import os
from dataclasses import dataclass, replace
from typing import Any

from ..errors import InputError


@dataclass(frozen=True)
class Device:
    """By default a GPU if there is one. Under torchrun, each process takes its own."""

    cpu: bool = False
    precision: str | None = None  # fp32, unless whoever runs the model prefers another

    @property
    def name(self) -> str:
        import torch

        if self.cpu or not torch.cuda.is_available():
            return "cpu"
        rank = os.environ.get("LOCAL_RANK")
        return "cuda" if rank is None else f"cuda:{int(rank) % torch.cuda.device_count()}"

    def at_half_by_default(self) -> "Device":
        """Where the hardware multiplies at half precision."""
        import torch

        if self.precision or self.name != "cpu":
            return replace(self, precision=self.precision or "fp16")
        # Older releases of torch cannot say.
        features: Any = getattr(torch.cpu, "get_capabilities", dict)()
        has_bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
        return replace(self, precision="bf16" if has_bf16 else "fp32")

    def dtype(self, *, overflows_fp16: bool = False) -> Any:
        import torch

        if self.precision == "fp16" and self.name == "cpu":
            raise InputError("--fp16 needs a GPU. Drop it, or use --bf16 on a CPU.")
        half = torch.bfloat16 if overflows_fp16 else torch.float16
        return {"fp32": torch.float32, "fp16": half, "bf16": torch.bfloat16}[
            self.precision or "fp32"
        ]


BEST_DEVICE, CPU = Device(), Device(cpu=True)
