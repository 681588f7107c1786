"""`select`, `filter-curves` and `corrector-data`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..augment import subsets
from ..corpus.outputs import system_paths
from ..corpus.reader import read_records, write_records
from ..corpus.record import Record
from ..errors import InputError
from ..files import refuse_overwriting
from ..generation.correction import corrector_example
from ..metrics import build_metric
from ..reports.tables import as_markdown, cell
from .common import (
    Commands,
    add_entity_options,
    add_output,
    at_least,
    command,
    entity_finder,
    probability,
    report,
)


def add_select(commands: Commands) -> None:
    parser = command(commands, "select", "take a subset of records", _select)
    parser.add_argument("records", type=Path, help="records")
    add_output(parser, "the records")
    parser.add_argument("--exclude", type=Path, help="leave out these articles, found by text")
    parser.add_argument(
        "--references-from", type=Path, help="take missing references from these, found by text"
    )
    parser.add_argument("--clean", action="store_true", help="keep references with no error span")
    parser.add_argument("--sample", type=at_least(1), help="then keep at most this many, at random")
    parser.add_argument("--seed", type=int, default=1, help="(default: %(default)s)")


def _select(args: Namespace) -> None:
    refuse_overwriting(
        args.output, filter(None, [args.records, args.exclude, args.references_from])
    )
    counts: Counter[str] = Counter()
    records: Iterable[Record] = read_records(args.records)
    if args.exclude:
        records = subsets.without_articles(records, read_records(args.exclude), counts)
    if args.references_from:
        records = subsets.with_references([*records], read_records(args.references_from), counts)
    if args.clean:
        records = subsets.with_clean_references(records, counts)
    if args.sample:
        records = subsets.sampled(records, args.sample, args.seed, counts)
    kept = iter(records)
    if (first := next(kept, None)) is None:
        raise InputError(f"no record of {args.records} is left ({dict(+counts)}). Ask for less.")
    written = write_records(chain([first], kept), args.output)
    report(f"wrote {written:,} records to {args.output}", counts)


def add_filter_curves(commands: Commands) -> None:
    summary = "describe what each metric's filter would keep"
    parser = command(commands, "filter-curves", summary, _filter_curves)
    parser.add_argument(
        "scored", nargs="+", metavar="METRIC=RECORDS", help="from `augment --strategy score`"
    )
    parser.add_argument("--top", type=at_least(1), nargs="+", required=True, help="numbers to keep")
    parser.add_argument("--plot", type=Path, help="also draw the curves")
    add_entity_options(parser)


def _filter_curves(args: Namespace) -> None:
    from ..reports.filter_curves import FEATURES, filter_curves
    from ..reports.plots import plot_curves

    paths = system_paths(args.scored).items()
    scored = {build_metric(name).columns[0]: path for name, path in paths}
    if args.plot:
        refuse_overwriting(args.plot, scored.values())
    curves = filter_curves(scored, sorted(args.top), entity_finder(args))
    rows = [
        [name, f"{size:,}", *(cell(curves[feature][name][size]) for feature in FEATURES)]
        for name, points in curves[FEATURES[0]].items()
        for size in points
    ]
    print(as_markdown([["score", "kept", *FEATURES], *rows]), end="")
    if args.plot:
        plot_curves(curves, "records kept", args.plot)


def add_corrector_data(commands: Commands) -> None:
    summary = "turn negatives into records that train a corrector"
    parser = command(commands, "corrector-data", summary, _corrector_data)
    parser.add_argument("records", type=Path, help="records with negatives")
    add_output(parser, "the records")
    parser.add_argument(
        "--clean-share",
        type=probability,
        default=0.5,
        help="chance that a draft is the reference itself (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=1, help="(default: %(default)s)")


def _corrector_data(args: Namespace) -> None:
    refuse_overwriting(args.output, [args.records])
    counts: Counter[str] = Counter()

    def examples() -> Iterator[Record]:
        for record in read_records(args.records):
            example, errs = corrector_example(record, args.clean_share, args.seed)
            counts["drafts with an error"] += errs
            yield example
        if not +counts:
            raise InputError(
                f"no draft has an error. Add negatives to {args.records} with `augment --strategy "
                "corruption`, or lower --clean-share."
            )

    report(f"wrote {write_records(examples(), args.output):,} records to {args.output}", counts)
