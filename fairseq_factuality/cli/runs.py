"""Commands that work through records resumably, in shards if asked to. And `merge`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..corpus.journal import Journal, identity_of
from ..corpus.lines import write_objects
from ..corpus.reader import check_records, read_records
from ..corpus.record import Record
from ..corpus.shards import Shard, merge, shards_beside, with_samples
from ..files import refuse_overwriting
from .common import Commands, add_output, at_least, command, report

# They change how the work is done, and not its result.
_NOT_IDENTITY = ("run", "output", "max_tokens", "chunk_size", "top", "min", "cache_dir", "no_cache")


def add_chunk_size(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--chunk-size",
        type=at_least(1),
        default=256,
        help="records that are sorted into batches and saved together (default: %(default)s)",
    )


def add_shard_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("shards (default: from torchrun or a SLURM array)")
    group.add_argument("--num-shards", type=at_least(1), help="each writes a file; then `merge`")
    group.add_argument("--shard-id", type=at_least(0), help="counted from 0")


def shard_of(args: Namespace) -> Shard:
    return Shard.find(args.shard_id, args.num_shards)


@contextmanager
def finished_work(
    args: Namespace, shard: Shard, work: Callable[[list[Record]], list[Any]]
) -> Iterator[tuple[Journal, Path]]:
    """The items that `work` gives for `args.records`, and the file to make of them."""
    output = shard.path(args.output)
    settings = {name: value for name, value in vars(args).items() if name not in _NOT_IDENTITY}
    for name in ("terms", "metric_model"):  # KEY=FILE
        settings[name] = [text.split("=", 1) for text in settings.get(name, ())]
    named = [settings.get(name) for name in ("records", "model", "infill_model", "dump", "correct")]
    named += [pair[-1] for pair in (*settings["terms"], *settings["metric_model"])]
    refuse_overwriting(output, map(Path, filter(None, named)))
    check_records(args.records)
    identity = {name: identity_of(value) for name, value in settings.items()}
    with Journal(output, [shard, identity]) as journal:
        journal.complete(shard.take(read_records(args.records)), work, args.chunk_size)
        yield journal, output


def add_merge(commands: Commands) -> None:
    parser = command(commands, "merge", "join the shards of a run, or samples, by id", _merge)
    parser.add_argument(
        "files", type=Path, nargs="*", help="(default: the shards beside the output)"
    )
    parser.add_argument("--data", type=Path, required=True, help="the records that they came from")
    parser.add_argument("--num-shards", type=at_least(2), help="of the run to take, among several")
    parser.add_argument(
        "--samples", action="store_true", help="the files are whole: add their samples to the data"
    )
    add_output(parser, "the JSONL file")


def _merge(args: Namespace) -> None:
    files = args.files or ([] if args.samples else shards_beside(args.output, args.num_shards))
    refuse_overwriting(args.output, [args.data, *files])
    joined = (with_samples if args.samples else merge)(files, read_records(args.data))
    written = write_objects(joined, args.output)
    report(f"wrote {written:,} lines from {len(files)} files to {args.output}")
