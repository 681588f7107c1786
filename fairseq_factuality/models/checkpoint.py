"""fairseq checkpoint files: ours, and those of stock BART."""

import hashlib
import json
import pickle
import zipfile
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import fairseq  # noqa: F401 (its repairs tell the safe loader about fairseq's classes)
import torch
from torch import Tensor

from ..errors import InputError
from ..files import failed_write_named
from ..text.profile import Decoding, Profile
from ..text.subwords import EOS, Subwords
from .architecture import Architecture
from .stacks import POSITION_OFFSET
from .weights import EMBEDDINGS, POSITIONS, current_names, without_heads

TASK_NAME = "factual_summarization"


@dataclass(frozen=True)
class Checkpoint:
    architecture: Architecture
    profile: Profile
    weights: dict[str, Tensor]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for checkpoints that give the same probabilities, however they are stored."""
        profile = self.profile
        framing = [profile.source_bos, profile.target_bos, profile.start_token]
        digest = hashlib.sha256(json.dumps([asdict(self.architecture), framing]).encode())
        for name, tensor in sorted(without_heads(self.weights).items()):
            if name != "decoder.embed_tokens.weight":
                digest.update(tensor.float().contiguous().numpy().data)
        return digest.hexdigest()[:16]

    def save(self, path: Path) -> None:
        """Write what fairseq needs to fine-tune from these weights, or to decode with them."""
        name = self.architecture.name
        model = Namespace(_name=name, arch=name, task=TASK_NAME, **asdict(self.architecture))
        state = {
            "args": None,
            "cfg": {"model": model, "task": {"_name": TASK_NAME}},
            "model": self.weights,
            "task_state": task_state(self.profile),
            "optimizer_history": [{"lr_scheduler_state": {}, "num_updates": 0}],
            "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
        }
        with failed_write_named(path):
            torch.save(state, path)


def task_state(profile: Profile) -> dict[str, Any]:
    return {"profile": profile.to_state()}


def profile_in(state: dict[str, Any] | None, origin: Path | str) -> Profile | None:
    """The profile in a checkpoint's task state. Stock checkpoints have none."""
    return Profile.from_state(state["profile"], origin) if state and "profile" in state else None


def model_settings(config: Any) -> dict[str, Any]:
    return dict(vars(config) if isinstance(config, Namespace) else config)


def read_checkpoint(path: Path, stock_subwords: Callable[[], Subwords]) -> Checkpoint:
    """`stock_subwords` supplies the tokenizer if the file has none. Weights are read on demand."""
    state = _load_safely(path)
    settings = model_settings(state.get("args") or state["cfg"]["model"])
    weights = current_names(state["model"])
    profile = profile_in(state.get("task_state"), path)
    if profile is None:
        if not {POSITIONS, "encoder.layernorm_embedding.weight"} <= weights.keys() or any(
            name.endswith("coder.layer_norm.weight") for name in weights
        ):
            raise InputError(f"{path} holds a {settings.get('arch')} model. Use a BART checkpoint.")
        profile = _stock_profile(path, settings, weights, stock_subwords())
    return Checkpoint(Architecture.from_settings(settings), profile, weights)


def saved_task_state(path: Path) -> dict[str, Any]:
    return _load_safely(path).get("task_state") or {}


def saved_decoding(path: Path) -> Decoding:
    profile = profile_in(saved_task_state(path), path)
    return profile.decoding if profile else Decoding()


def _load_safely(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"there is no checkpoint at {path}. Check the path.")
    try:
        state = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError):
        raise InputError(
            f"{path} is damaged, is not a checkpoint, or holds objects that could run code when "
            "loaded. Use a whole checkpoint of tensors and plain values."
        ) from None
    if not isinstance(state, dict) or "model" not in state or not {"args", "cfg"} & state.keys():
        raise InputError(
            f"{path} is not a fairseq checkpoint. For a Transformers model, give its folder to "
            "`fairseq-factuality import-model`."
        )
    return state


def _stock_profile(
    path: Path, settings: dict[str, Any], weights: dict[str, Tensor], subwords: Subwords
) -> Profile:
    rows = len(weights[EMBEDDINGS])
    # Fine-tuned models lack the last row, <mask>; bart.base pads its dictionary after it.
    if rows < len(subwords.symbols) - 1:
        raise InputError(
            f"{path} has {rows:,} tokens but the dictionary has {len(subwords.symbols):,}. Import "
            "its folder with `fairseq-factuality import-model`, and binarize with that model."
        )
    # Pre-training frames texts with BOS; fairseq's translation task does not.
    bos = settings.get("task") != "translation"
    positions = len(weights[POSITIONS]) - POSITION_OFFSET
    return Profile(subwords, rows, positions, bos, bos, EOS, Decoding())
