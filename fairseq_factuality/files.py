"""Outputs that appear whole or not at all, and never at the cost of other files."""

import gzip
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Stop if writing `output` would replace one of `inputs`."""
    for path in inputs:
        if path.exists() and output.resolve() in (path.resolve(), *path.resolve().parents):
            raise InputError(f"writing {output} would overwrite the input {path}. Choose another.")


def refuse_folder(output: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Name a file to write.")


def _draft_beside(path: Path, suffix: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.{suffix}")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A place to write a file that takes the place of `path` only if the block succeeds."""
    refuse_folder(path)
    if path.exists() and not path.is_file():  # a pipe or /dev/stdout must not be replaced
        yield path
        return
    path = path.resolve()
    draft = _draft_beside(path, "partial")
    try:
        yield draft
        if path.exists():  # a private file stays private
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: Path) -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with atomic_path(path) as draft, opener(draft, "wt", encoding="utf-8", newline="\n") as file:
        yield file


@contextmanager
def atomic_folder(path: Path, *, marker: str, contents: Iterable[str]) -> Iterator[Path]:
    """An empty folder that takes the place of `path` only if the block succeeds.

    A folder already there is replaced only if it is an earlier output of the same kind: it has
    the file `marker`, and nothing but that and `contents`.
    """
    found = {entry.name for entry in path.iterdir()} if path.exists() else set()
    foreign = found - {marker, *contents} if marker in found else found
    if foreign:
        raise InputError(
            f"{path} already holds {min(foreign)}, which this command did not write and would "
            "delete. Choose a new or empty folder."
        )
    path = path.resolve()
    draft, previous = _draft_beside(path, "partial"), _draft_beside(path, "previous")
    draft.mkdir()
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
            path.rename(previous)
        draft.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def failed_write_named(path: Path) -> Iterator[None]:
    """torch and safetensors report a full disk with errors of their own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} could not be written ({str(error).splitlines()[0]}). Check the free space."
        ) from None
