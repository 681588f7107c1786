"""The papers' scripts: their settings in a dry run, and one table of each paper at smoke scale."""

import csv
import os
import shlex
import subprocess

import pytest
from support.samples import ROOT

from fairseq_factuality.cli.main import build_parser


def script(name, runs, **settings):
    environment = os.environ | {"RUNS": str(runs), "GPUS": "0", "DATASETS": "xsum"} | settings
    run = subprocess.run([ROOT / f"{name}.sh"], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    return run


def dry(name, tmp_path, **settings):
    lines = script(name, tmp_path, DRY_RUN="1", **{"GPUS": "2"} | settings).stdout.splitlines()
    assert not any(tmp_path.iterdir())
    return [shlex.split(line.partition(" > ")[0]) for line in lines]


def flags_of(commands, *words):
    """The values in the one command that has all these words, or words that end in them."""
    (found,) = [c for c in commands if all(any(w.endswith(end) for w in c) for end in words)]
    return dict(zip(found, [*found[1:], ""], strict=True))


def holds(found, expected):
    words = expected.split()
    return {flag: found.get(flag) for flag in words[::2]} == dict(
        zip(words[::2], words[1::2], strict=True)
    )


@pytest.mark.parametrize(
    ("dataset", "training", "decoding"),
    [
        (
            "xsum",
            "--update-freq 16 --total-num-update 15000 --negatives-per-article 5",
            "--beam 6 --min-len 10 --max-len-b 60 --lenpen 1",
        ),
        (
            "cnndm",
            "--update-freq 32 --total-num-update 20000 --negatives-per-article 4",
            "--beam 4 --min-len 55 --max-len-b 140 --lenpen 2",
        ),
    ],
)
def test_cliffs_bart_settings(tmp_path, dataset, training, decoding):
    commands = dry("eval/cliff_table6", tmp_path, DATASETS=dataset)
    found = flags_of(commands, "fairseq-train", "/cliff-syslowcon")
    assert holds(found, f"{training} --nproc-per-node 2 --max-tokens 1024 --lr 3e-5 --max-epoch 5")
    assert holds(found, "--warmup-updates 500 --clip-norm 0.1 --label-smoothing 0.1 --dropout 0.1")
    assert holds(found, "--arch factual_bart_large --article-weight equal --contrastive-weight 1")
    assert {"--fp16", "--no-second-view"} <= found.keys()
    assert found["--finetune-from-model"].endswith("pretrained/model.pt")
    assert holds(flags_of(commands, "import-model"), "import-model facebook/bart-large")
    assert holds(flags_of(commands, "summarize", "cliff-syslowcon.jsonl"), decoding)
    assert holds(flags_of(commands, "augment", "syslowcon"), f"{decoding} --threshold 0.21")
    assert holds(flags_of(commands, "fairseq-train", "unlikelihood"), "--unlikelihood-tokens all")


def test_small_scale_gives_every_method_the_same_updates_and_keeps_the_judge_out(tmp_path):
    commands = dry("eval/methods", tmp_path, GPUS="0", CPU_BF16="1", ARTICLES="400")
    trainings = [flags_of([command]) for command in commands if command[0] == "fairseq-train"]
    assert len(trainings) == 1 + 6 + 4 + 1  # the start, six rows, MSCL's sweep, and the baseline
    for found in trainings:
        assert holds(found, "--max-update 100 --batch-size 4") and "--autocast-bf16" in found
    for words in (["--rerank"], ["augment", "score"], ["augment", "mscl"]):
        assert "MiniLM" in flags_of(commands, *words)["--metric-model"]
    assert "--metric-model" not in flags_of(commands, "compare", "gold-5.jsonl")


def test_small_scale_can_be_cut_down_and_keep_equal_updates(tmp_path):
    batches = {"ARTICLES": "2000", "BATCH_ARTICLES": "8", "SUBSET_BATCH_ARTICLES": "4"}
    paraphrases = {"PARAPHRASED": "512", "TRANSLATOR_BEAMS": "1"}
    commands = dry("eval/methods", tmp_path, GPUS="0", MSCL_ALPHAS="0.8", **batches | paraphrases)
    for name, batch in {"cross-entropy": 8, "cliff-swapent": 8, "nli-0.8": 4, "gold-5": 4}.items():
        found = flags_of(commands, "fairseq-train", name)
        assert holds(found, f"--max-update 250 --batch-size {batch}")
    assert (flags_of(commands, "head")["-n"], flags_of(commands, "tail")["-n"]) == ("512", "+513")
    translating = flags_of(commands, "augment", "backtranslation")
    assert translating["augment"].endswith("first.jsonl") and translating["--candidates"] == "1"


def test_cliffs_pegasus_mines_with_bart_and_tests_on_5000(tmp_path):
    commands = dry("eval/cliff_table4", tmp_path, DATASETS="cnndm")
    assert holds(flags_of(commands, "augment", "regenent"), "--model facebook/bart-large-cnn")
    found = flags_of(commands, "fairseq-train", "/cliff-swapent")
    assert holds(found, "--optimizer adafactor --lr 1e-3 --max-update 210000 --batch-size 4")
    assert holds(found, "--nproc-per-node 2 --update-freq 1 --max-target-positions 128")
    sample = flags_of(commands, "select")
    assert sample["--sample"] == "5000" and flags_of(commands, "compare")["--data"] == sample["-o"]
    assert holds(flags_of(commands, "summarize", "cliff-batch.jsonl"), "--beam 8")
    for words in (
        c[c.index("fairseq-factuality") + 1 :] for c in commands if "fairseq-factuality" in c
    ):
        build_parser().parse_args(words)


def test_mscls_settings(tmp_path):
    commands = dry("eval/mscl_table5", tmp_path)
    assert holds(flags_of(commands, "filter"), "--metric summac_conv --top 10000")
    mining = flags_of(commands, "augment", "mscl")
    assert holds(mining, "--beam 10 --model google/pegasus-xsum --metric summac_conv")
    assert holds(flags_of(commands, "fairseq-train", "conv-0.9"), "--mscl-cap inf --mscl-alpha 0.9")
    assert flags_of(commands, "compare", "valid.jsonl")["--metrics"] == "rouge,summac_conv"
    assert holds(
        flags_of(commands, "fairseq-train", "cliff-maskent"), "--arch factual_pegasus_large"
    )


def test_gold_factuals_settings(tmp_path):
    commands = dry("eval/gold_table1", tmp_path)
    for penalty in ("0.1", "0.5", "1", "2", "5"):
        found = flags_of(commands, "fairseq-train", f"/gold-{penalty}")
        assert holds(found, f"--gold-penalty {penalty} --max-epoch 6")
    test, labels = flags_of(commands, "select"), flags_of(commands, "binarize")["--train"]
    assert (test["--sample"], test["--exclude"]) == ("1000", labels)
    assert holds(flags_of(commands, "compare"), f"--threshold-from {labels} --data {test['-o']}")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("smoke")


def assert_full(table, runs):
    text = (runs / f"tables/{table}.md").read_text()
    with (ROOT / f"eval/published/{table}.csv").open() as file:
        rows = [row["row"] for row in csv.DictReader(file) if row["part"] == "xsum"]
    assert all(f"| {row} " in text for row in rows) and "not run" not in text
    assert (
        "smoke scale" in text and r"\begin{tabular}" in (runs / f"tables/{table}.tex").read_text()
    )
    return text


def test_cliffs_table_6_at_smoke_scale_invents_no_judgment(runs):
    script("eval/cliff_table6", runs, SCALE="smoke")
    assert assert_full("cliff_table6", runs).count("not judged") == 2 * 4 * 6
    _, *items = csv.reader((runs / "sheets/cliff-xsum.csv").open(encoding="utf-8-sig"))
    assert len(items) == 8 * 4 and not any(cell for item in items for cell in item[4:])


def test_mscls_table_6_at_smoke_scale(runs):
    script("eval/mscl_table6", runs, SCALE="smoke", MSCL_ALPHAS="0.9")
    assert "quals†" in assert_full("mscl_table6", runs)


def test_gold_factuals_table_2_waits_for_judges(runs):
    assert "not judged" in script("eval/gold_table2", runs, SCALE="smoke").stdout
    header, *rows = csv.reader((runs / "sheets/gold.csv").open(encoding="utf-8-sig"))
    assert len(rows) == 2  # of eight test articles, six are in the training labels
    (runs / "judgments/gold").mkdir(parents=True)
    with (runs / "judgments/gold/test.csv").open("w") as file:
        csv.writer(file).writerows(
            [header, [*rows[0][:-1], "repetition"], [*rows[1][:-1], "Other"]]
        )
    second = script("eval/gold_table2", runs, SCALE="smoke")
    assert second.stderr.count("$ ") == 1 and r"50.0 \[30]" in assert_full("gold_table2", runs)
