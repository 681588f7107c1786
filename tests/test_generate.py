"""Decoding through fairseq-generate, fairseq-interactive and `summarize`."""

import shutil

import pytest
import transformers
from fairseq import checkpoint_utils
from support.programs import PLUGIN, fairseq
from support.samples import read_jsonl

import fairseq_factuality


@pytest.fixture
def summarize(cli, tiny, tmp_path):
    def run(model, flags=""):
        cli(f"summarize {tiny.records} --model {model} -o {tmp_path}/out.jsonl {flags}")
        outputs = read_jsonl(tmp_path / "out.jsonl")
        assert [row["id"] for row in outputs] == [row["id"] for row in read_jsonl(tiny.records)]
        return [" ".join(row["summary"].splitlines()) for row in outputs]

    return run


@pytest.mark.parametrize("flags", ["", "--beam 5 --max-len-b 12 --no-repeat-ngram-size 0"])
def test_every_program_gives_the_same_text(tiny, trained, summarize, tmp_path, flags):
    expected = summarize(trained, flags)
    assert len(set(expected)) > 4
    generate = f"{PLUGIN} --path {trained} {flags}"
    assert fairseq("generate", f"{tiny.data} {generate} --batch-size 5").lines("D") == expected
    articles = tmp_path / "articles.txt"
    articles.write_text("".join(row["source"] + "\n" for row in read_jsonl(tiny.records)))
    assert (
        fairseq("interactive", f"{tmp_path} {generate} --input {articles}").lines("D") == expected
    )


def test_settings_follow_the_checkpoint_unless_a_flag_is_given(tiny, trained):
    def run(flags):
        return fairseq("generate", f"{tiny.data} {PLUGIN} --path {trained} {flags}")

    saved = run("")
    assert "with beam=3" in saved.out
    assert max(len(line.split()) for line in saved.lines("P")) == 21  # BOS, 19 tokens and EOS
    assert "with beam=5" in run("--beam 5").out  # which is also fairseq's default


def test_no_ngram_repeats(tiny):
    def repeats(size):
        flags = f"--path {tiny.imported}/model.pt --nbest 3 --no-repeat-ngram-size {size}"
        beams = [
            line.split() for line in fairseq("generate", f"{tiny.data} {PLUGIN} {flags}").lines("H")
        ]
        trigrams = [list(zip(beam, beam[1:], beam[2:], strict=False)) for beam in beams]
        return sum(len(found) - len(set(found)) for found in trigrams)

    assert repeats(0) > 0
    assert repeats(3) == 0


def test_greedy_output_equals_transformers(tiny, summarize):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.transformers)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny.transformers)
    articles = [row["source"] for row in read_jsonl(tiny.records)]
    inputs = tokenizer(articles, padding=True, truncation=True, max_length=160, return_tensors="pt")
    texts = tokenizer.batch_decode(model.generate(**inputs, num_beams=1), skip_special_tokens=True)
    assert summarize(tiny.transformers, "--beam 1") == [
        " ".join(t.strip().splitlines()) for t in texts
    ]


def test_a_checkpoint_needs_neither_its_data_nor_its_first_model(tiny, summarize, tmp_path):
    copy = tiny._replace(
        imported=shutil.copytree(tiny.imported, tmp_path / "model"),
        data=shutil.copytree(tiny.data, tmp_path / "data"),
    )
    copy.train(tmp_path, "--max-update 1")
    before = summarize(tmp_path / "checkpoint_last.pt")
    shutil.rmtree(copy.imported), shutil.rmtree(copy.data)
    assert summarize(tmp_path / "checkpoint_last.pt") == before
    fairseq_factuality.register()
    (model,), _, _ = checkpoint_utils.load_model_ensemble_and_task(
        [f"{tmp_path}/checkpoint_last.pt"]
    )
    assert model.profile.decoding.beam == 3


def test_references_can_be_scored(tiny, trained):
    run = fairseq("generate", f"{tiny.data} {PLUGIN} --path {trained} --score-reference")
    assert run.lines("D") == [row["target"] for row in read_jsonl(tiny.records)]


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--user-dir fairseq_factuality --path {model}", "Add --task"),
        (PLUGIN + " --path modle.pt", "no checkpoint at modle.pt"),
        (PLUGIN + " --path {model} --max-len-b 3", "Lower --min-len"),
    ],
)
def test_a_wrong_flag_stops_with_the_fix(tiny, trained, flags, remedy):
    run = fairseq("generate", f"{tiny.data} {flags.format(model=trained)}", check=False)
    assert remedy in run.error


@pytest.mark.gpu
def test_fp16_decoding_agrees_between_programs(tiny, trained, summarize):
    generated = fairseq("generate", f"{tiny.data} {PLUGIN} --path {trained} --fp16 --batch-size 1")
    assert generated.lines("D") == summarize(trained, "--fp16 --max-tokens 1")
