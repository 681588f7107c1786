"""Resuming and sharding."""

import subprocess
import time

import pytest
from support.samples import demo_records, read_jsonl, write_jsonl

from fairseq_factuality.corpus.journal import Journal
from fairseq_factuality.corpus.shards import Shard
from fairseq_factuality.errors import InputError

EVERY_KIND = "swapent,maskent,maskrel,regenent,regenrel,syslowcon,fcsample,mscl"


@pytest.fixture
def command(fluent, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", demo_records()[12:21])
    flags = f"--model {fluent} --infill-model {fluent} --wordnet none --max-prompts 2"
    flags += " --max-len-b 50 --threshold 0.9 --metric entity"
    return f"augment {path} --strategy {EVERY_KIND} {flags} -o {tmp_path}"


def test_a_killed_and_resumed_run_and_three_shards_equal_an_unbroken_run(cli, command, tmp_path):
    cli(f"{command}/whole.jsonl")
    whole = read_jsonl(tmp_path / "whole.jsonl")
    origins = {negative["origin"] for record in whole for negative in record["negatives"]}
    assert origins == set(EVERY_KIND.split(","))

    journal = tmp_path / ".broken.jsonl.journal"
    process = subprocess.Popen(f"fairseq-factuality {command}/broken.jsonl --chunk-size 1".split())
    while process.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 2):
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert not (tmp_path / "broken.jsonl").exists()
    journal.write_text(journal.read_text().replace('"train-13"', '"not redone"') + '[{"id": "tor')
    cli(f"{command}/broken.jsonl --max-tokens 1")
    assert read_jsonl(tmp_path / "broken.jsonl") == [whole[0] | {"id": "not redone"}, *whole[1:]]
    assert not journal.exists()

    merge = f"merge --data {tmp_path}/in.jsonl -o {tmp_path}/parts.jsonl"
    for shard in range(3):
        assert "shard" in cli(merge, check=False).error
        cli(f"{command}/parts.jsonl --num-shards 3 --shard-id {shard}")
        assert len(read_jsonl(tmp_path / f"parts.shard{shard}of3.jsonl")) == 3
    cli(merge)
    assert read_jsonl(tmp_path / "parts.jsonl") == whole
    assert "in no shard" in cli(f"{merge} {tmp_path}/parts.shard0of3.jsonl", check=False).error


@pytest.mark.parametrize("change", ["seed", "input", "nothing"])
def test_work_from_other_settings_or_input_is_never_mixed_in(cli, tmp_path, monkeypatch, change):
    records = demo_records()[:4]
    command = (
        f"augment {write_jsonl(tmp_path / 'in.jsonl', records)} --strategy swapent -o {tmp_path}/o"
    )

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("fairseq_factuality.cli.augment.write_objects", stop)
        assert cli(command, check=False).status == 130
    journal = tmp_path / ".o.journal"
    journal.write_text(journal.read_text().replace('"train-1"', '"old"'))
    if change == "input":
        write_jsonl(tmp_path / "in.jsonl", records[:3])
    cli(command + " --seed 2" * (change == "seed"))
    assert (read_jsonl(tmp_path / "o")[0]["id"] == "old") is (change == "nothing")


def test_two_runs_cannot_write_one_output(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", demo_records())
    second = f"fairseq-factuality augment {path} --strategy swapent -o {tmp_path}/o"
    with Journal(tmp_path / "o", 1) as journal:
        assert not list(journal)
        assert (
            "another run" in subprocess.run(second.split(), capture_output=True, text=True).stderr
        )


@pytest.mark.parametrize(
    ("environment", "flags", "shard"),
    [
        ({}, (None, None), (0, 1)),
        ({"RANK": 2, "WORLD_SIZE": 4}, (None, None), (2, 4)),
        ({"RANK": 2, "WORLD_SIZE": 4}, (None, 1), (0, 1)),
        ({"ID": 5, "MIN": 1, "STEP": 2, "COUNT": 3}, (None, None), (2, 3)),
        ({"ID": 5, "MIN": 5, "COUNT": 1}, (None, 8), (5, 8)),
        ({}, (None, 3), None),
        ({}, (3, 3), None),
    ],
)
def test_which_shard(monkeypatch, environment, flags, shard):
    for name, value in environment.items():
        prefix = "" if name in ("RANK", "WORLD_SIZE") else "SLURM_ARRAY_TASK_"
        monkeypatch.setenv(prefix + name, str(value))
    if shard:
        assert Shard.find(*flags) == shard
    else:
        with pytest.raises(InputError, match="--shard-id"):
            Shard.find(*flags)
