"""Repairs to how fairseq reads and writes checkpoints."""

import argparse
import shutil
from functools import wraps
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.distributed import utils as distributed
from fairseq.file_io import IOPathManager, PathManager
from fairseq.logging import meters
from omegaconf import OmegaConf

_stock_broadcast_object = distributed.broadcast_object


def allow_plain_data_classes() -> None:
    """torch's safe loader rejects the few data-only classes that fairseq pickles."""
    old_meters = [meters.AverageMeter, meters.StopwatchMeter, meters.TimeMeter]
    torch.serialization.add_safe_globals(
        [
            argparse.Namespace,
            distributed._TensorPlaceholder,  # stands for a tensor on its way to other workers
            *old_meters,
            *[(meter, f"fairseq.meters.{meter.__name__}") for meter in old_meters],  # before 0.10
        ]
    )


@wraps(_stock_broadcast_object)
def broadcast_object(obj: Any, *args: Any, **kwargs: Any) -> Any:
    """Other workers get a checkpoint's settings as an object that the safe loader rejects."""
    if isinstance(obj, dict) and OmegaConf.is_config(obj.get("cfg")):
        obj = obj | {"cfg": OmegaConf.to_container(obj["cfg"], enum_to_str=True)}
    return _stock_broadcast_object(obj, *args, **kwargs)


def copy_atomically(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
    """fairseq copies onto checkpoint_last.pt in place, so a kill leaves half a checkpoint."""
    draft = Path(f"{dst_path}.tmp")
    try:
        Path(shutil.copyfile(src_path, draft)).replace(dst_path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def save_once(state: Any, file: Any) -> None:
    """fairseq retries a failed save into the same open file, and keeps it if the retry works."""
    torch.save(state, file)


def apply() -> None:
    allow_plain_data_classes()
    distributed.broadcast_object = broadcast_object
    checkpoint_utils._torch_persistent_save = save_once
    if IOPathManager is None:  # with iopath, a path may be remote
        PathManager.copy = staticmethod(copy_atomically)
