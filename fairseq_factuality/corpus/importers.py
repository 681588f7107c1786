"""Users' own files, as records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from ..errors import InputError
from . import cliff
from .annotations import annotation_rows, holds_annotations
from .formats import Rows, read_rows
from .lines import read_lines
from .reader import parse_records
from .record import Record


@dataclass(frozen=True)
class ImportOptions:
    names: Mapping[str, str] = field(default_factory=dict)  # the JSON key of a field
    only: Mapping[str, str] = field(default_factory=dict)  # a corpus, system or cut of annotations
    cliff_samples: Sequence[Path] = ()
    skip_empty: bool = False


def import_records(
    paths: Sequence[Path], options: ImportOptions, counts: Counter[str]
) -> Iterator[Record]:
    rows, skipped = _rows(paths, options, counts), counts if options.skip_empty else None
    for record in parse_records(rows, paths[0], names=options.names, skipped=skipped):
        counts["records with no reference summary"] += record.target is None
        yield record


def _rows(paths: Sequence[Path], options: ImportOptions, counts: Counter[str]) -> Rows:
    source, *others = paths
    if all(map(holds_annotations, paths)):
        return annotation_rows(paths, options.only, counts)
    if options.only:
        raise InputError("--corpus, --system and --cut are for annotation sets. Drop them.")
    keyed = [None if holds_annotations(p) else read_rows(p, options.names) for p in paths]
    if keyed[0] and not others and not options.cliff_samples:
        return keyed[0]
    if len(others) > 1 or any(keyed) or any(map(holds_annotations, paths)):
        raise InputError(
            "these files do not go together. Give one file of records, or articles and their "
            "summaries as two text files, or only annotation sets."
        )
    if options.names:
        raise InputError(f"{source} is read as plain text, which has no keys. Drop the key flags.")
    if not others and cliff.has_index_files(source):
        return _aligned_rows(paths, cliff.indexed_samples(source))
    folders = options.cliff_samples or cliff.synthetic_folders(source)
    samples = cliff.synthetic_samples(source, folders, count_lines(source), counts)
    if options.cliff_samples and not samples:
        raise InputError(f"{folders[0]} has no samples for {source.name}. Check --cliff-samples.")
    return _aligned_rows(paths, samples)


def _aligned_rows(paths: Sequence[Path], samples: cliff.Samples) -> Rows:
    counts = [count_lines(path) for path in paths]
    if counts[0] != counts[-1]:
        raise InputError(
            f"{paths[0]} has {counts[0]:,} lines of text but {paths[1]} has {counts[-1]:,}. Each "
            "article needs its summary on the same line; use JSONL for texts with line breaks."
        )
    if max(samples, default=-1) >= counts[0]:
        raise InputError(f"{paths[0]} has fewer lines than its index files. Copy them all again.")
    where = " and ".join(map(str, paths))
    columns = [(line.strip() for _, line in read_lines(path)) for path in paths]
    for index, texts in enumerate(zip_longest(*columns, fillvalue="")):
        if any(texts) or index in samples:  # a line that is blank in every file holds no record
            row = dict(zip(("source", "target"), texts, strict=False)) | samples.get(index, {})
            yield f"{where}, line {index + 1}", row


def count_lines(path: Path) -> int:
    """The number of the last line that is not blank."""
    lines = enumerate(read_lines(path), start=1)
    return max((number for number, (_, line) in lines if line.strip()), default=0)
