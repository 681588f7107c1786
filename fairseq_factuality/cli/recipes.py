"""`step`, `choose` and `tabulate`, which the papers' shell scripts are made of."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_file, refuse_overwriting
from ..reports.choice import choose
from ..workflows.steps import Steps
from ..workflows.workers import Workers
from .common import Commands, add_output, at_least, command, report


def add_step(commands: Commands) -> None:
    parser = command(commands, "step", "run a command unless its output is up to date", _step)
    parser.add_argument("words", nargs="+", help="the command for one worker, after --")
    parser.add_argument(
        "-o", "--output", type=Path, action="append", required=True, help="each thing it writes"
    )
    parser.add_argument("--capture", action="store_true", help="it prints the first output")
    parser.add_argument("--gpus", type=at_least(1), default=1, help="on each node (default: 1)")
    parser.add_argument("--dry-run", action="store_true", help="only print what would run")


def _step(args: Namespace) -> None:
    steps = Steps(Workers.in_this_job(args.gpus), args.dry_run)
    steps.run(args.output, args.words, captures=args.capture)


def _results(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is not JSON. Write it with a command's --json.") from None


def add_choose(commands: Commands) -> None:
    parser = command(commands, "choose", "name the most factual system that keeps ROUGE", _choose)
    parser.add_argument("comparison", type=Path, help="from `compare --json`, on validation data")
    parser.add_argument("--by", required=True, help="the score to raise")
    parser.add_argument(
        "--rouge-budget", type=float, default=1.0, help="in ROUGE-L (default: %(default)s)"
    )
    parser.add_argument("--otherwise", help="the name to print if none beats the baseline")


def _choose(args: Namespace) -> None:
    try:
        best = choose(_results(args.comparison), args.by, args.rouge_budget)
    except (KeyError, TypeError):
        raise InputError(
            f"{args.comparison} does not compare rougeL and {args.by}. Write it with `compare "
            "--json` and those metrics."
        ) from None
    if best is None:
        finding = f"no system raises {args.by} within {args.rouge_budget} of ROUGE-L"
        if not args.otherwise:
            raise InputError(f"{finding}. Raise --rouge-budget, or give --otherwise.")
        report(f"{finding}; taking {args.otherwise}")
    print(best or args.otherwise)


def add_tabulate(commands: Commands) -> None:
    parser = command(commands, "tabulate", "set results beside published figures", _tabulate)
    parser.add_argument("layout", type=Path, help="a CSV file of part, row and published figures")
    parser.add_argument(
        "results",
        nargs="*",
        metavar="PART[/ROW]=FILE",
        help="the --json of compare, meta-eval, read-study or stats",
    )
    add_output(parser, "the Markdown file, with a .tex beside it,")
    parser.add_argument("--caption", default="", help="goes above the table")
    parser.add_argument("--missing", default="not run", help="says why a row has no result")
    parser.add_argument("--plot", type=Path, help="also draw our figures as bars")


def _tabulate(args: Namespace) -> None:
    from ..reports.plots import plot_bars
    from ..reports.published import Table
    from ..reports.results import Results

    named = [(label, Path(path)) for label, _, path in (r.partition("=") for r in args.results)]
    latex, results = args.output.with_suffix(".tex"), Results()
    for output in filter(None, (args.output, latex, args.plot)):
        refuse_overwriting(output, [args.layout, *(path for _, path in named)])
    for label, path in named:
        results.add(label, _results(path), path)
    table = Table(args.layout, results, args.caption, args.missing)
    for path, text in ((latex, table.latex()), (args.output, table.markdown())):
        with atomic_file(path) as file:
            file.write(text)
    print(table.markdown())
    if args.plot and results.figures:
        plot_bars(table.values(), args.plot)
