"""Arguments of every command that runs a metric."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from ..metrics import METRICS, metric_name, parse_models
from ..metrics.base import Metric, MetricOptions
from ..metrics.engines.cache import default_folder
from .common import (
    add_device_options,
    add_entity_options,
    device_of,
    entity_finder,
    names_from,
    report,
)


def add_metrics(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--metrics",
        type=names_from(METRICS),
        default=default,
        help=f"from {', '.join(METRICS)}, separated by commas (default: %(default)s)",
    )


def add_metric(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--metric",
        type=metric_name,
        choices=METRICS,
        default="nli",
        metavar="METRIC",
        help=f"{purpose}: any of `score`'s (default: %(default)s)",
    )


def add_metric_options(parser: ArgumentParser, *, also_as_model: bool = True) -> None:
    group = parser.add_argument_group("metrics' models")
    group.add_argument(
        *["--metric-model", "--model"][: 1 + also_as_model],
        action="append",
        default=[],
        metavar="[KEY=]MODEL",
        help="a hub name or folder in place of a default. KEY is METRIC, ROLE or METRIC.ROLE",
    )
    group.add_argument("--cache-dir", type=Path, help="(default: ~/.cache/fairseq-factuality)")
    group.add_argument("--no-cache", action="store_true", help="keep no model output on disk")
    add_entity_options(parser)
    add_device_options(parser)


def metric_options(args: Namespace) -> MetricOptions:
    cache = None if args.no_cache else args.cache_dir or default_folder()
    return MetricOptions(
        entity_finder(args), device_of(args), parse_models(args.metric_model), cache
    )


def report_counts(metrics: Iterable[Metric]) -> None:
    for metric in metrics:
        if +metric.counts:
            report(f"{metric.name}:", metric.counts)
