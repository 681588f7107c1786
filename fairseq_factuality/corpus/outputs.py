"""A system's summaries, joined to the records that they summarize."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .formats import holds_json
from .importers import count_lines
from .lines import read_lines, read_objects
from .record import LONGEST_SUMMARY, Record, Summary, with_plain_spaces


def read_outputs(path: Path, records: Sequence[Record]) -> list[str]:
    """One summary for each of `records`, in their order."""
    summaries = _joined_by_id(path, records) if holds_json(path) else _by_line(path, records)
    for summary, record in zip(summaries, records, strict=True):
        if len(summary) > LONGEST_SUMMARY:
            raise InputError(
                f'{path}: the summary of id "{record.id}" has {len(summary):,} characters. Cut it '
                f"to {LONGEST_SUMMARY:,} or fewer."
            )
    return [*map(with_plain_spaces, summaries)]


def _by_line(path: Path, records: Sequence[Record]) -> list[str]:
    lines = [line for _, line in read_lines(path)]
    while len(lines) > len(records) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(records):
        raise InputError(
            f"{path} has {len(lines):,} lines but the data has {len(records):,} records. Give one "
            'summary a line, or JSONL with "id" and "summary".'
        )
    return lines


def read_references(path: Path) -> list[Record]:
    """Records with no article, from one reference a line."""
    lines = islice(read_lines(path), count_lines(path))
    records = [
        Record(str(i), "", Summary(text), place=place) for i, (place, text) in enumerate(lines)
    ]
    if not records or holds_json(path):
        raise InputError(f"{path} does not hold one reference a line. Give records as --data.")
    if blank := next((record for record in records if not record.reference().text.strip()), None):
        raise InputError(f"{blank.place}: this reference is empty. Fill it in, or drop the pair.")
    return records


def system_paths(arguments: Sequence[str]) -> dict[str, Path]:
    """From FILE or NAME=FILE. A file is named by its stem, or by its path if stems repeat."""
    stems, paths = [Path(argument).stem for argument in arguments], {}
    for argument, stem in zip(arguments, stems, strict=True):
        name, path = stem if stems.count(stem) == 1 else argument, argument
        if "=" in argument and not Path(argument).exists():
            name, path = argument.rsplit("=", 1)
        if name in paths:
            raise InputError(f"two systems are named {name}. Tell them apart with NAME=FILE.")
        paths[name] = Path(path)
    return paths


def read_systems(paths: Mapping[str, Path], records: Sequence[Record]) -> dict[str, list[str]]:
    return {name: read_outputs(path, records) for name, path in paths.items()}


def _joined_by_id(path: Path, records: Sequence[Record]) -> list[str]:
    wanted = {record.key for record in records}
    summaries: dict[str, str] = {}
    for place, row in read_objects(path):
        fields = {name.strip().lower(): value for name, value in row.items()}
        if "rank" in fields and "summary" not in fields:  # a line of a confidence dump
            if fields["rank"]:
                continue
            fields["summary"] = fields.get("text")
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
