"""`score` and `compare`."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..corpus.lines import write_objects
from ..corpus.outputs import read_outputs, read_references, read_systems, system_paths
from ..corpus.reader import read_records
from ..corpus.record import Record
from ..errors import InputError
from ..files import atomic_file, refuse_overwriting
from ..generation.confidence import Dump, holds_dump
from ..metrics import build_metrics
from ..metrics.base import Metric, MetricOptions
from ..metrics.guards import GUARDS
from ..reports.scores import score
from ..reports.tables import as_csv, as_latex, as_markdown
from .common import Commands, add_json, at_least, command, probability, report
from .metrics import add_metric_options, add_metrics, metric_options, report_counts

SYSTEMS_HELP = "outputs, the baseline first; write NAME=FILE to name one"
_DEFAULT_METRICS = "rouge,entity,nli"


def _add_shared_options(parser: ArgumentParser) -> None:
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("--data", type=Path, help="the records that were summarized")
    data.add_argument("--references", type=Path, help="for ROUGE alone: references, one a line")
    add_metrics(parser, _DEFAULT_METRICS)
    parser.add_argument(
        "--threshold-from",
        type=Path,
        metavar="RECORDS",
        help="add FC accuracy: the share above the threshold that best fits these annotations",
    )
    add_json(parser)
    add_metric_options(parser)


def _records_and_metrics(
    args: Namespace, options: MetricOptions, guards: list[str], *, with_articles: bool = True
) -> tuple[list[Record], list[Metric]]:
    is_default = args.metrics == _DEFAULT_METRICS.split(",")
    if args.references:
        if args.metrics != ["rouge"] and not is_default:
            raise InputError("only rouge can do without the articles. Give --data.")
        return read_references(args.references), build_metrics(["rouge"], options)
    records = [r if with_articles else r.without_article() for r in read_records(args.data)]
    has_no_references = is_default and not any(record.target for record in records)
    names = [name for name in args.metrics if not (name == "rouge" and has_no_references)]
    return records, build_metrics([*names, *guards], options)


def _thresholds(args: Namespace, metrics: list[Metric]) -> dict[str, float]:
    if not args.threshold_from:
        return {}
    from ..reports.meta_evaluation import best_threshold, is_factual, judged_summaries, scores_of

    counts: Counter[str] = Counter()
    judged = judged_summaries(read_records(args.threshold_from), counts)
    report(f"tuning thresholds on {len(judged):,} summaries", counts)
    return {
        metric.name: best_threshold(scores_of(judged, metric), is_factual(judged), balanced=False)
        for metric in metrics
        if metric.name in args.metrics and metric.name not in ("rouge", "guards")
    }


def _inputs(args: Namespace) -> list[Path]:
    return [path for path in (args.data, args.references, args.threshold_from) if path]


def add_score(commands: Commands) -> None:
    parser = command(commands, "score", "score a system's summaries", _score)
    parser.add_argument("outputs", type=Path, help="JSONL summaries, a dump, or one summary a line")
    parser.add_argument("--per-example", type=Path, metavar="FILE", help="also write JSONL scores")
    parser.add_argument("--files2rouge", action="store_true", help="also run that program")
    _add_shared_options(parser)


def _score(args: Namespace) -> None:
    if args.per_example:
        refuse_overwriting(args.per_example, [args.outputs, *_inputs(args)])
    # Counting entities takes far longer than ROUGE does.
    guards = ["guards"] if args.metrics == ["rouge"] else ["entity", "guards"]
    reads_twice = args.data is not None and not args.data.is_fifo()
    records, metrics = _records_and_metrics(
        args, metric_options(args), [] if args.json else guards, with_articles=not reads_twice
    )
    summaries, theirs = read_outputs(args.outputs, records), {}
    if args.files2rouge:
        from ..metrics.files2rouge import files2rouge

        theirs = files2rouge(summaries, records)
    whole = read_records(args.data) if reads_twice else records
    scores = score(summaries, whole, metrics, _thresholds(args, metrics))
    report_counts(metrics)
    if args.per_example:
        write_objects(scores.rows(records), args.per_example)
    scores.per_example |= {name: [value] for name, value in theirs.items()}
    scores.signatures |= dict.fromkeys(theirs, "files2rouge|mean:bootstrapped")
    print(json.dumps(scores.to_json()) if args.json else scores.table())


def add_compare(commands: Commands) -> None:
    parser = command(commands, "compare", "compare systems with a baseline", _compare)
    parser.add_argument("systems", nargs="+", help=SYSTEMS_HELP)
    for kind in ("markdown", "latex", "csv", "html"):
        parser.add_argument(f"--{kind}", type=Path, metavar="FILE", help="also write this file")
    parser.add_argument(
        "--with-references", action="store_true", help="score the references too, as a system"
    )
    tests = parser.add_argument_group("significance")
    tests.add_argument("--trials", type=at_least(1), default=10_000, help="(default: %(default)s)")
    tests.add_argument("--alpha", type=probability, default=0.05, help="(default: %(default)s)")
    tests.add_argument("--seed", type=at_least(0), default=1, help="(default: %(default)s)")
    page = parser.add_argument_group("the HTML page (a system given as a dump shows its doubts)")
    page.add_argument("--articles", type=at_least(1), default=1000, help="(default: %(default)s)")
    page.add_argument(
        "--doubt", type=probability, default=0.21, help="mark tokens below (default: %(default)s)"
    )
    _add_shared_options(parser)


def _compare(args: Namespace) -> None:
    from ..reports.comparison import compare
    from ..reports.page import Shown, render

    paths, options = system_paths(args.systems), metric_options(args)
    for output in filter(None, [args.markdown, args.latex, args.csv, args.html]):
        refuse_overwriting(output, [*paths.values(), *_inputs(args)])
    if args.html and args.references:
        raise InputError("the page shows the articles. Give --data.")
    records, metrics = _records_and_metrics(args, options, ["entity", "guards"])
    systems, thresholds = read_systems(paths, records), _thresholds(args, metrics)
    if args.with_references:
        systems.setdefault("references", [record.reference().text for record in records])
    scores = {name: score(texts, records, metrics, thresholds) for name, texts in systems.items()}
    report_counts(metrics)
    found = compare(scores, trials=args.trials, seed=args.seed, alpha=args.alpha)
    signatures = "\n".join(f"    {text}" for text in dict.fromkeys(found.signatures.values()))
    markdown = f"{as_markdown(found.table())}\n{found.method}\n\n{signatures}\n"
    print(json.dumps(found.to_json()) if args.json else markdown.rstrip())
    files = {
        args.markdown: markdown,
        args.latex: as_latex(found.table()),
        args.csv: as_csv(found.long_table()),
    }
    if args.html:
        shown = {name: Shown(texts) for name, texts in systems.items()}
        for name, dump in ((n, Dump(path)) for n, path in paths.items() if holds_dump(path)):
            shown[name] = Shown(systems[name], [dump.beams(record)[0].tokens for record in records])
        asked = [m.columns[0] for m in metrics if m.name in args.metrics and m.name != "rouge"]
        by = next((name for name in reversed(asked) if name not in GUARDS), "entity")
        files[args.html] = render(
            found, records, shown, options.entities, by=by, most=args.articles, doubt=args.doubt
        )
    for path, text in files.items():
        if path:
            with atomic_file(path) as file:
                file.write(text)
