"""`export-study` and `read-study`."""

import json
from argparse import Namespace
from pathlib import Path

from ..corpus.outputs import read_systems, system_paths
from ..corpus.reader import read_records
from ..errors import InputError
from ..files import atomic_file
from ..reports.tables import as_csv, as_markdown, cell, plain_json
from ..studies.sheets import QUESTIONS, make_sheet, read_sheet
from .common import Commands, add_json, add_output, at_least, command, report
from .score import SYSTEMS_HELP


def add_export_study(commands: Commands) -> None:
    parser = command(commands, "export-study", "write a blinded sheet for judges", _export_study)
    parser.add_argument("systems", nargs="+", help=SYSTEMS_HELP)
    parser.add_argument("--data", type=Path, required=True, help="the records that were summarized")
    add_output(parser, "the CSV sheet")
    parser.add_argument(
        "--design", choices=QUESTIONS, default="pairwise", help="(default: pairwise)"
    )
    parser.add_argument("--articles", type=at_least(1), default=100, help="(default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="(default: %(default)s)")


def _export_study(args: Namespace) -> None:
    key_path = args.output.with_suffix(".key.json")
    for path in (args.output, key_path):
        if path.exists():
            raise InputError(f"{path} exists, and judgments may depend on it. Choose another name.")
    records = list(read_records(args.data))
    systems = read_systems(system_paths(args.systems), records)
    rows, key = make_sheet(records, systems, args.design, args.articles, args.seed)
    with atomic_file(args.output) as sheet, atomic_file(key_path) as key_file:
        sheet.write("\N{BYTE ORDER MARK}" + as_csv(rows))  # or Excel would not read it as UTF-8
        json.dump(key, key_file, indent=1)
    report(f"wrote {len(rows) - 1:,} items to {args.output}. Keep {key_path} from the judges.")


def add_read_study(commands: Commands) -> None:
    parser = command(commands, "read-study", "sum up the judges' filled sheets", _read_study)
    parser.add_argument("sheets", type=Path, nargs="+", help="one CSV file for each judge")
    parser.add_argument("--key", type=Path, required=True, help="the key from `export-study`")
    add_json(parser)


def _read_study(args: Namespace) -> None:
    from ..studies.results import study_results

    try:
        key = json.loads(args.key.read_bytes())
        _ = QUESTIONS[key["design"]], key["systems"], key["items"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{args.key} is not a study's key. Give the .key.json file.") from None
    results = study_results(key, [read_sheet(path, key) for path in args.sheets])
    if not any(results["systems"].values()):
        raise InputError("the sheets hold no judgment. Have them filled in first.")
    if args.json:
        print(json.dumps(plain_json(results)))
        return
    for aspect, agreement in results["agreement"].items():
        rows = {name: own[aspect] for name, own in results["systems"].items() if aspect in own}
        header = [f"{aspect}, %", *next(iter(rows.values()))]
        print(
            as_markdown(
                [header, *([n, *(cell(v, 1) for v in r.values())] for n, r in rows.items())]
            )
        )
        print(*(f"{name}: {cell(value) or 'undefined'}" for name, value in agreement.items()), "\n")
    report(f"{results['unanswered']:,} questions were left unanswered")
