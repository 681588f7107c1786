"""Finished work, kept on disk so that a killed run resumes where it stopped."""

import fcntl
import hashlib
import json
import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError
from ..files import refuse_folder
from ..streams import chunked, with_progress
from .record import Record

logger = logging.getLogger(__name__)

_HASHED_WHOLE = 1 << 20


class Journal:
    """A hidden file beside an output: the run's identity, then a JSON line for each piece of work.

    A line that a kill cut short is dropped, and so is everything that another run left.
    """

    def __init__(self, output: Path, identity: Any) -> None:
        refuse_folder(output)  # now, and not after the work
        folder = output.parent if output.is_file() or not output.exists() else Path.cwd()
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f".{output.name}.journal"
        self._file = self.path.open("ab+")
        try:
            # Unlike flock's, this lock does not live on in the loader workers of a killed run.
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another run is writing {output}. Wait, or choose another.") from None
        described = json.dumps([__version__, identity], sort_keys=True, default=str)
        header = hashlib.sha256(described.encode()).hexdigest().encode() + b"\n"
        self._file.seek(0)
        found = self._file.readline()
        if found and found != header:
            logger.warning(f"the input or settings have changed; {output} starts over")
        whole = sum(len(line) for line in self._file if line.endswith(b"\n"))
        self._file.truncate(len(header) + whole if found == header else 0)
        if found != header:
            self._write(header)

    def _write(self, line: bytes) -> None:
        self._file.write(line)
        self._file.flush()

    def append(self, items: Sequence[Any]) -> None:
        self._write(json.dumps(items, default=str).encode() + b"\n")

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)  # closing a second handle would release the lock
        for line in islice(self._file, 1, None):
            yield from json.loads(line)

    def complete(
        self, records: Iterable[Record], work: Callable[[list[Record]], list[Any]], chunk_size: int
    ) -> None:
        """Do the `work`, which gives one item a record, that is not yet done."""
        if done := sum(1 for _ in self):
            logger.warning(f"resuming after {done:,} records")
        for chunk in chunked(with_progress(islice(records, done, None), "done"), chunk_size):
            self.append(work(chunk))

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(keep=error is not None and any(True for _ in self))

    def close(self, *, keep: bool = False) -> None:
        if not keep:
            self.path.unlink()
        self._file.close()


def identity_of(value: Any) -> Any:
    """A setting, with whatever would change if a file or folder that it names did."""
    if isinstance(value, list | tuple):
        return [identity_of(item) for item in value]
    if not isinstance(value, str | Path) or not str(value) or not Path(value).exists():
        return value
    path = Path(value)
    if path.is_dir():
        return [identity_of(entry) for entry in sorted(path.iterdir()) if entry.is_file()]
    if not path.is_file():  # nothing shows that a pipe holds what it did
        return secrets.token_hex()
    status = path.stat()
    if status.st_size <= _HASHED_WHOLE:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return [path.resolve(), status.st_size, status.st_mtime_ns]
