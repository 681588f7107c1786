"""`import-data`, `binarize` and `store-likelihoods`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from ..corpus.record import ROLES
from ..errors import InputError
from ..files import refuse_overwriting
from .common import (
    MODEL_HELP,
    Commands,
    add_device_options,
    add_entity_options,
    add_output,
    at_least,
    command,
    device_of,
    entity_finder,
    names_from,
    report,
)

_NAMED_FIELDS = ("source", "target", "id")
_ANNOTATION_DETAILS = {"corpus": "xsum", "system": "bart", "cut": "val"}
_SPLITS = ("train", "valid", "test")


def add_import_data(commands: Commands) -> None:
    parser = command(commands, "import-data", "turn your own files into records", _import_data)
    parser.add_argument(
        "files",
        type=Path,
        nargs="+",
        help="JSONL, JSON, CSV, TSV, Parquet, a saved data set or hf:NAME[:CONFIG]:SPLIT; or "
        "articles and then summaries, one a line; or published annotation sets",
    )
    add_output(parser, "the records")
    for field in _NAMED_FIELDS:
        parser.add_argument(
            f"--{field}-key", metavar="KEY", help=f"the key or column of the {field}"
        )
    parser.add_argument(
        "--skip-empty", action="store_true", help="leave out and count records with an empty text"
    )
    parser.add_argument(
        "--cliff-samples",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="the CLIFF authors' samples (default: NAME_synthetic, for files in NAME_raw)",
    )
    for detail, example in _ANNOTATION_DETAILS.items():
        parser.add_argument(f"--{detail}", help=f"only annotations of this {detail}, as {example}")


def _import_data(args: Namespace) -> None:
    from ..corpus.importers import ImportOptions, import_records
    from ..corpus.reader import write_records

    refuse_overwriting(args.output, args.files)
    options = ImportOptions(
        {field: key for field in _NAMED_FIELDS if (key := getattr(args, f"{field}_key"))},
        {detail: value for detail in _ANNOTATION_DETAILS if (value := getattr(args, detail))},
        args.cliff_samples,
        args.skip_empty,
    )
    counts: Counter[str] = Counter()
    written = write_records(import_records(args.files, options, counts), args.output)
    report(f"wrote {written:,} records to {args.output}", counts)


def add_binarize(commands: Commands) -> None:
    parser = command(commands, "binarize", "tokenize records for fairseq-train", _binarize)
    for split in _SPLITS:
        parser.add_argument(f"--{split}", type=Path, metavar="RECORDS", help=f"the {split} split")
    parser.add_argument("--model", required=True, help=f"whose tokenizer to use: {MODEL_HELP}")
    add_output(parser, "the folder")
    parser.add_argument(
        "--mark-entities",
        action="store_true",
        help="find the entities in summaries, for --contrastive-pooling entity",
    )
    add_entity_options(parser)


def _binarize(args: Namespace) -> None:
    from ..corpus.reader import read_records
    from ..data.binarize import binarize
    from ..models.loading import load_profile

    paths = {split: path for split in _SPLITS if (path := getattr(args, split))}
    if not paths:
        raise InputError("there is nothing to binarize. Give --train, --valid or --test.")
    for path in paths.values():  # a mistyped --test should not wait for the whole of --train
        if not path.is_fifo():
            next(read_records(path))
    refuse_overwriting(args.output, [*paths.values(), Path(args.model)])
    splits = {split: read_records(path) for split, path in paths.items()}
    finder = entity_finder(args) if args.mark_entities else None
    for split, counts in binarize(splits, load_profile(args.model), args.output, finder).items():
        report(f"wrote the {split} split to {args.output}", counts)


def add_store_likelihoods(commands: Commands) -> None:
    summary = "store a model's token probabilities, for gold_factual and DPO"
    parser = command(commands, "store-likelihoods", summary, _store_likelihoods)
    parser.add_argument("data", type=Path, help="a binarized folder")
    parser.add_argument("--model", required=True, help=MODEL_HELP)
    parser.add_argument(
        "--splits", type=names_from(_SPLITS), help="separated by commas (default: all but test)"
    )
    parser.add_argument(
        "--summaries",
        type=names_from(ROLES),
        default=ROLES,
        help=f"from {', '.join(ROLES)}, separated by commas (default: all)",
    )
    for side in ("source", "target"):
        parser.add_argument(f"--max-{side}-positions", type=at_least(3), help="as in training")
    parser.add_argument("--likelihoods-dir", type=Path, help="(default: DATA/likelihoods)")
    add_device_options(parser)


def _store_likelihoods(args: Namespace) -> None:
    from functools import cache

    from ..data.datasets import Lengths
    from ..data.store import BinarizedFolder
    from ..generation.likelihoods import LikelihoodFile
    from ..models.loading import build_model, load_checkpoint

    folder, checkpoint = BinarizedFolder(args.data), load_checkpoint(args.model)
    folder.check_tokenizer(checkpoint.profile)
    lengths = Lengths.within(
        checkpoint.profile, args.max_source_positions, args.max_target_positions
    )
    model = cache(lambda: build_model(checkpoint, device_of(args)))
    for name in args.splits or [name for name in folder.manifest["splits"] if name != "test"]:
        split = folder.split(name)
        file = LikelihoodFile.of(split, checkpoint.fingerprint, lengths, args.likelihoods_dir)
        scored = file.complete(split.has_role(*map(ROLES.index, args.summaries)), model)
        report(f"added {scored:,} summaries to {file.path}")
