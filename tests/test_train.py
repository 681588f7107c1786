"""Training through the real fairseq-train."""

import pytest
from support.samples import demo_records, grouped_records
from tiny_models import save_tiny_bart

CONTRASTIVE = "--criterion contrastive_ce"


@pytest.mark.parametrize(
    "criterion",
    [
        "contrastive_ce --no-projection --contrastive-temperature 0.01 --contrastive-pooling last",
        "unlikelihood --unlikelihood-tokens all --unlikelihood-weight 100",
        "mscl --mscl-cap inf",
        "gold_factual --gold-summaries negatives --annotated-per-article 1 --gold-penalty 100",
        "preference --preference-loss simpo",
    ],
)
def test_negatives_change_each_epoch_with_loader_workers(tiny, tmp_path, criterion):
    frozen = "--lr 0 --stop-min-lr -1 --max-epoch 3 --no-save --num-workers 1"
    run = tiny.train(tmp_path, f"--criterion {criterion} {frozen} --negatives-per-article 1")
    assert len({epoch["loss"] for epoch in run.stats("train")}) == 3
    assert len({epoch["loss"] for epoch in run.stats("valid")}) == 1


def test_a_run_resumes_under_the_criterions_other_name(tiny, tmp_path):
    tiny.train(tmp_path, f"{CONTRASTIVE} --max-update 1")
    run = tiny.train(tmp_path, "--criterion contrastive_label_smoothed --max-update 2")
    assert [update["num_updates"] for update in run.stats()] == [2]


def test_bf16_autocast_stays_near_fp32(tiny, tmp_path):
    flags = f"{CONTRASTIVE} --max-epoch 1 --no-save --attention-dropout 0.01"
    full, half = (
        tiny.train(tmp_path, f"{flags} {f}").stats("valid")[0] for f in ("", "--autocast-bf16")
    )
    assert half["ppl"] != full["ppl"]
    assert half["loss"] == pytest.approx(full["loss"], rel=0.02)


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
        ("--contrastive-pooling entity", "--mark-entities"),
        ("--criterion masked_ce", "--strategy unsupported"),
        ("--criterion gold_factual --gold-summaries annotated", "--gold-summaries target"),
        ("--criterion preference --preference-score nli", "stores no score nli"),
        ("--eval-metrics bleu", "Choose from rouge"),
        ("--eval-metrics rouge --eval-decoding beam=2", "JSON object"),
        ("--eval-metrics entity --spacy-model xx_none", "spacy download"),
        ("--best-checkpoint-metric rouge", "rougeL"),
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
