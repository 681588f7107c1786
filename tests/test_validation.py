"""Validation by decoding."""

import json

import pytest
import torch
from support.programs import two_workers
from support.training import weights
from tensorboardX.proto.event_pb2 import Event
from torch.testing import assert_close

FLAGS = "--criterion contrastive_ce --dropout 0.1 --lr 5e-3 --max-epoch 20"
FLAGS += " --validate-interval 5 --save-interval 5"


def logged_tags(folder):
    """A TensorBoard file is a series of length, checksum, event and checksum."""
    (path,) = folder.iterdir()
    data = path.read_bytes()
    while data:
        size = int.from_bytes(data[:8], "little")
        yield from (value.tag for value in Event.FromString(data[12 : 12 + size]).summary.value)
        data = data[16 + size :]


def test_scores_are_those_of_summarize_and_score_and_training_is_undisturbed(cli, tiny, tmp_path):
    flags = f"{FLAGS} --eval-metrics rouge,entity --tensorboard-logdir {tmp_path}/board"
    logged = tiny.train(tmp_path / "decoded", flags).stats("valid")[-1]
    tiny.train(tmp_path / "plain", FLAGS)
    assert_close(weights(tmp_path / "decoded"), weights(tmp_path / "plain"), atol=0, rtol=0)
    out = tmp_path / "out.jsonl"
    cli(f"summarize {tiny.records} --model {tmp_path}/plain/checkpoint_last.pt -o {out}")
    run = cli(f"score {out} --data {tiny.records} --metrics rouge,entity,guards --json")
    scores = json.loads(run.out)["scores"]
    assert scores["length"] > 1
    assert {name: logged[name] for name in scores} == pytest.approx(scores, abs=0.01)
    assert set(scores) <= set(logged_tags(tmp_path / "board/valid"))


def test_the_best_checkpoint_has_the_highest_score_without_further_flags(tiny, tmp_path):
    run = tiny.train(tmp_path, f"{FLAGS} --best-checkpoint-metric rouge1")
    scores = [stats["rouge1"] for stats in run.stats("valid")]
    assert min(scores) < max(scores)
    assert torch.load(tmp_path / "checkpoint_best.pt")["extra_state"]["val_loss"] == max(scores)


def test_workers_share_the_sample(tiny, tmp_path):
    flags = "--lr 0 --stop-min-lr -1 --max-update 1 --no-save --eval-metrics rouge"
    flags += """ --eval-articles 5 --eval-decoding '{"beam": 1}' --cpu"""
    runs = tiny.train(tmp_path, flags), two_workers(f"{tiny.training_flags(tmp_path)} {flags}")
    alone, shared = (run.stats("valid")[0] for run in runs)
    assert (shared["rouge1"], shared["length"]) == (alone["rouge1"], alone["length"])
