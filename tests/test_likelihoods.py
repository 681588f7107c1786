"""Stored likelihoods, and the model that they are tied to."""

import shutil

import numpy as np
import pytest
from support.samples import marked_records
from support.training import token_probabilities
from tiny_models import save_tiny_bart

from fairseq_factuality.data.store import BinarizedFolder
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import load_model

GOLD = "--criterion gold_factual --max-update"


@pytest.fixture
def own(marked, tmp_path):
    """With a copy of the data that has no likelihoods yet."""
    ignore = shutil.ignore_patterns("likelihoods")
    return marked._replace(data=shutil.copytree(marked.data, tmp_path / "data", ignore=ignore))


def stored(own):
    return sorted(own.data.glob("likelihoods/train.*"))


def test_stored_values_equal_teacher_forcing(cli, own):
    command = f"store-likelihoods {own.data} --model {own.transformers} --splits train"
    assert "added 12 " in cli(f"{command} --summaries target").err
    assert "added 18 " in cli(f"{command} --summaries target,annotated").err
    split, model = BinarizedFolder(own.data).split("train"), load_model(str(own.imported), CPU)
    values = np.split(np.load(*stored(own)), split.likelihood_starts[1:-1])
    for record, first, end in zip(
        marked_records(), split.first_summary, split.first_summary[1:], strict=False
    ):
        for index, summary in ((first, record["target"]), (end - 1, record["annotated"][-1])):
            expected = token_probabilities(model, record["source"], summary["text"])[1:].log()
            np.testing.assert_allclose(values[index], expected, atol=1e-4)
    assert np.isnan(values[1]).all()  # a negative


def test_training_uses_what_the_command_stored(cli, own, tmp_path):
    cli(f"store-likelihoods {own.data} --model {own.transformers}")
    assert "computing" not in own.train(tmp_path / "run", f"{GOLD} 1").out


def test_other_weights_or_lengths_get_their_own_file(own, trained, tmp_path):
    for count, flags in enumerate(
        ["", f"--reference-model {trained}", "--max-source-positions 20"], start=1
    ):
        assert "computing" in own.train(tmp_path / "run", f"{GOLD} 1 --no-save {flags}").out
        assert len(stored(own)) == count


def test_a_resumed_run_keeps_its_reference(own, trained, tmp_path):
    first = shutil.copy(own.imported / "model.pt", tmp_path)
    flags = f"--finetune-from-model {first} {GOLD}"
    own.train(tmp_path / "run", f"{flags} 1")
    refused = own.train(tmp_path / "run", f"{flags} 2 --reference-model {trained}", check=False)
    assert "Drop that flag" in refused.error
    shutil.copy(trained, first)
    assert "computing" not in own.train(tmp_path / "run", f"{flags} 2").out
    shutil.rmtree(own.data / "likelihoods")
    assert "has changed" in own.train(tmp_path / "run", f"{flags} 3", check=False).error


def test_another_dictionary_is_refused(cli, own, tmp_path):
    other = save_tiny_bart(tmp_path / "other", tokens=650)
    assert "dictionary" in cli(f"store-likelihoods {own.data} --model {other}", check=False).error
    run = own.train(tmp_path / "run", f"{GOLD} 1 --reference-model {other}", check=False)
    assert "dictionary" in run.error
