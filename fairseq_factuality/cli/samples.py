"""`filter`, `stats` and `tune-threshold`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..augment.options import StrategyOptions
from ..augment.score import store_scores
from ..augment.selection import best_places, stored_score
from ..corpus.lines import write_objects
from ..corpus.reader import read_records
from ..corpus.record import Record
from ..corpus.shards import Shard
from ..errors import InputError
from ..files import refuse_overwriting
from ..metrics import build_metrics
from ..streams import with_progress
from .common import (
    MODEL_HELP,
    Commands,
    add_device_options,
    add_entity_options,
    add_json,
    add_output,
    at_least,
    command,
    device_of,
    entity_finder,
    report,
)
from .metrics import add_metric, add_metric_options, metric_options, report_counts
from .runs import add_chunk_size, finished_work


def add_filter(commands: Commands) -> None:
    parser = command(
        commands, "filter", "keep the records with the most factual references", _filter
    )
    parser.add_argument("records", type=Path, help="records")
    add_metric(parser, "what to rank by")
    parser.add_argument("--top", type=at_least(1), help="keep this many")
    parser.add_argument("--min", type=float, help="keep those that score at least this, of 100")
    parser.add_argument(
        "--stored", action="store_true", help="use the scores of `augment --strategy score`"
    )
    add_output(parser, "the records")
    add_chunk_size(parser)
    add_metric_options(parser)


def _filter(args: Namespace) -> None:
    if args.top is None and args.min is None:
        raise InputError("nothing says what to keep. Give --top or --min.")
    (metric,) = build_metrics([args.metric], metric_options(args))

    def work(records: list[Record]) -> list[Any]:
        if not args.stored:
            store_scores([(record, record.reference()) for record in records], metric)
        return [(stored_score(record, metric.columns[0]), record.to_json()) for record in records]

    with finished_work(args, Shard(), work) as (items, output):
        scores = [score for score, _ in items]
        kept = best_places(scores, args.top, args.min)
        if not kept:
            raise InputError(f"the best score is {max(scores)}, so nothing is left. Lower --min.")
        write_objects((record for i, (_, record) in enumerate(items) if i in kept), output)
    lowest = min(scores[place] for place in kept)
    left_out = {
        "left out": len(scores) - len(kept),
        "of which tied with the last one kept": sum(s >= lowest for s in scores) - len(kept),
    }
    report(f"wrote {len(kept):,} records, scoring {lowest} or more, to {output}", left_out)
    report_counts([metric])


def add_stats(commands: Commands) -> None:
    parser = command(commands, "stats", "describe a file of records", _stats)
    parser.add_argument("records", type=Path, help="records")
    add_json(parser)
    add_entity_options(parser)


def _stats(args: Namespace) -> None:
    from ..reports.stats import as_text, describe

    found = describe(with_progress(read_records(args.records), "stats"), entity_finder(args))
    print(json.dumps(found) if args.json else as_text(found))


def add_tune_threshold(commands: Commands) -> None:
    summary = "find syslowcon's threshold from annotated summaries"
    parser = command(commands, "tune-threshold", summary, _tune_threshold)
    parser.add_argument("records", type=Path, help='records with "annotated" summaries')
    parser.add_argument("--model", required=True, help=f"the summarizer: {MODEL_HELP}")
    parser.add_argument("--plot", type=Path, help="a picture of probabilities by kind of error")
    add_json(parser)
    add_entity_options(parser)
    add_device_options(parser)


def _tune_threshold(args: Namespace) -> None:
    from ..models.loading import load_model
    from ..reports.confidence import measure, plot

    if args.plot:
        refuse_overwriting(args.plot, [args.records, Path(args.model)])
    records = with_progress(read_records(args.records), "tune-threshold")
    found = measure(records, load_model(args.model, device_of(args)), entity_finder(args).spacy)
    report(f"{len(found.lowest):,} summaries, {sum(found.has_error):,} with an error", found.counts)
    rows = {"best": found.best(), "default": found.at(StrategyOptions.threshold)}
    rounded = {k: {n: round(v, 2) for n, v in row._asdict().items()} for k, row in rows.items()}
    lines = (
        f"{k:<9}" + "  ".join(f"{n} {v:.2f}" for n, v in row.items()) for k, row in rounded.items()
    )
    print(json.dumps(rounded) if args.json else "\n".join(lines))
    if args.plot:
        plot(found, args.plot)
