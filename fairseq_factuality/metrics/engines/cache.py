"""Model outputs by the content of their input, so that nothing is computed twice."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import InputError


def default_folder() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return Path(os.environ.get("FAIRSEQ_FACTUALITY_CACHE") or caches / "fairseq-factuality")


class Cache:
    """Without a folder, it lasts as long as the process."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / "metrics.sqlite" if folder else None

    @staticmethod
    def key(*content: Any) -> bytes:
        return hashlib.sha256(json.dumps(content, default=str).encode()).digest()

    def get(self, key: bytes) -> Any:
        with self._errors_named():
            row = self._database.execute(
                "SELECT value FROM outputs WHERE key = ?", [key]
            ).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, items: Iterable[tuple[bytes, Any]]) -> None:
        rows = [(key, json.dumps(value)) for key, value in items]
        with self._errors_named(), self._database:
            self._database.executemany("REPLACE INTO outputs VALUES (?, ?)", rows)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        if self.path:  # it holds words of the articles
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        database = sqlite3.connect(self.path or ":memory:", timeout=120)
        database.execute(
            "CREATE TABLE IF NOT EXISTS outputs (key PRIMARY KEY, value) WITHOUT ROWID"
        )
        return database

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(
                f"{self.path}: {error}. Delete it, or pass --cache-dir or --no-cache."
            ) from None
