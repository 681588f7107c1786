"""Mines a summarizer's errors, trains against them, and keeps the best checkpoint."""

import json
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..augment.options import StrategyOptions
from ..corpus.reader import read_records
from ..models.loading import MODEL_FILE, load_checkpoint
from ..reports.choice import choose
from .steps import Steps
from .workers import OURS, TRAIN

BEFORE = "before"
FACTUALITY = "entity"
_MINED_BEAMS, _BATCH = 8, 4
_RECIPE = f"""--criterion grounding --label-smoothing 0.1 --dropout 0.1 --optimizer adam
    --weight-decay 0.01 --clip-norm 0.1 --lr-scheduler polynomial_decay --max-epoch 1
    --batch-size {_BATCH} --update-freq 1 --required-batch-size-multiple 1
    --valid-subset train --disable-validation --no-epoch-checkpoints --log-format simple"""


@dataclass(frozen=True)
class Settings:
    articles: int = 2000
    valid_articles: int = 500
    rouge_budget: float = 1.0
    checkpoints: int = 3
    novel_word_cost: float = StrategyOptions.novel_word_cost
    lr: float = 3e-5
    seed: int = 1


@dataclass(frozen=True)
class Flags:
    """The user's flags, for each kind of command that takes them."""

    entities: Sequence[str] = ()
    device: Sequence[str] = ()
    search: Sequence[str] = ()
    training: Sequence[str] = ()
    report: Sequence[str] = ()


@dataclass
class Improvement:
    output: Path
    steps: Steps
    settings: Settings = field(default_factory=Settings)
    flags: Flags = field(default_factory=Flags)

    def __post_init__(self) -> None:
        self.output = self.output.absolute()  # a step knows its inputs by their separators
        self.work = self.output / "work"
        self.start = self.work / "start"

    def prepare(self, model: str, train: Path, valid: Path) -> tuple[Path, Path]:
        """Imports the model, and returns the samples of the training and validation records."""
        seed, sizes = self.settings.seed, (self.settings.articles, self.settings.valid_articles)
        samples = self.work / "train.jsonl", self.work / "valid.jsonl"
        for records, sample, size in zip((train, valid), samples, sizes, strict=True):
            self._make(sample, "select", records.absolute(), "--sample", size, "--seed", seed)
        self._make(
            self.start, "import-model", Path(model).absolute() if Path(model).exists() else model
        )
        return samples

    def train(self, records: Path) -> dict[str, Path]:
        """The checkpoints to choose from, by name."""
        flags, settings = self.flags, self.settings
        mined, data, folder = (self.work / n for n in ("mined.jsonl", "data-bin", "checkpoints"))
        mining = [
            *("--strategy", "retarget,unsupported,sysunsupported", "--model", self.start),
            *(*flags.entities, *flags.device, *flags.search),
            *("--beam", _MINED_BEAMS, "--novel-word-cost", settings.novel_word_cost),
        ]
        self._make(mined, "augment", records, *mining)
        self._make(data, "binarize", "--train", mined, "--model", self.start)
        updates = math.ceil(sum(1 for _ in read_records(records)) / _BATCH)
        schedule = f"""--lr {settings.lr} --warmup-updates {updates // 10} --seed {settings.seed}
            --total-num-update {updates + 1}
            --save-interval-updates {math.ceil(updates / settings.checkpoints)}"""
        command = [
            *(TRAIN, data, "--user-dir", "fairseq_factuality", "--task", "factual_summarization"),
            *shlex.split(load_checkpoint(str(self.start)).architecture.flags()),
            *("--finetune-from-model", self.start / MODEL_FILE, "--save-dir", folder),
            *f"{_RECIPE} {schedule}".split(),
            *flags.training,
        ]
        self.steps.run([folder], [*map(str, command)])
        midway = {int(path.stem.split("_")[2]): path for path in folder.glob("checkpoint_*_*.pt")}
        named = {f"update {update}": midway[update] for update in sorted(midway)}
        return named | {"the end": folder / "checkpoint_last.pt"}

    def pick(self, checkpoints: dict[str, Path], valid: Path) -> str | None:
        """The name of the best, or None if none beats the starting model within the budget."""
        scores = self.work / "valid.json"
        command = self._comparing(
            checkpoints, valid, "valid", "--json", "--metrics", "rouge,entity"
        )
        self.steps.run([scores], command, captures=True)
        return choose(json.loads(scores.read_bytes()), FACTUALITY, self.settings.rouge_budget)

    def report(self, checkpoints: dict[str, Path], records: Path, split: str) -> Path:
        page, table = self.output / "report.html", self.output / "report.md"
        flags = ["--html", page, *self.flags.report]
        command = self._comparing(checkpoints, records.absolute(), split, *flags)
        self.steps.run([table, page], command, captures=True)
        return table

    def export(self, checkpoint: Path) -> None:
        self._make(self.output / "model", "export-model", checkpoint)

    def _comparing(self, models: dict[str, Path], data: Path, split: str, *more: Any) -> list[str]:
        flags, systems = self.flags, []
        for name, model in ({BEFORE: self.start} | models).items():
            outputs = self.work / f"{split}.{model.stem}.jsonl"
            self._make(outputs, "summarize", data, "--model", model, *flags.device, *flags.search)
            systems.append(f"{name}={outputs}")
        words = [OURS, "compare", *systems, "--data", data, *flags.entities, *flags.device, *more]
        return [*map(str, words)]

    def _make(self, output: Path, *words: Any) -> None:
        self.steps.run([output], [*map(str, [OURS, *words, "-o", output])])
