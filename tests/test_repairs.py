"""Each repair of fairseq. The dummy-batch repair is held by the two-worker test of training."""

import copy
import shutil
import subprocess
import sys

import pytest
import torch
from fairseq import options
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.file_io import PathManager
from fairseq.ngram_repeat_block import NGramRepeatBlock
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import DictConfig, OmegaConf, basecontainer


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_nothing_happens_until_fairseq_is_imported(tmp_path):
    code = """
import sys
print(*sorted(name for name in sys.modules if name.startswith(("fairseq", "torch"))))
import dataclasses
before = dataclasses.dataclass
import fairseq
print(dataclasses.dataclass is before, "fairseq_factuality" in sys.modules)
"""
    lines = python(code, tmp_path).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("fairseq_factuality_repairs", "True False")


def test_user_dir_registers_a_plugin_that_is_already_imported(tmp_path):
    code = """
import argparse, fairseq_factuality, fairseq
fairseq.utils.import_user_module(argparse.Namespace(user_dir=fairseq_factuality.__path__[0]))
fairseq_factuality.register()
print("factual_summarization" in fairseq.tasks.TASK_REGISTRY)
"""
    assert python(code, tmp_path).stdout.endswith("True\n")


def test_hydra_finds_its_plugins_without_find_module(tmp_path):
    code = """
from importlib.machinery import FileFinder
if hasattr(FileFinder, "find_module"):
    del FileFinder.find_module  # as in Python 3.12
import fairseq
from hydra.core.plugins import Plugins
print(bool(Plugins.instance().discover()))
"""
    assert python(code, tmp_path).stdout.endswith("True\n")


def test_a_failed_save_is_not_retried_into_the_same_file(tmp_path, monkeypatch):
    from fairseq.checkpoint_utils import torch_persistent_save

    def fail_once(state, file):
        monkeypatch.undo()
        file.write(b"half")
        raise OSError("no space left")

    monkeypatch.setattr(torch, "save", fail_once)
    with pytest.raises(OSError, match="no space"):
        torch_persistent_save({}, f"{tmp_path}/last.pt")
    assert not (tmp_path / "last.pt").exists()


def test_the_safe_loader_reads_old_meters(tmp_path):
    from fairseq.logging.meters import AverageMeter

    torch.save(AverageMeter(), tmp_path / "new.pt", _use_new_zipfile_serialization=False)
    old = (tmp_path / "new.pt").read_bytes().replace(b"fairseq.logging.meters", b"fairseq.meters")
    (tmp_path / "old.pt").write_bytes(old)
    assert isinstance(torch.load(tmp_path / "old.pt", weights_only=True), AverageMeter)


def test_a_failed_copy_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def fail_midway(source, destination):
        with open(destination, "w") as file:  # noqa: PTH123
            file.write("ha")
        raise OSError("no space left")

    (tmp_path / "last.pt").write_text("whole")
    monkeypatch.setattr(shutil, "copyfile", fail_midway)
    with pytest.raises(OSError, match="no space"):
        PathManager.copy("best.pt", f"{tmp_path}/last.pt", overwrite=True)
    assert (tmp_path / "last.pt").read_text() == "whole"


@given(st.lists(st.integers(2, 4), min_size=1, max_size=12), st.integers(1, 4))
def test_exactly_the_repeating_tokens_are_blocked(history, size):
    tokens = torch.tensor([[*history, 1, 1, 1]])
    blocked = NGramRepeatBlock(size)(tokens, torch.zeros(1, 5), 1, 1, len(history) - 1)
    seen = [history[i : i + size] for i in range(len(history) - size + 1)]
    assert blocked[0].isinf().tolist() == [[*history, t][-size:] in seen for t in range(5)]


def test_flags_become_the_same_settings_with_less_copying(monkeypatch):
    flags = "data --arch bart_base --optimizer adam --lr 0.5 --lr-scheduler inverse_sqrt --seed 7"
    args = options.parse_args_and_arch(options.get_training_parser(), flags.split())
    stock, copies = DictConfig.__deepcopy__, []
    monkeypatch.setattr(DictConfig, "__deepcopy__", lambda *a: copies.append(1) or stock(*a))
    repaired, fewer = OmegaConf.to_container(convert_namespace_to_omegaconf(args)), len(copies)
    monkeypatch.setattr(basecontainer, "copy", copy)
    copies.clear()
    assert OmegaConf.to_container(convert_namespace_to_omegaconf(args)) == repaired
    assert fewer < len(copies) / 2
