"""Steps, their spread over workers, and `improve`."""

import json
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.samples import ROOT, demo_records, read_jsonl, write_jsonl

from fairseq_factuality.errors import InputError
from fairseq_factuality.models.loading import load_checkpoint
from fairseq_factuality.reports.choice import choose
from fairseq_factuality.workflows import steps
from fairseq_factuality.workflows.steps import Steps
from fairseq_factuality.workflows.workers import Workers

UPPER = shlex.join([sys.executable, "-c", "import sys; print(open(sys.argv[1]).read().upper())"])


def test_a_step_runs_again_only_if_its_input_flags_or_output_changed(cli, tmp_path):
    source, output = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text("a")

    def runs(more=""):
        return "$ " in cli(f"step -o {output} --capture -- {UPPER} {source} {more}").err

    assert (runs(), runs(), output.read_text()) == (True, False, "A\n")
    source.write_text("b")
    assert (runs(), runs(), output.read_text()) == (True, False, "B\n")
    assert (runs("--flag"), runs("--flag")) == (True, False)
    output.unlink()
    assert runs("--flag")


def test_a_failed_step_is_not_done_and_a_users_file_is_kept(cli, tmp_path):
    step = f"step -o {tmp_path}/out.txt --capture -- {UPPER} {tmp_path}/missing.txt"
    for _ in range(2):
        assert "status 1" in cli(step, check=False).error
    (tmp_path / "mine.txt").write_text("mine")
    assert "no step wrote it" in cli(step.replace("out.txt", "mine.txt"), check=False).error
    assert (tmp_path / "mine.txt").read_text() == "mine"
    assert not (tmp_path / "out.txt").exists()


def test_training_resumes_unless_its_settings_changed(monkeypatch, tmp_path):
    folder, resumed = tmp_path / "run", []

    def killed(command, _):
        resumed.append((folder / "checkpoint_last.pt").exists())
        folder.mkdir(exist_ok=True)
        (folder / "checkpoint_last.pt").write_text(command[2])
        raise KeyboardInterrupt

    monkeypatch.setattr(steps, "_execute", killed)
    for rate, gpus in (("1", 1), ("1", 8), ("2", 1)):
        with pytest.raises(KeyboardInterrupt):
            Steps(Workers(gpus)).run([folder], ["fairseq-train", "--lr", rate])
    assert resumed == [False, True, False]
    assert (tmp_path / "run.old1/checkpoint_last.pt").read_text() == "1"


def value(words, flag):
    return int(words[words.index(flag) + 1]) if flag in words else 1


@given(st.integers(1, 16), st.sampled_from([1, 2, 4]), st.integers(1, 8), st.integers(1, 16))
def test_an_update_has_as_many_articles_on_any_number_of_gpus(gpus, nodes, size, batches):
    command = ["fairseq-train", "--batch-size", str(size), "--update-freq", str(4 * batches)]
    (words,) = Workers(gpus, nodes).spread(command)
    flags = ("--nnodes", "--nproc-per-node", "--batch-size", "--update-freq")
    found_nodes, per_node, own_size, own_batches = (value(words, flag) for flag in flags)
    assert found_nodes * per_node * own_size * own_batches == size * 4 * batches
    assert found_nodes == nodes and per_node <= gpus and own_size <= size
    assert (words[0] == "srun") == (nodes > 1)


def test_workers_by_hand():
    (words,) = Workers(5).spread(["fairseq-train", "--max-tokens", "9", "--update-freq", "32"])
    assert (value(words, "--nproc-per-node"), value(words, "--update-freq")) == (4, 8)
    with pytest.raises(InputError, match="3 nodes"):
        Workers(1, 3).spread(["fairseq-train", "--update-freq", "32"])


def test_a_step_on_two_workers_gives_what_one_does(cli, trained, tmp_path):
    command = f"summarize {ROOT}/demo/test.jsonl --model {trained} --cpu -o {tmp_path}/"
    cli(f"{command}one.jsonl")
    cli(f"step --gpus 2 -o {tmp_path}/two.jsonl -- fairseq-factuality {command}two.jsonl")
    assert (tmp_path / "two.shard1of2.jsonl").exists()
    assert read_jsonl(tmp_path / "two.jsonl") == read_jsonl(tmp_path / "one.jsonl")


def test_the_choice_is_the_most_factual_within_the_budget():
    changes = {"base": (None, None), "a": (-0.5, 3), "b": (-1.5, 9), "c": (2, 1), "d": (4, -1)}
    systems = {k: {"rougeL": {"change": r}, "e": {"change": e}} for k, (r, e) in changes.items()}
    found = [choose({"systems": systems}, "e", budget) for budget in (2, 1, 0, -3)]
    assert found == ["b", "a", "c", None]


def test_improve_trains_chooses_resumes_and_may_keep_the_original(cli, fluent, tmp_path):
    records = demo_records()
    train, valid = write_jsonl(tmp_path / "train.jsonl", records[12:]), ROOT / "demo/test.jsonl"
    output = tmp_path / "out"
    command = f"improve --model {fluent} --train {train} --valid {valid} -o {output} --cpu"
    # So few updates remove names only under a heavy penalty.
    command += " --train-flags '--grounding-absent 1000 --grounding-redirect 0'"
    command += " --novel-word-cost 1000"
    command += " --lr 5e-3 --checkpoints 2 --max-len-b 50 --rouge-budget"
    first = cli(f"{command} 100")
    assert "should take about" in first.err and "$ fairseq-train" in first.err
    assert any("replaces" in r["target"] for r in read_jsonl(output / "work/mined.jsonl"))
    systems = json.loads((output / "work/valid.json").read_text())["systems"]
    assert list(systems) == ["before", "update 3", "the end"]
    best = max(systems, key=lambda name: systems[name]["entity"]["mean"])
    assert best != "before" and f"after ({best})" in (output / "report.html").read_text()
    original = load_checkpoint(str(fluent)).fingerprint
    assert load_checkpoint(str(output / "model")).fingerprint != original
    again = cli(f"{command} 100")
    assert "$ " not in again.err and again.out == first.out
    strict = cli(f"{command} -100")
    assert "is the original model" in strict.err and "fairseq-train" not in strict.err
    assert load_checkpoint(str(output / "model")).fingerprint == original


def test_improve_refuses_bad_data_before_any_work(cli, tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", [{"source": "No reference."}])
    command = f"improve --model none --train {ROOT}/demo/train.jsonl --valid {data} -o {tmp_path}/o"
    assert "line 1" in cli(command, check=False).error
    assert not (tmp_path / "o").exists()


def test_improve_refuses_a_model_for_no_chosen_metric(cli, tmp_path):
    data = ROOT / "demo/train.jsonl"
    command = f"improve --model none --train {data} --valid {data} -o {tmp_path}/o"
    assert "no chosen metric" in cli(f"{command} --metric-model nli=x", check=False).error
