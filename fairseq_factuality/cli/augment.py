"""`augment`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from ..augment import STRATEGIES, build_strategy
from ..augment.base import StrategyOptions, augment
from ..corpus.reader import check_records, read_records, write_records
from ..files import refuse_overwriting
from ..streams import with_progress
from .common import (
    Commands,
    add_entity_options,
    add_output,
    command,
    entity_finder,
    names_from,
    report,
)


def add_augment(commands: Commands) -> None:
    parser = command(commands, "augment", "add positive or negative summaries", _augment)
    parser.add_argument("records", type=Path, help="JSONL records")
    parser.add_argument(
        "--strategy",
        type=names_from(STRATEGIES),
        required=True,
        help=f"one or more of {', '.join(STRATEGIES)}, separated by commas",
    )
    add_output(parser, "the records")
    parser.add_argument(
        "--seed", type=int, default=StrategyOptions.seed, help="(default: %(default)s)"
    )
    add_entity_options(parser)


def _augment(args: Namespace) -> None:
    options = StrategyOptions(args.seed, entity_finder(args))
    refuse_overwriting(args.output, [args.records, *(p for _, p in options.entities.term_files)])
    check_records(args.records)
    strategies = [build_strategy(name, options) for name in args.strategy]
    counts: Counter[str] = Counter()
    records = with_progress(augment(read_records(args.records), strategies, counts), "augment")
    report(f"wrote {write_records(records, args.output):,} records to {args.output}", counts)
