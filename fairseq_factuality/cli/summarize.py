"""`summarize`."""

from argparse import Namespace
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..augment.selection import best_beams
from ..corpus.lines import write_objects
from ..corpus.outputs import read_outputs
from ..corpus.reader import read_records
from ..corpus.record import Record
from ..generation.correction import corrector_input
from ..metrics import METRICS, build_metrics, metric_name
from ..models.loading import load_model
from .common import (
    MODEL_HELP,
    Commands,
    add_decoding_options,
    add_output,
    command,
    decoding_changes,
    device_of,
    report,
)
from .metrics import add_metric_options, metric_options, report_counts
from .runs import add_chunk_size, add_shard_options, finished_work, shard_of


def add_summarize(commands: Commands) -> None:
    parser = command(commands, "summarize", "write a summary of each article", _summarize)
    parser.add_argument("records", type=Path, help="records")
    parser.add_argument("--model", required=True, help=MODEL_HELP)
    add_output(parser, "the JSONL summaries")
    parser.add_argument(
        "--rerank",
        type=metric_name,
        choices=METRICS,
        metavar="METRIC",
        help="keep the final beam that this metric scores highest",
    )
    parser.add_argument(
        "--correct", type=Path, metavar="OUTPUTS", help="have a corrector rewrite these summaries"
    )
    add_chunk_size(parser)
    add_decoding_options(parser)
    add_metric_options(parser, also_as_model=False)
    add_shard_options(parser)


def _summarize(args: Namespace) -> None:
    model = cache(lambda: load_model(args.model, device_of(args)))
    judges = build_metrics(filter(None, [args.rerank]), metric_options(args))
    drafts = _drafts(args) if args.correct else {}

    def work(records: list[Record]) -> list[Any]:
        from ..generation.articles import Articles
        from ..generation.summarize import search

        texts = [corrector_input(drafts[r.key], r.source) if drafts else r.source for r in records]
        articles = Articles(texts, model(), args.max_source_positions)
        decoding = replace(model().profile.decoding, **decoding_changes(args))
        beams = [[beam.text for beam in own] for own in search(articles, decoding, args.max_tokens)]
        best = best_beams(beams, records, *judges) if judges else [own[0] for own in beams]
        found = zip(records, best, articles.is_cut, strict=True)
        return [({"id": record.id, "summary": text}, is_cut) for record, text, is_cut in found]

    with finished_work(args, shard_of(args), work) as (items, output):
        written = write_objects((line for line, _ in items), output)
        counts = {"articles cut to fit the model": sum(is_cut for _, is_cut in items)}
    report(f"wrote {written:,} summaries to {output}", counts)
    report_counts(judges)


def _drafts(args: Namespace) -> dict[str, str]:
    ids = [record.without_article() for record in read_records(args.records)]
    return dict(zip((record.key for record in ids), read_outputs(args.correct, ids), strict=True))
