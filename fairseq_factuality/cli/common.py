"""Arguments and messages that several commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ..text.entities import DEFAULT_PIPELINE, EntityFinder, parse_term_file

Commands = Any  # argparse keeps the type of `add_subparsers` private
MODEL_HELP = "a hub name, a Transformers folder, an imported or fairseq folder, or a checkpoint"


def command(
    commands: Commands, name: str, summary: str, run: Callable[[Namespace], int | None]
) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
    parser.set_defaults(run=run)
    return parser


def add_output(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, help=f"{what} to write")


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(value: str) -> list[str]:
        names = list(dict.fromkeys(name.strip().lower() for name in value.split(",")))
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
    group = parser.add_argument_group("device (default: a GPU if there is one, in fp32)")
    group.add_argument("--cpu", action="store_true", help="use the CPU even if there is a GPU")
    precision = group.add_mutually_exclusive_group()
    precision.add_argument("--fp16", action="store_true", help="run in fp16, on a GPU")
    precision.add_argument("--bf16", action="store_true", help="run in bf16, on a CPU or GPU")


def device_choice(args: Namespace) -> tuple[str | None, str]:
    """The device, if the user chose one, and the precision."""
    return "cpu" if args.cpu else None, "fp16" if args.fp16 else "bf16" if args.bf16 else "fp32"


def report(headline: str, counts: Mapping[str, int] | None = None) -> None:
    """Say what was done, and what was dropped or cut, on standard error."""
    lines = [f"  {count:>9,}  {what}" for what, count in (counts or {}).items() if count]
    print(headline, *lines, sep="\n", file=sys.stderr)
