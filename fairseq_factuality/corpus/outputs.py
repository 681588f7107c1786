"""A system's summaries, joined to the records that they summarize."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from .importers import holds_json
from .lines import read_lines, read_objects
from .record import Record


def read_outputs(path: Path, records: Sequence[Record]) -> list[str]:
    """One summary for each of `records`, in their order."""
    if holds_json(path):
        return _joined_by_id(path, records)
    lines = [line for _, line in read_lines(path)]
    while len(lines) > len(records) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(records):
        raise InputError(
            f"{path} has {len(lines):,} lines but the data has {len(records):,} records. Give one "
            'summary a line, or JSONL with "id" and "summary".'
        )
    return lines


def _joined_by_id(path: Path, records: Sequence[Record]) -> list[str]:
    wanted = {record.key for record in records}
    summaries: dict[str, str] = {}
    for place, row in read_objects(path):
        fields = {name.strip().lower(): value for name, value in row.items()}
        if fields.get("id") is None or not isinstance(fields.get("summary"), str):
            raise InputError(f'{place}: an output needs an "id" and a "summary" string. Add them.')
        key = str(fields["id"])
        if key in summaries:
            raise InputError(f'{place}: id "{key}" is used twice. Keep one summary an article.')
        if key not in wanted:
            raise InputError(f'{place}: id "{key}" is not in the data. Pass the matching --data.')
        summaries[key] = fields["summary"]
    if missing := [record for record in records if record.key not in summaries]:
        raise InputError(
            f'{path} lacks {len(missing):,} of the records, the first being "{missing[0].id}" '
            f"({missing[0].place}). Summarize them all, or pass the matching --data."
        )
    return [summaries[record.key] for record in records]
