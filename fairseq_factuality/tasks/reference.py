"""The model whose stored likelihoods a run learns against. It stays the same when a run resumes."""

import logging
from pathlib import Path
from typing import NamedTuple

from ..data.datasets import Lengths
from ..data.selection import Selection
from ..errors import InputError
from ..generation.likelihoods import LikelihoodFile
from ..models.checkpoint import Checkpoint, saved_task_state
from ..models.devices import Device
from ..models.loading import build_model, load_checkpoint
from ..models.summarizer import Summarizer
from ..text.profile import Profile
from .config import SummarizationConfig
from .start import read_start

logger = logging.getLogger(__name__)

STATE_KEY = "reference_model"


class Reference(NamedTuple):
    name: str
    fingerprint: str


def find_reference(cfg: SummarizationConfig) -> Reference:
    start = cfg.start_checkpoint
    saved = saved_task_state(Path(start)).get(STATE_KEY) if start and cfg.resuming else None
    if saved and not cfg.reference_model:
        return Reference(**saved)
    name = cfg.reference_model or start
    if not name:
        raise InputError(
            "this criterion learns against a fine-tuned summarizer's likelihoods. Start from one "
            "with --finetune-from-model, or name one with --reference-model."
        )
    name = str(Path(name).resolve()) if Path(name).exists() else name
    reference = Reference(name, _read(name, cfg).fingerprint)
    if saved and saved["fingerprint"] != reference.fingerprint:
        raise InputError(
            f"{start} was trained against {saved['name']}, and --reference-model is another model. "
            "Drop that flag to resume, or choose a new --save-dir."
        )
    return reference


def ensure_likelihoods(
    reference: Reference,
    selection: Selection,
    profile: Profile,
    lengths: Lengths,
    cfg: SummarizationConfig,
) -> Path:
    """The file of likelihoods for these summaries, computed now if need be."""

    def load() -> Summarizer:
        logger.info(f"computing {file.path} with {reference.name}")
        checkpoint = _read(reference.name, cfg)
        if checkpoint.fingerprint != reference.fingerprint:
            raise InputError(
                f"{reference.name} has changed since this run began, and its likelihoods are gone. "
                "Name a copy of the original with --reference-model."
            )
        theirs = checkpoint.profile
        same_words = theirs.subwords.fingerprint == profile.subwords.fingerprint
        if not same_words or theirs.positions < max(lengths):
            raise InputError(
                f"{reference.name} has another dictionary or fewer positions than the model in "
                "training. Choose another --reference-model."
            )
        return build_model(checkpoint, Device(cfg.cpu))

    folder = Path(cfg.likelihoods_dir) if cfg.likelihoods_dir else None
    file = LikelihoodFile.of(selection.split, reference.fingerprint, lengths, folder)
    try:
        file.complete(selection.eligible, load)
    except OSError as error:
        raise InputError(
            f"{file.path} cannot be written ({error.strerror}). Choose a place with "
            "--likelihoods-dir."
        ) from None
    return file.path


def _read(name: str, cfg: SummarizationConfig) -> Checkpoint:
    return read_start(name, cfg.data) if Path(name).is_file() else load_checkpoint(name)
