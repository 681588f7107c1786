"""`score`."""

import json
from argparse import Namespace
from pathlib import Path

from ..corpus.outputs import read_outputs
from ..corpus.reader import read_records
from ..metrics import METRICS, build_metric
from ..metrics.base import MetricOptions
from ..reports.scores import score
from .common import Commands, add_entity_options, add_json, command, entity_finder, names_from


def add_score(commands: Commands) -> None:
    parser = command(commands, "score", "score a system's summaries", _score)
    parser.add_argument("outputs", type=Path, help="JSONL summaries, or text with one a line")
    parser.add_argument("--data", type=Path, required=True, help="the records that they summarize")
    parser.add_argument(
        "--metrics",
        type=names_from(METRICS),
        default="rouge,entity",
        help=f"from {', '.join(METRICS)}, separated by commas (default: %(default)s)",
    )
    add_json(parser)
    add_entity_options(parser)


def _score(args: Namespace) -> None:
    records = list(read_records(args.data))
    options = MetricOptions(entity_finder(args))
    metrics = [build_metric(name, options) for name in args.metrics]
    scores = score(read_outputs(args.outputs, records), records, metrics)
    print(json.dumps(scores.to_json()) if args.json else scores.table())
