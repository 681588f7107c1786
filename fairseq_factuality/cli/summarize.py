"""`summarize`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

from ..corpus.lines import write_objects
from ..corpus.reader import check_records, read_records
from ..files import refuse_overwriting
from ..streams import with_progress
from .common import (
    MODEL_HELP,
    Commands,
    add_device_options,
    add_output,
    at_least,
    command,
    device_choice,
    report,
)


def add_summarize(commands: Commands) -> None:
    parser = command(commands, "summarize", "write a summary of each article", _summarize)
    parser.add_argument("records", type=Path, help="JSONL records")
    parser.add_argument("--model", required=True, help=MODEL_HELP)
    add_output(parser, "the JSONL summaries")
    _add_decoding_options(parser)
    parser.add_argument(
        "--max-tokens",
        type=at_least(1),
        default=12_000,
        help="article tokens in a batch (default: %(default)s)",
    )
    add_device_options(parser)


def _add_decoding_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("beam search (as in fairseq; default: the checkpoint's)")
    group.add_argument("--beam", type=at_least(1), help="number of beams")
    group.add_argument("--min-len", type=at_least(0), help="fewest tokens")
    group.add_argument("--max-len-b", type=at_least(1), help="most tokens")
    group.add_argument("--lenpen", type=float, help="above 1 favours longer summaries")
    group.add_argument("--no-repeat-ngram-size", type=at_least(0), help="0 allows repeats")


def _summarize(args: Namespace) -> None:
    from ..generation.summarize import summarize
    from ..models.loading import load_model

    refuse_overwriting(args.output, [args.records, Path(args.model)])
    check_records(args.records)
    model = load_model(args.model, *device_choice(args))
    saved = model.profile.decoding
    given = {f.name: value for f in fields(saved) if (value := getattr(args, f.name)) is not None}
    counts: Counter[str] = Counter()
    summaries = summarize(
        read_records(args.records),
        model,
        replace(saved, **given),
        max_tokens=args.max_tokens,
        counts=counts,
    )
    outputs = ({"id": record.id, "summary": summary} for record, summary in summaries)
    written = write_objects(with_progress(outputs, "summarize"), args.output)
    report(f"wrote {written:,} summaries to {args.output}", counts)
