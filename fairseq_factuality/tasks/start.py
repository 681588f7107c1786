"""The checkpoint that a run starts from, checked against the run's data."""

from pathlib import Path

from ..data.store import BinarizedFolder
from ..errors import InputError
from ..models.checkpoint import Checkpoint, read_checkpoint
from ..text.profile import Profile


def read_start(path: str, data: str | None) -> Checkpoint:
    """A stock checkpoint has no tokenizer, so it takes the data's."""
    return read_checkpoint(Path(path), lambda: BinarizedFolder(Path(data or ".")).profile.subwords)


def check_tokenizer(profile: Profile, folder: BinarizedFolder) -> None:
    if profile.subwords.fingerprint != folder.manifest["tokenizer_fingerprint"]:
        raise InputError(
            f"{folder.path} was binarized with another dictionary than the checkpoint's. Run "
            "`fairseq-factuality binarize` again, with that checkpoint as --model."
        )
