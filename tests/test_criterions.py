"""What must hold for every criterion, and each against one summary at a time."""

import math
import subprocess
import time

import pytest
import torch
from fairseq.utils import apply_to_sample
from support.programs import fairseq, started, two_workers
from support.samples import demo_records
from support.training import set_up, token_probabilities, weights
from torch.testing import assert_close

CRITERIONS = [
    "contrastive_ce",
    "unlikelihood",
    "mscl",
    "masked_ce",
    "grounding",
    "gold_factual --gold-horizon 5 --gold-ce-weight 0.5",
    "preference",
]
VARIANTS = [
    "contrastive_ce --contrastive-pooling entity",
    "contrastive_ce --contrastive-pooling last --no-projection",
    "unlikelihood --unlikelihood-tokens all",
    "mscl --mscl-cap inf",
    "gold_factual --gold-summaries target,negatives --gold-subwords first",
    "preference --preference-loss simpo",
    "preference --preference-loss brio",
]
IN_BATCH = "contrastive_ce --in-batch-negatives"
# With plain SGD, equal weights mean equal gradients. Adam would hide a wrong scale.
ONE_SGD_UPDATE = "--optimizer sgd --lr 0.05 --max-update 1 --disable-validation"


@pytest.mark.parametrize("criterion", CRITERIONS + VARIANTS)
def test_splitting_a_batch_changes_nothing(marked, criterion):
    setup = set_up(marked, f"--label-smoothing 0.1 --criterion {criterion}")

    def update(*batches):
        results = [setup.criterion(setup.model, setup.batch(batch)) for batch in batches]
        return setup.gradients(sum(r[0] for r in results) / sum(r[1] for r in results))

    for weight, by_sentence in (("tokens", False), ("tokens", True), ("equal", False)):
        setup.criterion.cfg.article_weight, setup.criterion.cfg.sentence_avg = weight, by_sentence
        parts = update([1], [0, 5, 2], [3, 4, *range(6, 12)])
        assert_close(parts, update(range(12)), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("criterion", [*CRITERIONS, *VARIANTS, IN_BATCH])
def test_every_parameter_gets_a_finite_gradient_from_a_bare_reference(marked, criterion, dtype):
    """Article 1 has no negatives, and the model is made almost certain of one token."""
    setup = set_up(marked, f"--criterion {criterion} --positives-per-article 0")
    setup.model.decoder.layers[-1].final_layer_norm.weight.data *= 30
    setup.model.to(dtype)
    for indices in ([1], [0, 1]):
        batch = setup.batch(indices)
        batch["marks"].zero_()  # no entities
        loss, size, _ = setup.criterion(setup.model, batch)
        assert loss.dtype == torch.float32 and loss.isfinite()
        assert all(gradient.isfinite().all() for gradient in setup.gradients(loss / size).values())


@pytest.mark.parametrize("criterion", [*CRITERIONS, *VARIANTS, IN_BATCH])
def test_the_device_is_never_asked_for_a_value(marked, criterion, monkeypatch):
    """Meta tensors have no values, so anything that would make a GPU wait raises here."""
    setup = set_up(marked, f"--criterion {criterion} --dropout 0.1 --attention-dropout 0.1")
    floats = []
    apply_to_sample(lambda tensor: floats.append(tensor.dtype == torch.float32), setup.batch())
    assert not any(floats)  # which --fp16 would halve
    batch = apply_to_sample(lambda tensor: tensor.to("meta"), setup.batch())
    setup.model.to("meta", torch.float16)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())  # knows no meta
    loss, _, _ = setup.criterion(setup.model, batch)
    assert {gradient.dtype for gradient in setup.gradients(loss).values()} == {torch.float16}


@pytest.mark.parametrize("criterion", CRITERIONS)
def test_update_freq_and_workers_give_the_same_update(marked, tmp_path, criterion):
    flags = f"--criterion {criterion} {ONE_SGD_UPDATE}"
    marked.train(tmp_path / "whole", f"{flags} --batch-size 12 --required-batch-size-multiple 1")
    marked.train(tmp_path / "parts", f"{flags} --update-freq 3")
    # Three batches over two workers, so one ends on a dummy. They also share out the likelihoods.
    flags += f" --update-freq 2 --cpu --likelihoods-dir {tmp_path}"
    two_workers(f"{marked.training_flags(tmp_path / 'workers')} {flags}")
    for other in ("parts", "workers"):
        assert_close(weights(tmp_path / other), weights(tmp_path / "whole"), atol=1e-5, rtol=1e-5)


def test_torchrun_launches_it(marked, tmp_path):
    launch = "torchrun --nproc-per-node 2 --local-addr 127.0.0.1 --standalone --no-python"
    flags = f"{marked.training_flags(tmp_path)} --criterion contrastive_ce --cpu --max-update 1"
    run = subprocess.run(f"{launch} fairseq-train {flags}".split(), capture_output=True, text=True)
    assert run.returncode == 0 and "training on 2 devices" in run.stdout, run.stderr


