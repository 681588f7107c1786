"""Training through the real fairseq-train."""

import subprocess

import pytest
from support.programs import fairseq
from support.samples import demo_records, grouped_records, save_tiny_bart
from support.training import weights
from torch.testing import assert_close

CONTRASTIVE = "--criterion contrastive_ce"
# With plain SGD, equal weights mean equal gradients. Adam would hide a wrong scale.
ONE_SGD_UPDATE = "--optimizer sgd --lr 0.05 --max-update 1 --disable-validation"


def test_the_model_learns_to_tell_negatives_from_positives(tiny, tmp_path):
    run = tiny.train(tmp_path, f"{CONTRASTIVE} --max-epoch 25 --lr 5e-3 --no-save")
    first, *_, last = run.stats("valid")
    assert last["ce_loss"] < first["ce_loss"] - 2
    assert last["contrastive_loss"] < first["contrastive_loss"] - 0.3
    assert first["pos_sim"] - first["neg_sim"] < 0.1 < 0.5 < last["pos_sim"] - last["neg_sim"]
    assert last["contrasted"] == 9 / 12


def test_update_freq_and_workers_give_the_same_update(tiny, tmp_path):
    flags = f"{CONTRASTIVE} {ONE_SGD_UPDATE}"
    tiny.train(tmp_path / "whole", f"{flags} --batch-size 12 --required-batch-size-multiple 1")
    tiny.train(tmp_path / "parts", f"{flags} --update-freq 3")
    # Three batches over two workers: one worker ends on a dummy batch.
    workers = f"{tiny.training_flags(tmp_path / 'workers')} {flags} --update-freq 2 --cpu"
    workers += " --distributed-world-size 2 --distributed-backend gloo --ddp-backend legacy_ddp"
    launch = (
        "torchrun --nproc-per-node 2 --local-addr 127.0.0.1 --standalone --no-python fairseq-train"
    )
    subprocess.run([*launch.split(), *workers.split()], check=True, capture_output=True)
    for other in ("parts", "workers"):
        assert_close(weights(tmp_path / other), weights(tmp_path / "whole"), atol=1e-5, rtol=1e-5)


def test_a_resumed_run_equals_an_unbroken_one_under_either_name(tiny, tmp_path):
    flags = "--dropout 0.1 --attention-dropout 0.1 --negatives-per-article 2 --num-workers 1"
    tiny.train(tmp_path / "whole", f"{CONTRASTIVE} {flags} --max-update 8")
    tiny.train(tmp_path / "broken", f"{CONTRASTIVE} {flags} --max-update 4")
    tiny.train(
        tmp_path / "broken", f"--criterion contrastive_label_smoothed {flags} --max-update 8"
    )
    assert_close(weights(tmp_path / "broken"), weights(tmp_path / "whole"), atol=0, rtol=0)


def test_negatives_change_each_epoch_with_loader_workers(tiny, tmp_path):
    frozen = "--lr 0 --stop-min-lr -1 --max-epoch 3 --no-save --num-workers 1"
    run = tiny.train(tmp_path, f"{CONTRASTIVE} {frozen} --negatives-per-article 1")
    assert len({epoch["neg_sim"] for epoch in run.stats("train")}) == 3
    assert len({epoch["neg_sim"] for epoch in run.stats("valid")}) == 1


def test_bf16_autocast_stays_near_fp32(tiny, tmp_path):
    flags = f"{CONTRASTIVE} --max-epoch 1 --no-save --attention-dropout 0.01"
    full, half = (
        tiny.train(tmp_path, f"{flags} {f}").stats("valid")[0] for f in ("", "--autocast-bf16")
    )
    assert half["loss"] != full["loss"]
    assert half["loss"] == pytest.approx(full["loss"], rel=0.02)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["--fp16 --fp16-init-scale 1", "--amp", "--autocast-bf16"])
def test_half_precision_on_a_gpu_stays_near_fp32(tiny, tmp_path, precision):
    flags = f"{CONTRASTIVE} --max-epoch 2 --no-save"
    half = fairseq("train", f"{tiny.training_flags(tmp_path)} {flags} {precision}").stats("valid")
    assert half[-1]["loss"] == pytest.approx(
        tiny.train(tmp_path, flags).stats("valid")[-1]["loss"], rel=0.05
    )


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--task translation", "Add --task factual_summarization"),
        ("--arch bart_base", "factual_bart_base"),
        ("--encoder-attention-heads 4", "--encoder-attention-heads 2"),
        ("--activation-fn relu", "has activation_fn gelu"),
        ("--finetune-from-model modle.pt", "no checkpoint at modle.pt"),
        ("--restore-file modle.pt", "no checkpoint at modle.pt"),
        ("--negatives swapnet", "['other', 'swapent']"),
        ("--valid-subset dev", 'no "dev" split'),
        ("--max-batch-summaries 3", "Raise that"),
        ("--no-second-view --positives-per-article 0", "drop --no-second-view"),
        ("--fp16", "need a GPU"),
        ("--bf16", "--autocast-bf16"),
    ],
)
def test_a_wrong_flag_stops_with_the_fix(tiny, tmp_path, flags, remedy):
    run = tiny.train(tmp_path, f"{CONTRASTIVE} --max-update 1 {flags}", check=False)
    assert remedy in run.error


def test_wrong_data_stops_with_the_fix(cli, tiny, tmp_path):
    def error(data):
        return tiny.train(tmp_path, f"{CONTRASTIVE} --max-update 1", data=data, check=False).error

    assert "augment --strategy swapent" in error(tiny.binarize(demo_records(), tmp_path / "bare"))
    assert "fairseq-factuality binarize" in error(tmp_path / "nowhere")
    other = tiny._replace(imported=save_tiny_bart(tmp_path / "model", tokens=650))
    assert "another dictionary" in error(other.binarize(grouped_records(), tmp_path / "other"))
