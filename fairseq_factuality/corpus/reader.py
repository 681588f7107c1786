"""The one reader and writer of records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from .lines import read_objects, write_objects
from .record import EmptyText, Record

Rows = Iterable[tuple[str, dict[str, Any]]]

# The names that corpora give each field, ours first.
USUAL_NAMES = {
    "id": ("id",),
    "source": ("source", "article", "document", "text"),
    "target": ("target", "summary", "highlights", "abstract"),
    "positives": ("positives",),
    "negatives": ("negatives",),
    "annotated": ("annotated",),
}


def read_records(path: Path) -> Iterator[Record]:
    return parse_records(read_objects(path), path)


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
            record = Record.from_json(_with_our_names(row, names or {}), position)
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


def _with_our_names(row: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    row = dict(row)
    for ours in USUAL_NAMES:
        theirs = _key_for(ours, row, names.get(ours))
        if theirs is not None and theirs != ours:
            if ours in row:  # such as a "source" that names the newspaper
                row[f"original_{ours}"] = row[ours]
            row[ours] = row.pop(theirs)
    return row


def _key_for(field: str, row: dict[str, Any], given: str | None) -> str | None:
    if (given or field) in row:
        return given or field
    wanted = (given.lower(),) if given else USUAL_NAMES[field]
    found = [key for key in row if key.strip().lower() in wanted]
    remedy = f"Name the right key with `import-data --{field}-key`."
    if len(found) > 1:
        raise InputError(f'both "{found[0]}" and "{found[1]}" could be the {field}. {remedy}')
    if not found and (given or field == "source"):
        raise InputError(f'no "{given or field}" among the keys {list(row)}. {remedy}')
    return found[0] if found else None