@pytest.mark.parametrize("criterion", CRITERIONS)
def test_a_killed_and_resumed_run_equals_an_unbroken_one(marked, tmp_path, criterion):
    flags = f"--criterion {criterion} --dropout 0.1 --attention-dropout 0.1 --cpu"
    flags += " --negatives-per-article 2 --save-interval-updates 2 --disable-validation"
    broken = tmp_path / "broken"
    with started("train", f"{marked.training_flags(broken)} {flags}") as (process, _):
        while process.is_alive() and not (broken / "checkpoint_2_4.pt").exists():
            time.sleep(0.005)
        process.kill()
        process.join()
    last = torch.load(broken / "checkpoint_last.pt")["optimizer_history"][-1]["num_updates"]
    flags += f" --max-update {last + 5}"
    assert marked.train(broken, flags).stats()[0]["num_updates"] == last + 1
    marked.train(tmp_path / "whole", flags)
    assert_close(weights(broken), weights(tmp_path / "whole"), atol=0, rtol=0)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["--fp16 --fp16-init-scale 1", "--amp", "--autocast-bf16"])
@pytest.mark.parametrize("criterion", CRITERIONS)
def test_half_precision_on_a_gpu_stays_near_fp32(marked, tmp_path, criterion, precision):
    flags = f"--criterion {criterion} --max-epoch 2 --no-save"
    half = fairseq("train", f"{marked.training_flags(tmp_path)} {flags} {precision}")
    full = marked.train(tmp_path, flags)
    assert half.stats("valid")[-1]["loss"] == pytest.approx(
        full.stats("valid")[-1]["loss"], rel=0.05
    )


ARTICLE, RIGHT, WRONG = demo_records()[0]["source"], "the bridge will close", "the Zog will close"


def plain_loss(name, right, wrong, in_span):
    """Each criterion's summed loss, from the tokens' probabilities, EOS included."""
    bos, *right = right
    ce, n = -sum(map(math.log, [bos, *right])), len(right) + 1
    wrong = wrong[1:]
    gap = sum(map(math.log, right)) / len(right) - sum(map(math.log, wrong)) / len(wrong)
    if name == "unlikelihood":
        return ce - 50 * sum(math.log(1 - wrong[i]) for i in in_span)
    if name == "mscl":
        return 0.8 * ce - 0.2 * n * sum(min(-math.log(p), 7) for p in wrong) / len(wrong)
    if name == "gold_factual":
        return sum(
            -math.log(p) * (-2 * p if i in in_span else 0.15 * p) for i, p in enumerate(wrong)
        )
    if name == "simpo":
        return ce + n * math.log(1 + math.exp(1 - 2 * gap))
    return ce + n * math.log(2)  # DPO, while the model is still its own reference


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("unlikelihood", "unlikelihood --unlikelihood-weight 50"),
        ("mscl", "mscl --mscl-cap 7"),
        ("gold_factual", "gold_factual --gold-summaries negatives --gold-reward-floor 0"),
        ("simpo", "preference --preference-loss simpo"),
        ("dpo", "preference"),
    ],
)
def test_the_loss_equals_one_summary_at_a_time(tiny, tmp_path, name, flags):
    negative = {"text": WRONG, "spans": [[4, 7, "extrinsic"]]}
    records = [{"source": ARTICLE, "target": RIGHT, "negatives": [negative]}]
    setup = set_up(tiny, f"--criterion {flags}", tiny.binarize(records, tmp_path / "data"))
    right, wrong = (token_probabilities(setup.model, ARTICLE, t).tolist() for t in (RIGHT, WRONG))
    in_span = range(*map(len, setup.model.profile.subwords.encode(["the", "the Zog"])))
    loss, _, _ = setup.criterion(setup.model, setup.batch())
    assert loss.item() == pytest.approx(plain_loss(name, right, wrong, in_span), rel=1e-4)


def test_which_tokens_count_as_errors(tiny, tmp_path):
    spans = [[0, 3, "extrinsic"], [8, 11, "world_knowledge"]]
    annotated = [{"text": "Zog and Qix", "spans": spans}, "not checked"]
    data = tiny.binarize([{"source": ARTICLE, "annotated": annotated}], tmp_path / "data")

    def tokens(flags):
        setup = set_up(tiny, f"--criterion gold_factual {flags}", data)
        loss, size, log = setup.criterion(setup.model, setup.batch())
        return size, log["error_tokens"].item(), loss.item()

    subwords = set_up(tiny, "").model.profile.subwords
    whole, zog, qix = map(len, subwords.encode(["Zog and Qix", "Zog", " Qix"]))
    assert tokens("")[:2] == (whole + 1, zog)
    assert tokens("--penalize-world-knowledge")[1] == zog + qix
    assert tokens("--gold-subwords first")[2] > tokens("")[2]
