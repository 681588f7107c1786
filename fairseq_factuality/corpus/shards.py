"""Splitting records among processes, and putting their outputs together again."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError
from .lines import ObjectIndex
from .record import SUMMARY_LISTS, Record

T = TypeVar("T")


class Shard(NamedTuple):
    id: int = 0
    of: int = 1

    @classmethod
    def find(cls, id_: int | None, count: int | None) -> "Shard":
        """What the flags leave open comes from torchrun, or else from a SLURM array."""
        found_id, found_count = _from_environment(count)
        shard = cls(found_id if id_ is None else id_, count or found_count)
        if count == 1 and id_ is None:
            return cls()
        if not 0 <= shard.id < shard.of:
            raise InputError(
                f"there is no shard {shard.id} among {shard.of}. Give --num-shards, and a "
                "--shard-id counted from 0."
            )
        return shard

    def take(self, items: Iterable[T]) -> Iterator[T]:
        return islice(items, self.id, None, self.of)

    def path(self, output: Path) -> Path:
        """Every shard may be given the same output: each writes a file of its own beside it."""
        return (
            output.with_stem(f"{output.stem}.shard{self.id}of{self.of}") if self.of > 1 else output
        )


def _from_environment(count: int | None) -> tuple[int, int]:
    def number(name: str, default: int) -> int:
        return int(os.environ.get(name, default))

    if {"RANK", "WORLD_SIZE"} <= os.environ.keys():
        return number("RANK", 0), number("WORLD_SIZE", 1)
    if "SLURM_ARRAY_TASK_ID" not in os.environ:
        if count and count > 1:
            return -1, count  # taking shard 0 for granted would have every process do it
        return 0, 1
    task = number("SLURM_ARRAY_TASK_ID", 0)
    if count:  # the array may be a rerun of just the shards that failed
        return task % count, count
    offset = task - number("SLURM_ARRAY_TASK_MIN", 0)
    return offset // number("SLURM_ARRAY_TASK_STEP", 1), number("SLURM_ARRAY_TASK_COUNT", 1)


def shards_beside(output: Path, count: int | None = None) -> list[Path]:
    name = re.compile(rf"{re.escape(output.stem)}\.shard\d+of(\d+){re.escape(output.suffix)}")
    counts = {int(m[1]) for path in output.parent.iterdir() if (m := name.fullmatch(path.name))}
    counts = {count} if count else counts
    if len(counts) != 1:
        found = f"shards of runs in {sorted(counts)} parts" if counts else "no shards"
        raise InputError(f"there are {found} beside {output}. Name the files to merge.")
    (count,) = counts
    paths = [Shard(id_, count).path(output) for id_ in range(count)]
    if missing := [id_ for id_, path in enumerate(paths) if not path.is_file()]:
        raise InputError(f"{paths[missing[0]]} is missing. Run shards {missing} to their end.")
    return paths


def merge(paths: Sequence[Path], records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """The shards' lines in the order of `records`, each of which must be in exactly one."""
    holders = defaultdict(list)
    for index in map(ObjectIndex, paths):
        for key in index.offsets:
            holders[key].append(index)
    for record in records:
        found = holders.pop(record.key, [])
        if len(found) != 1:
            where = " and ".join(f"in {index.path}" for index in found) or "in no shard"
            raise InputError(
                f'{record.place}: id "{record.id}" is {where}. Merge each shard of one run once.'
            )
        yield from (value for _, value in found[0].objects(record.key))
    for key, (index, *_) in holders.items():
        raise InputError(f'{index.path}: id "{key}" is not in the data. Pass the matching --data.')


def with_samples(paths: Sequence[Path], records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """Each record, with the samples that any of these augmented copies of the data adds to it."""
    indexes = [*map(ObjectIndex, paths)]
    for record in records:
        for index in indexes:
            copies = [Record.from_json(value, 0) for _, value in index.objects(record.key)]
            if [copy.source for copy in copies] != [record.source]:
                raise InputError(
                    f"{record.place}: {index.path} does not have this article once as id "
                    f'"{record.id}". Give files that `augment` made from this data.'
                )
            for role in SUMMARY_LISTS:
                own = getattr(record, role)
                own += [summary for summary in getattr(copies[0], role) if summary not in own]
        yield record.to_json()
