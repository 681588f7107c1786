"""Fits fairseq's precision and distribution flags to the machine and the model."""

import logging
from argparse import Namespace

import torch

from ..errors import InputError

logger = logging.getLogger(__name__)

_FP16_FLAGS = ("fp16", "memory_efficient_fp16", "amp")


def _on_gpu(args: Namespace) -> bool:
    return torch.cuda.is_available() and not args.cpu


def check_precision(args: Namespace) -> None:
    if args.bf16 or args.memory_efficient_bf16:
        raise InputError("fairseq's --bf16 is for TPUs only. Use --autocast-bf16.")
    if any(getattr(args, name) for name in _FP16_FLAGS) and not _on_gpu(args):
        raise InputError("--fp16 and --amp need a GPU. Drop them, or use --autocast-bf16 on a CPU.")


def avoid_fp16(args: Namespace) -> None:
    """For a model whose activations exceed fp16's range. bf16 has the range of fp32."""
    if any(getattr(args, name) for name in _FP16_FLAGS):
        vars(args).update(dict.fromkeys(_FP16_FLAGS, False))
        args.autocast_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        used = "--autocast-bf16" if args.autocast_bf16 else "fp32, as this GPU has no bf16"
        logger.warning(f"PEGASUS overflows in fp16; using {used}")


def distribute_on_cpu(args: Namespace) -> None:
    """fairseq's default backends work on GPUs only."""
    if not _on_gpu(args):
        if args.distributed_backend == "nccl":
            args.distributed_backend = "gloo"
        if args.ddp_backend in ("c10d", "pytorch_ddp"):
            args.ddp_backend = "legacy_ddp"
