"""`import-data` and `binarize`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from ..errors import InputError
from ..files import refuse_overwriting
from .common import MODEL_HELP, Commands, add_output, command, report

_NAMED_FIELDS = ("source", "target", "id")
_SPLITS = ("train", "valid", "test")


def add_import_data(commands: Commands) -> None:
    parser = command(commands, "import-data", "turn your own files into records", _import_data)
    parser.add_argument("source", type=Path, help="JSONL, or a text file with one article a line")
    parser.add_argument("target", type=Path, nargs="?", help="the summaries, line for line")
    add_output(parser, "the records")
    for field in _NAMED_FIELDS:
        parser.add_argument(f"--{field}-key", metavar="KEY", help=f"the JSON key of the {field}")
    parser.add_argument(
        "--skip-empty", action="store_true", help="leave out and count records with an empty text"
    )


def _import_data(args: Namespace) -> None:
    from ..corpus.importers import import_records
    from ..corpus.reader import write_records

    refuse_overwriting(args.output, filter(None, [args.source, args.target]))
    names = {field: key for field in _NAMED_FIELDS if (key := getattr(args, f"{field}_key"))}
    counts: Counter[str] = Counter()
    records = import_records(
        args.source, args.target, names=names, skip_empty=args.skip_empty, counts=counts
    )
    report(f"wrote {write_records(records, args.output):,} records to {args.output}", counts)


def add_binarize(commands: Commands) -> None:
    parser = command(commands, "binarize", "tokenize records for fairseq-train", _binarize)
    for split in _SPLITS:
        parser.add_argument(f"--{split}", type=Path, metavar="RECORDS", help=f"the {split} split")
    parser.add_argument("--model", required=True, help=f"whose tokenizer to use: {MODEL_HELP}")
    add_output(parser, "the folder")


def _binarize(args: Namespace) -> None:
    from ..corpus.reader import read_records
    from ..data.binarize import binarize
    from ..models.loading import load_profile

    paths = {split: path for split in _SPLITS if (path := getattr(args, split))}
    if not paths:
        raise InputError("there is nothing to binarize. Give --train, --valid or --test.")
    for path in paths.values():
        path.stat()  # a mistyped --test should not wait for the whole of --train
    refuse_overwriting(args.output, [*paths.values(), Path(args.model)])
    splits = {split: read_records(path) for split, path in paths.items()}
    for split, counts in binarize(splits, load_profile(args.model), args.output).items():
        report(f"wrote the {split} split to {args.output}", counts)
