"""`summarize`."""

from argparse import Namespace
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..corpus.lines import write_objects
from ..corpus.record import Record
from ..models.loading import load_model
from .common import (
    MODEL_HELP,
    Commands,
    add_decoding_options,
    add_device_options,
    add_output,
    command,
    decoding_changes,
    device_of,
    report,
)
from .runs import add_chunk_size, add_shard_options, finished_work, shard_of


def add_summarize(commands: Commands) -> None:
    parser = command(commands, "summarize", "write a summary of each article", _summarize)
    parser.add_argument("records", type=Path, help="records")
    parser.add_argument("--model", required=True, help=MODEL_HELP)
    add_output(parser, "the JSONL summaries")
    add_chunk_size(parser, 256)
    add_decoding_options(parser)
    add_device_options(parser)
    add_shard_options(parser)


def _summarize(args: Namespace) -> None:
    model = cache(lambda: load_model(args.model, device_of(args)))

    def work(records: list[Record]) -> list[Any]:
        from ..generation.articles import Articles
        from ..generation.summarize import search

        articles = Articles([record.source for record in records], model())
        decoding = replace(model().profile.decoding, **decoding_changes(args))
        found = zip(
            records, search(articles, decoding, args.max_tokens), articles.is_cut, strict=True
        )
        return [({"id": r.id, "summary": best.text}, is_cut) for r, (best, *_), is_cut in found]

    with finished_work(args, shard_of(args), work) as (items, output):
        written = write_objects((line for line, _ in items), output)
        counts = {"articles cut to fit the model": sum(is_cut for _, is_cut in items)}
    report(f"wrote {written:,} summaries to {output}", counts)
