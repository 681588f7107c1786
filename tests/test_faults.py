"""Full disks, missing models, huge articles and no network."""

import json
import os
import resource
import subprocess

import pytest
from support.samples import demo_records, read_jsonl, write_jsonl


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_little_space(command, **options):
    """No file can grow past 3 kB, which fails a write as a full disk does."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    return subprocess.run(
        command.split(), preexec_fn=limit, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize(
    "command",
    [
        "import-data {tiny.records}",
        "binarize --train {tiny.records} --model {tiny.imported}",
        "import-model {tiny.imported}",
        "export-model {tiny.imported}",
    ],
)
def test_a_full_disk_leaves_the_old_output_whole(cli, tiny, tmp_path, command):
    command = f"{command.format(tiny=tiny)} -o {tmp_path}/out"
    cli(command)
    before = contents(tmp_path)
    run = with_little_space(f"fairseq-factuality {command}")
    assert run.returncode == 1 and "free space" in run.stderr and "Traceback" not in run.stderr
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_last_checkpoint_whole(tiny, tmp_path):
    tiny.train(tmp_path, "--max-update 1")
    before = contents(tmp_path)
    run = with_little_space(f"fairseq-train {tiny.training_flags(tmp_path)} --cpu --max-update 2")
    assert run.returncode == 1 and "Saving checkpoint" in run.stdout
    assert {p: data for p, data in contents(tmp_path).items() if p.suffix != ".tmp"} == before


def test_a_private_output_stays_private(cli, tiny, tmp_path):
    (tmp_path / "out").touch(mode=0o600)
    cli(f"import-data {tiny.records} -o {tmp_path}/out")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_model_that_cannot_be_downloaded_gets_a_remedy(tiny, tmp_path):
    command = f"fairseq-factuality summarize {tiny.records} --model nobody/nothing -o {tmp_path}/o"
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    run = subprocess.run(command.split(), env=offline, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and "give a local folder" in line
    assert not list(tmp_path.iterdir())


def test_fp16_without_a_gpu_gets_a_remedy(cli, tiny, tmp_path):
    command = f"summarize {tiny.records} --model {tiny.imported} --cpu --fp16 -o {tmp_path}/o"
    assert "use --bf16" in cli(command, check=False).error


def test_an_article_of_100_000_words_goes_through_every_step(cli, tiny, tmp_path):
    record = demo_records()[1]
    record["source"] = f"{record['source']} " * 2400
    assert len(record["source"].split()) > 100_000
    path = write_jsonl(tmp_path / "in.jsonl", [record])
    run = cli(f"augment {path} --strategy swapent,fcsample -o {tmp_path}/aug.jsonl")
    assert "parsed only to character 50,000" in run.err
    data = tiny.binarize(read_jsonl(tmp_path / "aug.jsonl"), tmp_path / "data")
    run = tiny.train(
        tmp_path, "--criterion contrastive_ce --max-tokens 50 --max-update 1", data=data
    )
    assert "1 cut to 160 tokens" in run.out and run.stats()[0]["bsz"] == 1
    run = cli(f"summarize {path} --model {tmp_path}/checkpoint_last.pt -o {tmp_path}/out.jsonl")
    assert "1  articles cut" in run.err
    run = cli(f"score {tmp_path}/out.jsonl --data {path} --metrics rouge,entity,guards --json")
    assert json.loads(run.out)["scores"]["length"] > 0
