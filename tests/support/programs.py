"""Runs fairseq's own programs, each in a new process that has its imports done already."""

import json
import multiprocessing
import os
import shlex
import socket
import sys
import tempfile
from contextlib import contextmanager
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


def _main(program, arguments, folder, environment):
    os.environ.update(environment)
    for stream, name in ((sys.stdout, "out"), (sys.stderr, "err")):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), stream.fileno())
    multiprocessing.set_start_method("fork", force=True)
    sys.argv = [f"fairseq-{program}", *arguments]
    try:
        import_module(f"fairseq_cli.{program}").cli_main()
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(1)


@contextmanager
def started(program, arguments, **environment):
    """The running process, and a function that waits for its result."""
    with tempfile.TemporaryDirectory() as folder:
        words = shlex.split(arguments)
        process = _context.Process(target=_main, args=(program, words, folder, environment))

        def result(check=True):
            process.join(300)
            run = Run(process.exitcode, *(Path(folder, n).read_text() for n in ("out", "err")))
            assert run.status == 0 or not check, run.err[-3000:]
            return run

        process.start()
        try:
            yield process, result
        finally:
            process.kill()


def fairseq(program, arguments, *, check=True, **environment):
    with started(program, arguments, **environment) as (_, result):
        return result(check)


def two_workers(arguments):
    """fairseq-train twice, with the environment that torchrun gives. Returns the first's run."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    with started("train", arguments, RANK="1", **group) as (_, second):
        first = fairseq("train", arguments, RANK="0", **group)
        second()
    return first
