"""Stops a fairseq command that would go wrong, and gives it the checkpoint's defaults."""

import hashlib
import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, fields
from pathlib import Path
from types import TracebackType

import torch
from fairseq.criterions import CRITERION_REGISTRY
from fairseq.utils import split_paths

from fairseq_factuality_repairs import command_line

from ..corpus.journal import identity_of
from ..corpus.shards import Shard
from ..criterions.base import FactualCriterion
from ..data.store import MANIFEST_FILE, BinarizedFolder
from ..errors import InputError
from ..exiting import skip_last_collection
from ..files import refuse_overwriting
from ..generation.beam_search import check_decoding
from ..metrics import METRICS, build_metric
from ..metrics.guards import GUARDS
from ..models.architecture import ARCHITECTURES, Architecture
from ..models.checkpoint import TASK_NAME, saved_decoding
from ..models.devices import Device
from ..text.profile import Decoding
from . import devices
from .config import listed
from .start import read_start

_LAST_CHECKPOINT = "checkpoint_last.pt"
_NOT_IDENTITY = ("max_tokens", "max_tokens_valid", "batch_size", "batch_size_valid", "num_workers")
_stock_excepthook = sys.excepthook


def _print_input_errors(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if isinstance(error, InputError):
        print(f"error: {error}", file=sys.stderr)
    else:
        _stock_excepthook(kind, error, traceback)


def _before_parsing(parser: ArgumentParser, args: Namespace, unread: list[str]) -> None:
    sys.excepthook = _print_input_errors
    skip_last_collection()
    if getattr(args, "task", None) != TASK_NAME:
        if _is_meant_for_this_task(args, unread):
            raise InputError(
                f"this model, criterion or data needs its task. Add --task {TASK_NAME}."
            )
    elif _trains(args):
        _check_training_flags(args)
        devices.check_precision(args)
    elif _decodes(args):
        devices.check_precision(args)
        if args.print_alignment:
            raise InputError("fused attention keeps no alignments. Drop --print-alignment.")
        saved = saved_decoding(Path(split_paths(args.path)[0]))
        parser.set_defaults(**asdict(saved), num_shards=None, shard_id=None)


def _after_parsing(args: Namespace) -> None:
    if getattr(args, "task", None) != TASK_NAME:
        return
    if _trains(args):
        BinarizedFolder(Path(args.data))  # or fairseq trips over a missing folder first
        devices.distribute_on_cpu(args)
        _check_best_checkpoint_metric(args)
        args.start_checkpoint = _checkpoint_to_train_from(args)
        fresh = args.reset_optimizer or args.start_checkpoint == args.finetune_from_model
        args.resuming = not fresh
    elif getattr(args, "path", None):
        args.start_checkpoint, args.resuming = split_paths(args.path)[0], True
    if _decodes(args):
        _prepare_shard_and_dump(args)
    start = read_start(args.start_checkpoint, args.data) if args.start_checkpoint else None
    if (start.architecture if start else Architecture.from_settings(vars(args))).is_pegasus:
        devices.avoid_fp16(args)
    if start is None:
        return
    if _trains(args):
        _check_architecture(args, start.architecture)
    elif _decodes(args) and not args.max_len_a:
        decoding = Decoding(**{field.name: getattr(args, field.name) for field in fields(Decoding)})
        check_decoding(decoding, start.profile.positions)


def _prepare_shard_and_dump(args: Namespace) -> None:
    args.shard_id, args.num_shards = Shard.find(args.shard_id, args.num_shards)
    if (device := Device(args.cpu).name).startswith("cuda:"):
        torch.cuda.set_device(device)
    if args.dump_confidence:
        if hasattr(args, "buffer_size"):
            raise InputError("fairseq-interactive has no record ids. Dump with fairseq-generate.")
        paths = split_paths(args.path)
        refuse_overwriting(Path(args.dump_confidence), map(Path, paths))
        settings = {k: v for k, v in vars(args).items() if k not in _NOT_IDENTITY}
        described = json.dumps([settings, identity_of(paths)], sort_keys=True, default=str)
        args.run_identity = "sha" + hashlib.sha256(described.encode()).hexdigest()


def _trains(args: Namespace) -> bool:
    return hasattr(args, "max_update")


def _decodes(args: Namespace) -> bool:
    return hasattr(args, "beam") and bool(args.path)


def _is_meant_for_this_task(args: Namespace, unread: list[str]) -> bool:
    criterion = CRITERION_REGISTRY.get(getattr(args, "criterion", None), object)
    # The data folder is a task's argument, so it is still among the unread words.
    return (
        getattr(args, "arch", None) in ARCHITECTURES
        or issubclass(criterion, FactualCriterion)
        or any((Path(word) / MANIFEST_FILE).is_file() for word in unread[:1])
    )


def _check_training_flags(args: Namespace) -> None:
    if args.arch not in ARCHITECTURES:
        raise InputError(
            f"--task {TASK_NAME} trains its own architectures, which load stock BART checkpoints. "
            f"Pass --arch with one of {', '.join(ARCHITECTURES)}."
        )


def _check_best_checkpoint_metric(args: Namespace) -> None:
    """fairseq would keep the worst checkpoint, or find out after an epoch that it has no score."""
    wanted = args.best_checkpoint_metric
    for name, columns in ((name, build_metric(name).columns) for name in METRICS):
        if wanted in columns:
            args.eval_metrics = ",".join([*listed(args.eval_metrics), name])
            args.maximize_best_checkpoint_metric |= wanted not in GUARDS
        elif wanted == name:
            raise InputError(f"--best-checkpoint-metric needs one score. Choose from {columns}.")


def _checkpoint_to_train_from(args: Namespace) -> str | None:
    """The file that fairseq will load. It would pass over a missing one and start from noise."""
    if args.restore_file != _LAST_CHECKPOINT:
        return args.restore_file.replace(".pt", f"{args.checkpoint_suffix}.pt")
    last = Path(args.save_dir, f"checkpoint_last{args.checkpoint_suffix}.pt")
    return str(last) if last.exists() else args.continue_once or args.finetune_from_model


def _check_architecture(args: Namespace, saved: Architecture) -> None:
    asked = Architecture.from_settings(vars(args))
    if differences := saved.differences(asked):
        name, value = next(iter(differences.items()))
        raise InputError(
            f"{args.start_checkpoint} has {name} {value}, but the flags ask for "
            f"{getattr(asked, name)}. Pass {saved.flags()}."
        )


command_line.before_parsing.append(_before_parsing)
command_line.after_parsing.append(_after_parsing)
