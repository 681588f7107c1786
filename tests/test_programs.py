"""The installed executables, from another folder."""

import os
import subprocess
import sys

from support.samples import ROOT, read_jsonl


def test_the_demo_runs_from_raw_text_to_scores(tiny, tmp_path):
    settings = {"MODEL": str(tiny.transformers), "EPOCHS": "1", "OUT": "my run"}
    command = [ROOT / "demo/run.sh", ROOT / "demo"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "neg_sim" in run.stdout and "rougeL" in run.stdout
    assert len(read_jsonl(tmp_path / "my run/summaries.jsonl")) == 8


def test_commands_without_a_model_import_neither_torch_nor_fairseq(tiny, tmp_path):
    (tmp_path / "out.txt").write_text("a\n" * 12)
    code = f"""
import sys
from fairseq_factuality.cli.main import main
assert main("import-data {tiny.records} -o r.jsonl".split()) == 0
assert main("binarize --train r.jsonl --model {tiny.imported} -o data".split()) == 0
assert main("score out.txt --data r.jsonl --metrics rouge".split()) == 0
assert not {{"torch", "fairseq", "spacy", "transformers"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_training_imports_neither_spacy_nor_transformers(tmp_path):
    code = """
import sys, fairseq
before = set(sys.modules)
import fairseq_factuality.tasks
assert not {"spacy", "transformers"} & (set(sys.modules) - before)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_doctor_names_what_is_missing(cli, monkeypatch):
    monkeypatch.setattr("fairseq_factuality.doctor.DEFAULT_PIPELINE", "xx_missing")
    run = cli("doctor", check=False)
    (missing,) = [line for line in run.out.splitlines() if line.startswith("MISSING")]
    assert run.status == 1 and "python -m spacy download xx_missing" in missing
