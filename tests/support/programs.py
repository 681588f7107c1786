"""Runs fairseq's own programs, each in a new process that has its imports done already."""

import json
import multiprocessing
import os
import shlex
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["fairseq_cli.train", "fairseq_cli.generate", "fairseq_cli.interactive", "torch._dynamo"]
)

PLUGIN = "--user-dir fairseq_factuality --task factual_summarization"


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def stats(self, tag="train_inner"):
        """The JSON log lines with that tag, with their values as numbers."""
        lines = [line for line in self.out.splitlines() if f"| {tag} | {{" in line]
        rows = [json.loads(line[line.index("{") :]) for line in lines]
        return [
            {k.removeprefix(f"{tag}_"): float(v) for k, v in row.items() if v is not None}
            for row in rows
        ]

    def lines(self, letter):
        """The last field of fairseq-generate's lines of that kind, in the order of the data."""
        rows = [line.split("\t") for line in self.out.split("\n") if line.startswith(f"{letter}-")]
        return [row[-1] for row in sorted(rows, key=lambda row: int(row[0][2:]))]

    @property
    def error(self):
        """The one line that a refused command prints."""
        assert self.status == 1, self.err
        assert "Traceback" not in self.err, self.err
        return self.err.splitlines()[-1]


def _main(program, arguments, folder):
    for stream, name in ((sys.stdout, "out"), (sys.stderr, "err")):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), stream.fileno())
    multiprocessing.set_start_method("fork", force=True)
    sys.argv = [f"fairseq-{program}", *arguments]
    try:
        import_module(f"fairseq_cli.{program}").cli_main()
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(1)


def fairseq(program, arguments, *, check=True):
    with tempfile.TemporaryDirectory() as folder:
        process = _context.Process(target=_main, args=(program, shlex.split(arguments), folder))
        process.start()
        process.join()
        run = Run(process.exitcode, *(Path(folder, name).read_text() for name in ("out", "err")))
    assert run.status == 0 or not check, run.err[-3000:]
    return run
