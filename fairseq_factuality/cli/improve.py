"""`improve`."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..corpus.reader import read_records
from ..errors import InputError
from ..files import refuse_overwriting
from ..metrics import build_metrics
from ..models.devices import Device
from ..workflows.improve import Flags, Improvement, Settings
from ..workflows.steps import Steps
from ..workflows.workers import Workers
from .common import (
    MODEL_HELP,
    SEARCH_SETTINGS,
    Commands,
    add_decoding_options,
    add_output,
    add_settings,
    at_least,
    command,
    decoding_changes,
    device_of,
    entity_finder,
    not_negative,
    report,
)
from .metrics import add_metric_options, add_metrics, metric_options

_SETTINGS: dict[str, dict[str, Any]] = {
    "articles": {"type": at_least(1), "help": "most training articles to mine and train on"},
    "valid_articles": {"type": at_least(2), "help": "most validation articles to choose by"},
    "rouge_budget": {"type": float, "help": "points of ROUGE-L that the result may lose"},
    "checkpoints": {"type": at_least(1), "help": "checkpoints to choose from"},
    "novel_word_cost": {
        "type": not_negative,
        "help": "more swaps more references for the model's own beams, and 0 swaps none",
    },
    "lr": {"type": float, "help": "peak learning rate"},
    "seed": {"type": at_least(0), "help": "for the samples and for training"},
}


def add_improve(commands: Commands) -> None:
    summary = "train a summarizer to stop making up names and numbers"
    parser = command(commands, "improve", summary, _improve)
    parser.add_argument("--model", required=True, help=f"a fine-tuned summarizer: {MODEL_HELP}")
    parser.add_argument("--train", type=Path, required=True, help="articles with references")
    parser.add_argument("--valid", type=Path, required=True, help="others, to choose by")
    parser.add_argument("--test", type=Path, help="others, for the report (default: --valid's)")
    add_output(parser, "the folder")
    add_settings(parser, _SETTINGS, Settings)
    add_metrics(parser, "rouge,entity")
    parser.add_argument("--gpus", type=at_least(1), default=1, help="on each node (default: 1)")
    parser.add_argument(
        "--train-flags", type=shlex.split, default=[], help="more for fairseq-train, in quotes"
    )
    add_decoding_options(parser)
    add_metric_options(parser, also_as_model=False)


def _passed_on(args: Namespace, names: Sequence[str]) -> list[str]:
    words = []
    for name in names:
        flag, value = f"--{name.replace('_', '-')}", getattr(args, name)
        if isinstance(value, bool):
            words += [flag] * value
        elif value is not None:
            words += [flag, str(value)]
    return words


def _device(args: Namespace) -> Device:
    device = device_of(args)
    return Device(args.cpu, device.precision or ("fp32" if device.name == "cpu" else "fp16"))


def _flags(args: Namespace) -> Flags:
    entities = ["--spacy-model", args.spacy_model]
    entities += ["--entity-types", ",".join(args.entity_types)] * bool(args.entity_types)
    for type_, path in entity_finder(args).term_files:
        entities += ["--terms", f"{type_}={path.absolute()}"]
    precision = str(_device(args).precision)
    training = {"fp32": [], "fp16": ["--fp16"], "bf16": ["--autocast-bf16"]}[precision]
    training += _passed_on(args, ["cpu", "max_source_positions"])
    scoring = _passed_on(args, ["cache_dir", "no_cache"])
    scoring += [word for model in args.metric_model for word in ("--metric-model", model)]
    return Flags(
        entities,
        [f"--{precision}", *_passed_on(args, ["cpu"])],
        _passed_on(args, [*SEARCH_SETTINGS, "max_source_positions", "max_tokens"]),
        training + args.train_flags,
        ["--metrics", ",".join(args.metrics), *scoring],
    )


def _check(args: Namespace) -> None:
    """Now, and not after hours of work."""
    files = [path for path in (args.train, args.valid, args.test) if path]
    refuse_overwriting(args.output, [*files, Path(args.model)])
    if pipe := next(filter(Path.is_fifo, files), None):
        raise InputError(f"{pipe} is a pipe, and is read several times. Save it as a file.")
    for path in files:
        for record in read_records(path):
            record.reference()
    _ = entity_finder(args).types
    build_metrics(args.metrics, metric_options(args))


def _improve(args: Namespace) -> None:
    _check(args)
    settings = Settings(**{name: getattr(args, name) for name in _SETTINGS})
    job = Improvement(args.output, Steps(Workers.in_this_job(args.gpus)), settings, _flags(args))
    train, valid = job.prepare(args.model, args.train, args.valid)
    if not (args.output / "report.html").exists():
        report(f"from the start, this should take about {_minutes(args, job, train, valid):,} min")
    checkpoints = job.train(train)
    best = job.pick(checkpoints, valid)
    shown = {f"after ({best})": checkpoints[best]} if best else checkpoints
    table = job.report(shown, args.test or valid, "test" if args.test else "valid")
    job.export(checkpoints[best] if best else job.start)
    print(table.read_text(encoding="utf-8"), end="")
    outcome = (
        f"the improved model is in {args.output / 'model'}"
        if best
        else f"no checkpoint was more factual within {settings.rouge_budget} of ROUGE-L, so "
        f"{args.output / 'model'} is the original model"
    )
    report(f"{outcome}. See {args.output / 'report.html'}.")


def _minutes(args: Namespace, job: Improvement, train: Path, valid: Path) -> int:
    from ..workflows.estimate import LEARNING_COST, seconds_to_decode

    texts = [record.source for record in read_records(train)]
    valid_size, test_size = (
        sum(1 for _ in read_records(p)) if p else 0 for p in (valid, args.test)
    )
    searches = len(texts) * LEARNING_COST + valid_size * (1 + args.checkpoints) + 2 * test_size
    each = seconds_to_decode(
        texts, str(job.start), _device(args), decoding_changes(args), args.max_source_positions
    )
    return max(round(searches * each / args.gpus / 60), 1)
