"""`fit-metric`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from ..corpus.reader import read_records
from ..files import refuse_overwriting
from ..metrics import metric_name
from .common import Commands, add_output, at_least, command, report
from .metrics import add_metric_options, metric_options

# The encoders that the authors started from.
_BASES = {"factcc": "google-bert/bert-base-uncased", "dae": "google/electra-base-discriminator"}


def add_fit_metric(commands: Commands) -> None:
    summary = "fit a metric's model to fcsample data or annotated spans"
    parser = command(commands, "fit-metric", summary, _fit_metric)
    parser.add_argument("metric", type=metric_name, choices=[*_BASES, "summac_conv"])
    parser.add_argument("records", type=Path, help="records")
    add_output(parser, "the folder, or for summac_conv the file,")
    parser.add_argument("--epochs", type=at_least(1), default=3, help="(default: %(default)s)")
    parser.add_argument("--lr", type=float, default=2e-5, help="(default: %(default)s)")
    parser.add_argument("--batch-size", type=at_least(1), default=8, help="(default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="(default: %(default)s)")
    add_metric_options(parser)


def _fit_metric(args: Namespace) -> None:
    from ..fitting.aggregator import fit_summac_conv
    from ..fitting.classifiers import Schedule, fit_dae, fit_factcc
    from ..fitting.examples import labelled_examples

    options, counts = metric_options(args), Counter[str]()
    refuse_overwriting(args.output, [args.records, *map(Path, options.models.values())])
    examples = labelled_examples(read_records(args.records), args.seed, counts)
    schedule, key = Schedule(args.epochs, args.lr, args.batch_size, args.seed), args.metric
    base = next(iter(options.models.values()), _BASES.get(args.metric, ""))
    if args.metric == "factcc":
        fit_factcc(examples, base, schedule, options, args.output)
    elif args.metric == "dae":
        fit_dae(examples, base, schedule, options, args.output, counts)
    else:
        fit_summac_conv(examples, options, args.output)
        key = "summac_conv.weights"
    report(f"wrote {args.output}. Score with --metric-model {key}={args.output}", counts)
