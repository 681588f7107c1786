"""Repairs to how fairseq reads and writes checkpoints."""

import argparse
import shutil
from pathlib import Path

import torch
from fairseq.distributed.utils import _TensorPlaceholder
from fairseq.file_io import IOPathManager, PathManager
from fairseq.logging import meters


def allow_plain_data_classes() -> None:
    """torch's safe loader rejects the few data-only classes that fairseq pickles."""
    old_meters = [meters.AverageMeter, meters.StopwatchMeter, meters.TimeMeter]
    torch.serialization.add_safe_globals(
        [
            argparse.Namespace,
            _TensorPlaceholder,  # stands for a tensor while a checkpoint is sent to other workers
            *old_meters,
            *[(meter, f"fairseq.meters.{meter.__name__}") for meter in old_meters],  # before 0.10
        ]
    )


def copy_atomically(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
    """fairseq copies onto checkpoint_last.pt in place, so a kill leaves half a checkpoint."""
    Path(shutil.copyfile(src_path, f"{dst_path}.tmp")).replace(dst_path)
    return True


def apply() -> None:
    allow_plain_data_classes()
    if IOPathManager is None:  # with iopath, a path may be remote
        PathManager.copy = staticmethod(copy_atomically)
