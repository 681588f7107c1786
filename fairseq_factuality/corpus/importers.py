"""Users' own files, as records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from ..errors import InputError
from .lines import read_lines, read_objects
from .reader import Rows, parse_records
from .record import Record


def import_records(
    source: Path,
    target: Path | None,
    *,
    names: Mapping[str, str],
    skip_empty: bool,
    counts: Counter[str],
) -> Iterator[Record]:
    """Records from one JSONL file, or from articles and summaries at one a line."""
    if target is None and holds_json(source):
        rows: Rows = read_objects(source)
    elif names:
        raise InputError(f"{source} is read as plain text, which has no keys. Drop the key flags.")
    else:
        rows = _aligned_rows(source, target)
    for record in parse_records(rows, source, names=names, skipped=counts if skip_empty else None):
        counts["records with no reference summary"] += record.target is None
        yield record


def holds_json(path: Path) -> bool:
    if path.suffix.lower() in (".jsonl", ".json", ".ndjson"):
        return True
    first = next((line.strip() for _, line in read_lines(path) if line.strip()), "")
    return first.startswith('{"') and first.endswith("}")


def _aligned_rows(source: Path, target: Path | None) -> Rows:
    paths = {"source": source} | ({"target": target} if target else {})
    counts = [count_lines(path) for path in paths.values()]
    if counts[0] != counts[-1]:
        raise InputError(
            f"{source} has {counts[0]:,} lines of text but {target} has {counts[-1]:,}. Each "
            "article needs its summary on the same line; use JSONL for texts with line breaks."
        )
    where = " and ".join(str(path) for path in paths.values())
    columns = [(line.strip() for _, line in read_lines(path)) for path in paths.values()]
    for number, texts in enumerate(zip_longest(*columns, fillvalue=""), start=1):
        if any(texts):  # a line that is blank in every file holds no record
            yield f"{where}, line {number}", dict(zip(paths, texts, strict=True))


def count_lines(path: Path) -> int:
    """The number of the last line that is not blank."""
    lines = enumerate(read_lines(path), start=1)
    return max((number for number, (_, line) in lines if line.strip()), default=0)
