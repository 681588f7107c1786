"""`import-model` and `export-model`."""

import shlex
from argparse import BooleanOptionalAction, Namespace
from pathlib import Path

from ..files import refuse_overwriting
from .common import MODEL_HELP, Commands, add_output, command, report


def add_import_model(commands: Commands) -> None:
    parser = command(commands, "import-model", "make a model ready for fairseq", _import_model)
    parser.add_argument("model", help=MODEL_HELP)
    add_output(parser, "the folder")
    parser.add_argument(
        "--bos",
        action=BooleanOptionalAction,
        help="whether articles and summaries start with <s> (default: as the model was trained)",
    )


def _import_model(args: Namespace) -> None:
    from ..models.checkpoint import TASK_NAME
    from ..models.loading import MODEL_FILE, import_model

    refuse_overwriting(args.output, [Path(args.model)])
    checkpoint = import_model(args.model, args.output, bos=args.bos)
    report(f"wrote {args.output}. Give fairseq-train these flags:")
    start = shlex.quote(str(args.output / MODEL_FILE))
    print(f"--task {TASK_NAME} {checkpoint.architecture.flags()} --finetune-from-model {start}")


def add_export_model(commands: Commands) -> None:
    parser = command(commands, "export-model", "write a Transformers folder", _export_model)
    parser.add_argument("model", help=MODEL_HELP)
    add_output(parser, "the folder")


def _export_model(args: Namespace) -> None:
    from ..models.loading import load_checkpoint
    from ..models.to_transformers import export_model

    refuse_overwriting(args.output, [Path(args.model)])
    export_model(load_checkpoint(args.model), args.output)
    report(f"wrote {args.output}")
