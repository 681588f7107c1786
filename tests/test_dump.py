"""`fairseq-generate --dump-confidence`, and the places of tokens in text."""

import time

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.programs import PLUGIN, fairseq, started
from support.samples import demo_records, read_jsonl, write_jsonl
from support.training import token_probabilities

from fairseq_factuality.generation.articles import Articles
from fairseq_factuality.generation.forcing import force
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import load_model
from fairseq_factuality.text.subwords import BOS, EOS

HARD_TEXT = "Zoë 😀 paid £1.5m"


@pytest.fixture(scope="module")
def model(fluent):
    return load_model(str(fluent), CPU)


def assert_same_dumps(ours, theirs):
    """Another batch changes the last digits of a probability."""
    assert len(ours) == len(theirs)
    for a, b in zip(ours, theirs, strict=True):
        assert (a["id"], a["rank"], a["text"]) == (b["id"], b["rank"], b["text"])
        assert a["tokens"] == [pytest.approx(token, abs=1e-5) for token in b["tokens"]]


@pytest.mark.parametrize(
    "flags", ["", "--temperature 2", "--sampling --sampling-topk 3", "--diverse-beam-groups 3"]
)
@torch.no_grad()
def test_probabilities_equal_teacher_forced_ones(tiny, fluent, model, tmp_path, flags):
    """The tokens come from fairseq's own H lines, since text does not always encode back."""
    flags += f" --path {fluent} --nbest 3 --dump-confidence {tmp_path}/dump.jsonl"
    beams = fairseq("generate", f"{tiny.data} {PLUGIN} {flags}").lines("H")
    records, dump = read_jsonl(tiny.records), read_jsonl(tmp_path / "dump.jsonl")
    assert [(d["id"], d["rank"]) for d in dump] == [(r["id"], n) for r in records for n in range(3)]
    profile, compared = model.profile, 0
    for index, (line, symbols) in enumerate(zip(dump, beams, strict=True)):
        ids = [model.decoder.dictionary.index(symbol) for symbol in symbols.split()]
        source = profile.frame_source(
            profile.subwords.encode([records[index // 3]["source"]])[0], 160
        )
        logits, _ = model(torch.tensor([source]), None, torch.tensor([[EOS, BOS, *ids]]))
        expected = logits[0, 1:-1].softmax(dim=1)[range(len(ids)), ids].tolist()
        assert line["text"] == profile.subwords.decode(ids)
        assert [token["prob"] for token in line["tokens"]] == pytest.approx(expected, rel=1e-4)
        compared += len(ids)
    assert compared > 200


def test_offsets_of_accents_emoji_and_money(tiny, fluent, model, tmp_path):
    data = tiny.binarize([{"source": "A", "target": HARD_TEXT}], tmp_path / "data")
    flags = f"--path {fluent} --score-reference --dump-confidence {tmp_path}/dump.jsonl"
    fairseq("generate", f"{data} {PLUGIN} {flags}")
    (line,) = read_jsonl(tmp_path / "dump.jsonl")
    pieces = [line["text"][token["start"] : token["end"]] for token in line["tokens"]]
    assert line["text"] == HARD_TEXT
    assert (pieces.count("ë"), pieces.count("😀")) == (2, 4)  # a token for each byte
    assert "".join(pieces).endswith("paid£1.5m")
    expected = token_probabilities(model, "A", HARD_TEXT)[1:-1].tolist()
    assert [token["prob"] for token in line["tokens"]] == pytest.approx(expected, rel=1e-4)
    ((forced,),) = force(Articles(["A"], model), [[HARD_TEXT]], 100)
    assert [token._asdict() for token in forced.tokens] == [
        pytest.approx(token, rel=1e-4) for token in line["tokens"]
    ]


@given(st.lists(st.integers(0, 700), max_size=30))
def test_any_tokens_get_places_in_order_that_cover_the_text(model, ids):
    text, places = model.profile.subwords.decode_with_offsets(ids)
    places = [place for place in places if place]
    assert text == model.profile.subwords.decode(ids)
    assert places == sorted(places) and all(0 <= a <= b <= len(text) for a, b in places)
    covered = {offset for start, end in places for offset in range(start, end)}
    assert covered >= {offset for offset, letter in enumerate(text) if not letter.isspace()}


def test_shards_split_the_work_and_merge(cli, tiny, fluent, tmp_path):
    generate = f"{tiny.data} {PLUGIN} --path {fluent} --dump-confidence {tmp_path}"
    fairseq("generate", f"{generate}/whole.jsonl")
    runs = [
        fairseq("generate", f"{generate}/d.jsonl --num-shards 3 --shard-id 0"),
        fairseq("generate", f"{generate}/d.jsonl", RANK="1", WORLD_SIZE="3"),
        fairseq("generate", f"{generate}/d.jsonl --num-shards 3", SLURM_ARRAY_TASK_ID="2"),
    ]
    assert [len(run.lines("D")) for run in runs] == [4, 4, 4]
    cli(f"merge --data {tiny.records} -o {tmp_path}/d.jsonl")
    assert_same_dumps(read_jsonl(tmp_path / "d.jsonl"), read_jsonl(tmp_path / "whole.jsonl"))


def test_a_killed_dump_resumes(tiny, fluent, tmp_path):
    data = tiny.binarize(demo_records(), tmp_path / "data")
    generate = f"{data} {PLUGIN} --path {fluent} --batch-size 1 --dump-confidence {tmp_path}"
    journal = tmp_path / ".d.jsonl.journal"
    with started("generate", f"{generate}/d.jsonl") as (process, _):
        while process.is_alive() and not (journal.exists() and journal.read_text().count("\n") > 3):
            time.sleep(0.002)
        process.kill()
        process.join()
    assert not (tmp_path / "d.jsonl").exists()
    assert len(fairseq("generate", f"{generate}/d.jsonl").lines("D")) <= 36 - 3
    fairseq("generate", f"{generate}/whole.jsonl")
    assert (tmp_path / "d.jsonl").read_text() == (tmp_path / "whole.jsonl").read_text()
    assert not journal.exists()


@pytest.mark.parametrize(
    "strategy", ["syslowcon", "mscl --authors-filters --beam 3 --metric entity", "outputs"]
)
def test_a_dump_and_its_model_give_the_same_samples(cli, tiny, fluent, tmp_path, strategy):
    fairseq(
        "generate", f"{tiny.data} {PLUGIN} --path {fluent} --dump-confidence {tmp_path}/d.jsonl"
    )
    command = f"augment {tiny.records} --strategy {strategy} -o {tmp_path}"
    cli(f"{command}/model.jsonl --model {fluent}")
    cli(f"{command}/dump.jsonl --dump {tmp_path}/d.jsonl")
    assert read_jsonl(tmp_path / "model.jsonl") == read_jsonl(tmp_path / "dump.jsonl")


def test_a_dump_that_lacks_a_record_is_refused(cli, tiny, tmp_path):
    dump = write_jsonl(tmp_path / "d.jsonl", [{"id": "train-1", "text": "a"}])
    command = f"augment {tiny.records} --strategy syslowcon --dump {dump} -o {tmp_path}/o.jsonl"
    assert "line 1: this is not a line of a confidence dump" in cli(command, check=False).error
    write_jsonl(dump, [{"id": "train-1", "summary": "a"}])
    assert 'nothing for id "train-2"' in cli(command, check=False).error
