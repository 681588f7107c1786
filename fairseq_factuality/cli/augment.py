"""`augment`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from ..augment import STRATEGIES, build_strategy
from ..augment.base import YIELDS, augment
from ..augment.options import DEFAULT_INFILLER, DEFAULT_TRANSLATORS, StrategyOptions
from ..corpus.lines import write_objects
from ..corpus.record import Record
from ..errors import InputError
from ..metrics import build_metrics
from .common import (
    MODEL_HELP,
    Commands,
    add_decoding_options,
    add_output,
    add_settings,
    at_least,
    command,
    decoding_changes,
    names_from,
    not_negative,
    probability,
    report,
)
from .metrics import add_metric, add_metric_options, metric_options, report_counts
from .runs import add_chunk_size, add_shard_options, finished_work, shard_of

_INFILLING = {"maskent", "maskrel"}
_WITH_A_SUMMARIZER = {
    "regenent",
    "regenrel",
    "syslowcon",
    "sysunsupported",
    "mscl",
    "retarget",
    "outputs",
}
# Flags that go into StrategyOptions as they are, with their defaults from there.
_SETTINGS: dict[str, dict[str, Any]] = {
    "seed": {"type": int, "help": "results depend on it and on the record"},
    "samples": {"type": at_least(1), "help": "mask*, regen*: samples at each place"},
    "max_prompts": {"type": at_least(1), "help": "mask*, regen*: most places in a reference"},
    "top_p": {"type": probability, "help": "mask*, regen*: the nucleus"},
    "parser": {"choices": ["spacy", "stanza"], "help": "*rel: the dependency parser"},
    "wordnet": {"help": "*rel: a WordNet folder, or none; it is looked for in the usual places"},
    "threshold": {"type": probability, "help": "syslowcon: a lower probability is doubt"},
    "noise": {"type": probability, "help": "fcsample: share of words to delete or double"},
    "novel_word_cost": {
        "type": not_negative,
        "help": "retarget: points of ROUGE-L for each content word that the article lacks",
    },
    "candidates": {"type": at_least(1), "help": "backtranslation: beams for each sentence"},
    "translator": {"choices": ["transformers", "nlpaug"], "help": "backtranslation: the library"},
}


def add_augment(commands: Commands) -> None:
    parser = command(commands, "augment", "add or mark positive and negative summaries", _augment)
    parser.add_argument("records", type=Path, help="records")
    parser.add_argument(
        "--strategy",
        type=names_from(STRATEGIES),
        required=True,
        help=f"one or more of {', '.join(STRATEGIES)}, separated by commas",
    )
    add_output(parser, "the records")
    add_chunk_size(parser)
    _add_model_options(parser)
    group = add_settings(parser, _SETTINGS, StrategyOptions)
    group.add_argument(
        "--authors-filters",
        action="store_true",
        help="skip our stricter checks, and keep more samples that are mislabelled",
    )
    add_decoding_options(parser)
    add_shard_options(parser)


def _add_model_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("models")
    group.add_argument(
        "--model",
        help=f"the summarizer, or the one model that the strategies need: {MODEL_HELP}",
    )
    group.add_argument(
        "--dump",
        type=Path,
        help="sys*, mscl, retarget, outputs: take the beams from a confidence dump",
    )
    group.add_argument("--infill-model", help=f"mask*: a BART (default: {DEFAULT_INFILLER})")
    group.add_argument(
        "--translation-model",
        metavar="THERE[,BACK]",
        help=f"backtranslation (default: {','.join(DEFAULT_TRANSLATORS)})",
    )
    add_metric(parser, "mscl, score")
    add_metric_options(parser, also_as_model=False)


def _options(args: Namespace) -> StrategyOptions:
    chosen = set(args.strategy)
    spare = None if chosen & _WITH_A_SUMMARIZER else args.model  # for whoever else needs a model
    if spare and chosen & _INFILLING and "backtranslation" in chosen:
        raise InputError("--model is ambiguous here. Use --infill-model and --translation-model.")
    translators = (args.translation_model or spare or ",".join(DEFAULT_TRANSLATORS)).split(",")
    scoring = metric_options(args)
    build_metrics(
        [args.metric, "nli", *["dae"] * ("arcs" in chosen)], scoring
    )  # refuses a model that nothing would use
    return StrategyOptions(
        entities=scoring.entities,
        device=scoring.device,
        metric_models=scoring.models,
        cache_dir=scoring.cache_dir,
        max_tokens=args.max_tokens,
        max_source=args.max_source_positions,
        authors_filters=args.authors_filters,
        model=args.model,
        dump=args.dump,
        decoding=decoding_changes(args),
        infill_model=args.infill_model or spare or DEFAULT_INFILLER,
        translation_models=(translators[0], translators[-1]),
        metric_name=args.metric,
        **{name: getattr(args, name) for name in _SETTINGS},
    )


def _augment(args: Namespace) -> None:
    options = _options(args)
    strategies = [build_strategy(name, options) for name in args.strategy]
    counts: Counter[str] = Counter()

    def work(records: list[Record]) -> list[Any]:
        augment(records, strategies)
        return [record.to_json() for record in records]

    def counted(record: dict[str, Any]) -> dict[str, Any]:
        for name in args.strategy:
            counts.update({f"{name}: {what}": n for what, n in record[YIELDS][name].items()})
        return record

    with finished_work(args, shard_of(args), work) as (records, output):
        written = write_objects(map(counted, records), output)
    report(f"wrote {written:,} records to {output}", dict(sorted(counts.items())))
    report_counts([options.metric])
