"""Spreads a command over GPUs and SLURM nodes, with the result that one worker would give."""

import os
import socket
from dataclasses import dataclass

from ..errors import InputError

Command = list[str]
TRAIN, OURS = "fairseq-train", "fairseq-factuality"
_SHARDED = ("augment", "summarize")
_RENDEZVOUS_PORT = 29400


@dataclass(frozen=True)
class Workers:
    per_node: int = 1
    nodes: int = 1

    @classmethod
    def in_this_job(cls, per_node: int) -> "Workers":
        return cls(per_node, int(os.environ.get("SLURM_JOB_NUM_NODES", 1)))

    def spread(self, command: Command) -> list[Command]:
        if command[0] == TRAIN:
            return [self._training(command)]
        if command[0] != OURS or command[1] not in _SHARDED:
            return [command]
        if self.per_node * self.nodes == 1:
            return [[*command, "--num-shards", "1"]]  # or a SLURM array would make it a shard
        output, shards = _value(command, "-o"), self.per_node * self.nodes
        merge = [OURS, "merge", "--data", command[2], "-o", output, "--num-shards", str(shards)]
        return [[*self._launcher(self.per_node), *command], merge]

    def _training(self, command: Command) -> Command:
        """Uses the most workers among which an update's articles or batches divide evenly."""
        batches = int(_value(command, "--update-freq", "1"))
        size = int(_value(command, "--batch-size", "1"))
        fitting = [n for n in range(1, self.per_node + 1) if batches * size % (n * self.nodes) == 0]
        if not fitting:
            raise InputError(
                f"an update's {batches * size} parts do not divide among {self.nodes} nodes. Ask "
                "for a number of nodes that divides them."
            )
        workers = fitting[-1] * self.nodes
        if workers == 1:
            return [*command, "--distributed-world-size", "1"]
        share = batches * size // workers
        size = max(n for n in range(1, size + 1) if share % n == 0)
        command = _with(_with(command, "--batch-size", size), "--update-freq", share // size)
        return [*self._launcher(fitting[-1]), *command]

    def _launcher(self, per_node: int) -> Command:
        torchrun = ["torchrun", "--nproc-per-node", str(per_node), "--no-python"]
        if self.nodes == 1:
            return [*torchrun, "--standalone"]
        host = f"{socket.gethostname()}:{_RENDEZVOUS_PORT}"
        meeting = ["--nnodes", str(self.nodes), "--rdzv-backend", "c10d", "--rdzv-endpoint", host]
        return ["srun", "--ntasks", str(self.nodes), "--ntasks-per-node", "1", *torchrun, *meeting]


def _value(command: Command, flag: str, default: str = "") -> str:
    """As in argparse, the last one counts."""
    return [default, *(command[i + 1] for i, word in enumerate(command[:-1]) if word == flag)][-1]


def _with(command: Command, flag: str, value: int) -> Command:
    return [str(value) if command[i - 1] == flag else word for i, word in enumerate(command)]
