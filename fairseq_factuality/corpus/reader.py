"""The one reader and writer of records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..errors import InputError
from .fields import with_our_names
from .formats import Rows, plain_rows, read_rows
from .lines import write_objects
from .record import EmptyText, Record


def read_records(path: Path) -> Iterator[Record]:
    return parse_records(read_rows(path, {}) or plain_rows(path), path)


def check_records(path: Path) -> None:
    """Find a bad line before hours of work and not after. A pipe can be read only once."""
    if not path.is_fifo():
        for _ in read_records(path):
            pass


def write_records(records: Iterable[Record], path: Path) -> int:
    return write_objects((record.to_json() for record in records), path)


def parse_records(
    rows: Rows,
    path: Path,
    *,
    names: Mapping[str, str] | None = None,
    skipped: Counter[str] | None = None,
) -> Iterator[Record]:
    """Check `rows` and turn them into records.

    `names` says which key holds a field. Given `skipped`, records with an empty text are counted
    there and left out.
    """
    seen: set[str] = set()
    for position, (place, row) in enumerate(rows):
        try:
            record = Record.from_json(with_our_names(row, names or {}), position)
        except InputError as error:
            if skipped is None or not isinstance(error, EmptyText):
                raise InputError(f"{place}: {error}") from None
            skipped["records with an empty text, left out"] += 1
            continue
        if record.key in seen:
            raise InputError(f'{place}: id "{record.id}" is used twice. Give each record its own.')
        seen.add(record.key)
        record.place = place
        yield record
    if not seen:
        raise InputError(f"{path} holds no records. Check that it is the right file.")
