"""Running a program under the clock, and the rows of the benchmark's table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

PROGRAMS = Path(__file__).parent / "programs"


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float
    lines: list[tuple[float, str]]  # of its output, each with the second at which it came


class Failed(Exception):
    pass


def run(*command: Any) -> Run:
    """A word that ends in .py is one of `programs`. Others are this environment's programs."""
    first, *rest = map(str, command)
    python = Path(sys.executable)
    start = [python, PROGRAMS / first] if first.endswith(".py") else [python.with_name(first)]
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*start, *rest], stdout=subprocess.PIPE, stderr=errors, text=True, env=environment
        )
        lines = [(time.perf_counter() - began, line) for line in process.stdout or ()]
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise Failed(f"{first} {' '.join(rest)}\n{errors.read()[-3000:]}")
    seconds = time.perf_counter() - began
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, lines)


class Row(NamedTuple):
    step: str
    peer: str
    theirs: str
    ours: str
    result: str
    target: str = ""
    holds: bool = True

    def __str__(self) -> str:
        cells: Sequence[str] = (*self[:-2], self.target + " (missed)" * (not self.holds))
        return f"| {' | '.join(cells)} |"


def speed_up(step: str, peer: str, theirs: float, ours: float, least: float = 0) -> Row:
    ratio, target = theirs / ours, f"{least}x" if least else ""
    seconds = [f"{value:#.3g} s" if value < 100 else f"{value:.0f} s" for value in (theirs, ours)]
    return Row(step, peer, seconds[0], seconds[1], f"{ratio:.2f}x", target, ratio >= least)
