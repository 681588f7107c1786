"""The `fairseq-factuality` program."""

import logging
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError
from ..exiting import skip_last_collection
from . import (
    augment,
    data,
    doctor,
    fit_metric,
    improve,
    meta_eval,
    models,
    recipes,
    runs,
    samples,
    score,
    studies,
    subsets,
    summarize,
)

_COMMANDS = (
    improve.add_improve,
    models.add_import_model,
    data.add_import_data,
    subsets.add_select,
    augment.add_augment,
    samples.add_filter,
    subsets.add_filter_curves,
    subsets.add_corrector_data,
    samples.add_stats,
    samples.add_tune_threshold,
    runs.add_merge,
    data.add_binarize,
    data.add_store_likelihoods,
    summarize.add_summarize,
    score.add_score,
    score.add_compare,
    meta_eval.add_meta_eval,
    fit_metric.add_fit_metric,
    studies.add_export_study,
    studies.add_read_study,
    models.add_export_model,
    recipes.add_step,
    recipes.add_choose,
    recipes.add_tabulate,
    doctor.add_doctor,
)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="fairseq-factuality",
        description="Every step around fairseq-train, from raw text to scores.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add_command in _COMMANDS:
        add_command(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    logging.basicConfig(level=logging.WARNING)  # or importing fairseq sends all logs to stdout
    skip_last_collection()
    try:
        return args.run(args) or 0
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
    except BrokenPipeError:  # such as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free space."
        print(f"error: {place}{error.strerror or error}. {remedy}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
