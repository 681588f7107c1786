"""The checkpoint that a run starts from."""

from pathlib import Path

from ..data.store import BinarizedFolder
from ..models.checkpoint import Checkpoint, read_checkpoint


def read_start(path: str, data: str | None) -> Checkpoint:
    """A stock checkpoint has no tokenizer, so it takes the data's."""
    return read_checkpoint(Path(path), lambda: BinarizedFolder(Path(data or ".")).profile.subwords)
