"""The rows of a file of records, whatever its format. docs/formats.md lists them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from .delimited import find_header, read_table
from .fields import names_for
from .lines import TABLE_SUFFIXES, first_line, open_bytes, read_lines, read_objects, suffix_of
from .record import SUMMARY_LISTS

Rows = Iterable[tuple[str, dict[str, Any]]]

HUB_PREFIX = "hf:"
_PARQUET_ROWS = 256


def holds_json(path: Path) -> bool:
    if suffix_of(path) in (".jsonl", ".json", ".ndjson") or path.is_fifo():  # which is read once
        return True
    first = first_line(path)
    return first.startswith('{"') and first.endswith("}")


def holds_json_array(path: Path) -> bool:
    return path.is_file() and holds_json(path) and first_line(path).startswith("[")


def read_rows(path: Path, given: Mapping[str, str]) -> Rows | None:
    """None for plain text, which has no keys."""
    if str(path).startswith(HUB_PREFIX) or path.is_dir():
        return _dataset_rows(path)
    if suffix_of(path) == ".parquet":
        return _parquet_rows(path)
    if holds_json(path):
        return array_rows(path) if holds_json_array(path) else read_objects(path)
    is_table = suffix_of(path) in TABLE_SUFFIXES
    sources = set(names_for("source", given))
    others = {*names_for("target", given), *names_for("id", given)}
    header = find_header(path, lambda cells: bool(sources & {*cells} and others & {*cells}))
    if is_table:
        header = header or find_header(path, lambda cells: bool(sources & {*cells}))
        if header is None:
            raise InputError(
                f"{path} has no header with a column named {' or '.join(sorted(sources))}. Add "
                "one, or name the articles' column with `import-data --source-key`."
            )
    return header and ((p, _typed(row, p)) for p, row in read_table(path, header))


def _typed(row: dict[str, str], place: str) -> dict[str, Any]:
    """A table's cell for a list of summaries holds JSON, or one summary, or nothing."""
    typed: dict[str, Any] = dict(row)
    for name, cell in row.items():
        if name.lower() in SUMMARY_LISTS:
            try:
                typed[name] = json.loads(cell) if cell.startswith("[") else [cell] * bool(cell)
            except ValueError:
                raise InputError(
                    f'{place}: "{name}" is not a JSON list. Write ["…", "…"].'
                ) from None
        elif name.lower() == "id" and not cell:
            typed[name] = None
    return typed


def _numbered(items: Iterable[Any], path: Path, unit: str) -> Rows:
    for number, item in enumerate(items, start=1):
        if not isinstance(item, dict):
            raise InputError(
                f"{path}, {unit} {number}: this is not an object. Write {{…}} for each."
            )
        yield f"{path}, {unit} {number}", item


def array_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    import ijson

    with open_bytes(path) as file:
        file.seek(3 * (file.read(3) == b"\xef\xbb\xbf"))
        try:
            yield from _numbered(ijson.items(file, "item", use_float=True), path, "item")
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise InputError(
                f"{path} is not one JSON array in UTF-8 ({' '.join(str(error).split())[:200]}). "
                "Mend it, or write one object a line."
            ) from None


def _parquet_rows(path: Path) -> Rows:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with open_bytes(path) as file:
            batches = ParquetFile(file).iter_batches(_PARQUET_ROWS)
            yield from _numbered(
                (row for batch in batches for row in batch.to_pylist()), path, "row"
            )
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not whole Parquet ({cause}). Copy it again.") from None


def _dataset_rows(path: Path) -> Rows:
    """A saved split's folder, or hf:NAME[:CONFIG]:SPLIT."""
    if path.is_dir() and not (path / "state.json").is_file():
        splits = sorted(str(state.parent) for state in path.glob("*/state.json"))
        raise InputError(f"{path} is a folder. Name {' or '.join(splits) or 'a file of records'}.")
    try:
        import datasets
    except ImportError:
        raise InputError(f"{path} needs `datasets`. Install the extra of that name.") from None
    datasets.disable_progress_bars()
    if path.is_dir():
        return _numbered(datasets.load_from_disk(str(path)), path, "row")
    *name, split = str(path).removeprefix(HUB_PREFIX).split(":")
    try:
        return _numbered(datasets.load_dataset(*name, split=split), path, "row")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{path} could not be loaded ({str(error).splitlines()[0]}). Write "
            f"{HUB_PREFIX}NAME[:CONFIG]:SPLIT, or save the split and name its folder."
        ) from None


def plain_rows(path: Path) -> Rows:
    """One article a line."""
    return ((place, {"source": line.strip()}) for place, line in read_lines(path) if line.strip())
