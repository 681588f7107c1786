"""Commands that are printed, run, and skipped next time if nothing that they read has changed."""

import fcntl
import hashlib
import json
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from .. import __version__
from ..corpus.journal import identity_of
from ..errors import InputError
from ..files import atomic_file
from .workers import TRAIN, Command, Workers


@dataclass(frozen=True)
class Steps:
    workers: Workers
    dry_run: bool = False

    def run(self, outputs: Sequence[Path], command: Command, *, captures: bool = False) -> None:
        """`command` is written for one worker. With `captures`, it prints its first output."""
        output, commands = outputs[0], self.workers.spread(command)
        shown = [
            shlex.join(words) + f" > {shlex.quote(str(output))}" * captures for words in commands
        ]
        if self.dry_run:
            print(*shown, sep="\n")
            return
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.with_name(f".{output.name}.step").open("a+") as stamp:
            fcntl.lockf(stamp, fcntl.LOCK_EX)  # another table may be making the same output
            stamp.seek(0)
            before, key = stamp.read().split(), _key(command, outputs)
            if before == [key, "done"] and all(path.exists() for path in outputs):
                return
            if not before and (taken := next(filter(Path.exists, outputs), None)):
                raise InputError(f"{taken} exists, and no step wrote it. Move it away.")
            if command[0] == TRAIN and output.exists() and before[0] != key:
                _set_aside(output)
            stamp.truncate(0)
            print(key, file=stamp, flush=True)
            for words, line in zip(commands, shown, strict=True):
                print(f"$ {line}", file=sys.stderr, flush=True)
                _execute(words, output if captures else None)
            print("done", file=stamp)


def _key(command: Command, outputs: Sequence[Path]) -> str:
    """Its inputs are the words that name paths, alone or as NAME=PATH."""
    named = [word if Path(word).exists() else word.rpartition("=")[2] for word in command]
    inputs = [word for word in named if os.sep in word and Path(word) not in outputs]
    described = json.dumps([__version__, command, identity_of(inputs)], default=str)
    return hashlib.sha256(described.encode()).hexdigest()


def _set_aside(checkpoints: Path) -> None:
    """fairseq would resume from them, and they may have taken days."""
    names = (checkpoints.with_name(f"{checkpoints.name}.old{n}") for n in range(1, sys.maxsize))
    aside = checkpoints.rename(next(name for name in names if not name.exists()))
    print(f"the inputs or settings have changed; the earlier run is in {aside}", file=sys.stderr)


def _execute(command: Command, into: Path | None) -> None:
    # The programs of this environment, whether or not it has been activated.
    search = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    # Its logs go to standard error, which leaves the output to the final table.
    with atomic_file(into) if into else nullcontext(sys.__stderr__) as file:
        status = subprocess.call(command, stdout=file, env=os.environ | {"PATH": search})
        if status:
            raise InputError(
                f"the last command above ended with status {status}. Mend its cause and run this "
                "again: finished steps are kept."
            )
