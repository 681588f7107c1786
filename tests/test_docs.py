"""The manual's commands run, and its reference is the program's own."""

import os
import re
import shutil
import subprocess

from support.samples import ROOT, read_jsonl

from fairseq_factuality.cli.main import build_parser
from fairseq_factuality.criterions.base import FactualCriterion
from fairseq_factuality.tasks.config import SummarizationConfig

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_your_own_data_runs_with_no_network(tiny, tmp_path):
    """On the clinical notes, with a tiny model in place of BART and no hub."""
    shutil.copytree(ROOT / "demo/clinical", tmp_path, dirs_exist_ok=True)
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/own-data.md").read_text(), re.S))
    script = script.replace("facebook/bart-base", str(tiny.transformers)).replace("--fp16", "--cpu")
    run = subprocess.run(
        ["bash", "-euc", script],
        cwd=tmp_path,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-2000:]
    negatives = [
        n for record in read_jsonl(tmp_path / "train.aug.jsonl") for n in record["negatives"]
    ]
    swapped_in = {n["text"][slice(*n["spans"][0][:2])].lower() for n in negatives}
    assert swapped_in & set((tmp_path / "drugs.txt").read_text().splitlines())
    assert swapped_in & set((tmp_path / "doses.txt").read_text().splitlines())
    assert "Factuality report" in (tmp_path / "report.html").read_text()


def test_every_command_and_flag_is_in_the_reference():
    reference = (ROOT / "docs/commands.md").read_text()
    (commands,) = build_parser()._subparsers._group_actions
    for name, parser in commands.choices.items():
        assert f"`{name}" in reference
        for action in parser._actions[1:]:
            assert not action.option_strings or any(
                f"`{flag}`" in reference for flag in action.option_strings
            ), action


def test_every_training_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    configs = [kind.__init__.__annotations__["cfg"] for kind in FactualCriterion.__subclasses__()]
    for config in (SummarizationConfig, *configs):
        for name, field in config.__dataclass_fields__.items():
            if not re.match("filled in|always so|$", field.metadata.get("help", "")):
                assert f"--{name.replace('_', '-')}" in manual


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
