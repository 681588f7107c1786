"""`meta-eval`."""

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path

from ..corpus.reader import read_records
from ..metrics import build_metrics
from .common import Commands, add_json, command, report
from .metrics import add_metric_options, add_metrics, metric_options, report_counts


def add_meta_eval(commands: Commands) -> None:
    parser = command(commands, "meta-eval", "compare metrics with human labels", _meta_eval)
    parser.add_argument("records", type=Path, help='records with "annotated" summaries')
    parser.add_argument(
        "--tune-on", type=Path, help='records for the threshold (default: the "val" cut of these)'
    )
    add_metrics(parser, "entity,nli")
    add_json(parser)
    add_metric_options(parser)


def _meta_eval(args: Namespace) -> None:
    from ..reports.meta_evaluation import judged_summaries, meta_evaluate, split_by_cut
    from ..reports.tables import as_markdown, cell, plain_json

    counts: Counter[str] = Counter()
    metrics = build_metrics(args.metrics, metric_options(args))
    testing = judged_summaries(read_records(args.records), counts)
    if args.tune_on:
        tuning = judged_summaries(read_records(args.tune_on), counts)
    else:
        tuning, testing = split_by_cut(testing)
    report(f"tuning on {len(tuning):,} summaries and reporting on {len(testing):,}", counts)
    rows = [row for metric in metrics for row in meta_evaluate(tuning, testing, metric)]
    report_counts(metrics)
    if args.json:
        print(json.dumps(plain_json(rows, 4)))
    else:
        names = [name for name in rows[0] if name != "signature"]
        print(as_markdown([names, *([cell(row[name]) for name in names] for row in rows)]))
        print(*dict.fromkeys(row["signature"] for row in rows), sep="\n")
