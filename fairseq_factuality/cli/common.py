"""Arguments and messages that several commands share."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ..models.devices import Device
from ..text.entities import EntityFinder, parse_term_file
from ..text.pipeline import DEFAULT_PIPELINE

Commands = Any  # argparse keeps the type of `add_subparsers` private
SEARCH_SETTINGS = ("beam", "min_len", "max_len_b", "lenpen", "no_repeat_ngram_size")
MODEL_HELP = "a hub name, a Transformers folder, an imported or fairseq folder, or a checkpoint"


def command(
    commands: Commands, name: str, summary: str, run: Callable[[Namespace], int | None]
) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
    parser.set_defaults(run=run)
    return parser


def add_output(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help=f"{what} to write")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")


def add_settings(parser: ArgumentParser, settings: Mapping[str, Any], defaults: type) -> Any:
    """A group with a flag for each setting, whose default is that attribute of `defaults`."""
    group = parser.add_argument_group("settings")
    for name, details in settings.items():
        default = getattr(defaults, name)
        help_ = details["help"] + ("" if default is None else f" (default: {default})")
        group.add_argument(
            f"--{name.replace('_', '-')}", default=default, **details | {"help": help_}
        )
    return group


def not_negative(value: str) -> float:
    if not 0 <= float(value) < math.inf:
        raise ArgumentTypeError(f"{value} is out of range; give a number of 0 or more")
    return float(value)


def probability(value: str) -> float:
    if not 0 <= float(value) <= 1:
        raise ArgumentTypeError(f"{value} is out of range; give a number from 0 to 1")
    return float(value)


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(value: str) -> list[str]:
        names = list(
            dict.fromkeys(name.strip().lower().replace("-", "_") for name in value.split(","))
        )
        if unknown := [name for name in names if name not in known]:
            raise ArgumentTypeError(f"{unknown[0]!r} is unknown; choose from {', '.join(known)}")
        return names

    return parse


def at_least(minimum: int) -> Callable[[str], int]:
    def whole_number(value: str) -> int:
        if int(value) < minimum:
            raise ArgumentTypeError(f"{value} is too small; give {minimum} or more")
        return int(value)

    return whole_number


def add_entity_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("finding entities")
    group.add_argument(
        "--spacy-model", default=DEFAULT_PIPELINE, help="pipeline or folder (default: %(default)s)"
    )
    group.add_argument(
        "--entity-types",
        type=lambda value: [name.strip() for name in value.split(",")],
        default=[],
        metavar="TYPES",
        help="further types of the pipeline to use, separated by commas",
    )
    group.add_argument(
        "--terms",
        action="append",
        default=[],
        metavar="TYPE=FILE",
        help="treat the terms in FILE, one a line, as entities of TYPE; may be repeated",
    )


def entity_finder(args: Namespace) -> EntityFinder:
    return EntityFinder(args.spacy_model, args.entity_types, [*map(parse_term_file, args.terms)])


def add_device_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "device (default: a GPU if there is one; fp32, and half precision for metrics)"
    )
    group.add_argument("--cpu", action="store_true", help="use the CPU even if there is a GPU")
    precision = group.add_mutually_exclusive_group()
    precision.add_argument("--fp32", action="store_true", help="run in fp32")
    precision.add_argument("--fp16", action="store_true", help="run in fp16, on a GPU")
    precision.add_argument("--bf16", action="store_true", help="run in bf16, on a CPU or GPU")


def device_of(args: Namespace) -> Device:
    return Device(args.cpu, next((p for p in ("fp32", "fp16", "bf16") if getattr(args, p)), None))


def add_decoding_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("beam search (as in fairseq; default: the checkpoint's)")
    group.add_argument("--beam", type=at_least(1), help="number of beams")
    group.add_argument("--min-len", type=at_least(0), help="fewest tokens")
    group.add_argument("--max-len-b", type=at_least(1), help="most tokens")
    group.add_argument("--lenpen", type=float, help="above 1 favours longer summaries")
    group.add_argument("--no-repeat-ngram-size", type=at_least(0), help="0 allows repeats")
    group.add_argument(
        "--max-source-positions", type=at_least(3), help="cut articles to this many tokens"
    )
    group.add_argument(
        "--max-tokens",
        type=at_least(1),
        help="article tokens in a batch (default: 12,000, and on a GPU that for each 16 GB)",
    )


def decoding_changes(args: Namespace) -> dict[str, Any]:
    return {name: value for name in SEARCH_SETTINGS if (value := getattr(args, name)) is not None}


def report(headline: str, counts: Mapping[str, int] | None = None) -> None:
    """Say what was done, and what was dropped or cut, on standard error."""
    lines = [f"  {count:>9,}  {what}" for what, count in (counts or {}).items() if count]
    print(headline, *lines, sep="\n", file=sys.stderr)
