import shlex
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings
from support.programs import PLUGIN, Run, fairseq
from support.samples import grouped_records, marked_records, write_jsonl
from tiny_models import save_tiny_bart

from fairseq_factuality.cli.main import main
from fairseq_factuality.models.loading import import_model

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FAIRSEQ_FACTUALITY_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture
def cli(capsys):
    def run(arguments, *, check=True):
        capsys.readouterr()
        result = Run(main(shlex.split(arguments)), *capsys.readouterr())
        assert result.status == 0 or not check, result.err
        return result

    return run


class Tiny(NamedTuple):
    """A tiny model, and data binarized for it."""

    transformers: Path
    imported: Path
    flags: str
    records: Path
    data: Path

    def training_flags(self, save_dir, data=None):
        return (
            f"{data or self.data} {PLUGIN} {self.flags} --save-dir {save_dir} --dropout 0 "
            f"--finetune-from-model {self.imported}/model.pt --optimizer adam --lr 1e-3 "
            "--batch-size 4 --num-workers 0 --log-format json --log-interval 1 "
            "--no-epoch-checkpoints"
        )

    def train(self, save_dir, flags, *, data=None, check=True):
        return fairseq("train", f"{self.training_flags(save_dir, data)} --cpu {flags}", check=check)

    def binarize(self, records, folder, flags=""):
        path = write_jsonl(folder.with_suffix(".jsonl"), records)
        splits = f"--train {path} --valid {path} --test {path} {flags}"
        assert main(shlex.split(f"binarize {splits} --model {self.imported} -o {folder}")) == 0
        return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    original = save_tiny_bart(folder / "transformers")
    flags = import_model(str(original), folder / "imported").architecture.flags()
    made = Tiny(original, folder / "imported", flags, folder / "data.jsonl", folder / "data")
    made.binarize(grouped_records(), made.data)
    return made


@pytest.fixture(scope="session")
def marked(tiny, tmp_path_factory):
    """The tiny model, with data that suits every criterion."""
    folder = tmp_path_factory.mktemp("marked") / "data"
    data = tiny.binarize(marked_records(), folder, "--mark-entities")
    return tiny._replace(data=data, records=data.with_suffix(".jsonl"))


@pytest.fixture(scope="session")
def trained(tiny, tmp_path_factory):
    """A checkpoint from a short contrastive run."""
    folder = tmp_path_factory.mktemp("trained")
    tiny.train(folder, "--criterion contrastive_ce --max-epoch 2")
    return folder / "checkpoint_best.pt"


@pytest.fixture(scope="session")
def fluent(tiny, tmp_path_factory):
    """A model that writes names, and ends its summaries."""
    folder = tmp_path_factory.mktemp("fluent")
    flags = "--lr 5e-3 --batch-size 16 --max-epoch 120 --save-interval 120 --disable-validation"
    tiny.train(folder, flags)
    return folder / "checkpoint_last.pt"
