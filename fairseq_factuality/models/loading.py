"""Finds a model by any of its names, without a fairseq task.

A name is a hub name, a Transformers folder, an imported or stock fairseq folder, or a checkpoint.
Imports are local so that an imported folder's profile is read without torch.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files import atomic_folder
from ..text.profile import PROFILE_FILE, PROFILE_FILES, Profile
from .devices import BEST_DEVICE, Device

if TYPE_CHECKING:
    from .checkpoint import Checkpoint
    from .summarizer import Summarizer

MODEL_FILE = "model.pt"


def _checkpoint_file(name: str) -> Path | None:
    path = Path(name)
    if (path / MODEL_FILE).is_file():
        return path / MODEL_FILE
    if path.is_dir() and not (path / "config.json").is_file():
        raise InputError(f"{path} has no {MODEL_FILE} or config.json. Name a model or a .pt file.")
    return path if path.is_file() or path.suffix == ".pt" else None


def load_profile(name: str) -> Profile:
    if (Path(name) / PROFILE_FILE).is_file():
        return Profile.load(Path(name))
    if _checkpoint_file(name):
        return load_checkpoint(name).profile
    from .from_transformers import read_profile

    return read_profile(name)


def load_checkpoint(name: str) -> "Checkpoint":
    from .checkpoint import read_checkpoint
    from .from_transformers import read_model
    from .gpt2_bpe import subwords_beside

    path = _checkpoint_file(name)
    return read_checkpoint(path, lambda: subwords_beside(path)) if path else read_model(name)


def load_model(name: str, device: Device = BEST_DEVICE) -> "Summarizer":
    """The model, ready to decode."""
    return build_model(load_checkpoint(name), device)


def build_model(checkpoint: "Checkpoint", device: Device = BEST_DEVICE) -> "Summarizer":
    import torch

    from .architecture import Training
    from .kernels import tune_for
    from .summarizer import Summarizer, dictionary_of

    dtype = device.dtype(overflows_fp16=checkpoint.architecture.is_pegasus)
    profile = checkpoint.profile
    tune_for(device.name)
    with torch.device("meta"):  # spares the seconds that random weights take to draw
        model = Summarizer(checkpoint.architecture, Training(), profile, dictionary_of(profile))
    model.reset_projection()
    weights = dict(checkpoint.weights)
    model.upgrade_state_dict(weights)
    torch.nn.Module.load_state_dict(model, weights, assign=True)
    return model.to(device.name, dtype).eval()


def import_model(name: str, output: Path, *, bos: bool | None = None) -> "Checkpoint":
    """Write an imported folder. `bos` overrules the checkpoint on whether texts start with BOS."""
    from .weights import without_heads

    with atomic_folder(
        output, marker=PROFILE_FILE, contents=[MODEL_FILE, *PROFILE_FILES]
    ) as folder:
        checkpoint = load_checkpoint(name)
        profile = checkpoint.profile
        if bos and checkpoint.architecture.is_pegasus:
            raise InputError("PEGASUS has no <s>. Drop --bos.")
        if bos is not None:
            profile = replace(profile, source_bos=bos, target_bos=bos)
        checkpoint = replace(checkpoint, profile=profile, weights=without_heads(checkpoint.weights))
        checkpoint.save(folder / MODEL_FILE)
        profile.save(folder)
    return checkpoint
