"""Checks an installation, and says how to get what it lacks."""

import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from .text.pipeline import DEFAULT_PIPELINE

_REINSTALL = 'in the checkout, run: python -m pip install "pip<24.1" && python -m pip install .'
_LIBRARIES = (
    "torch",
    "transformers",
    "tokenizers",
    "sentencepiece",
    "spacy",
    "numpy",
    "rouge_metric",
)
_EXTRAS = ("datasets", "stanza", "nlpaug")


class Finding(NamedTuple):
    subject: str
    found: bool
    detail: str  # what was found, or else how to get it
    required: bool = True


def examine() -> Iterator[Finding]:
    version = ".".join(map(str, sys.version_info[:3]))
    supported = (3, 10) <= sys.version_info[:2] <= (3, 12)
    yield Finding("python", supported, version if supported else f"{version}; use 3.10 to 3.12")
    for library in _LIBRARIES:
        yield _package(library, _REINSTALL)
    yield _in_new_python(
        "start-up hook",
        "import sys; sys.modules['fairseq_factuality_repairs']; print('installed')",
        _REINSTALL,
    )
    yield _in_new_python(
        "fairseq",
        "import fairseq_cli.train, fairseq.data.data_utils_fast; print(fairseq.__version__)",
        f"building it needs a C++ compiler and Python's headers; then, {_REINSTALL}",
    )
    yield _package(DEFAULT_PIPELINE, f"run: python -m spacy download {DEFAULT_PIPELINE}")
    yield _in_new_python(
        "GPU",
        "import torch; print(torch.cuda.get_device_name())",
        "--fp16 needs one, and a CUDA build of torch; on a CPU, try --autocast-bf16",
    )._replace(required=False)
    for extra in _EXTRAS:
        yield _package(extra, f'run: python -m pip install ".[{extra}]"')._replace(required=False)


def _package(name: str, remedy: str) -> Finding:
    try:
        return Finding(name, True, metadata.version(name))
    except metadata.PackageNotFoundError:
        return Finding(name, False, remedy)


def _in_new_python(subject: str, code: str, remedy: str) -> Finding:
    """In another process, since fairseq's programs start without this package imported."""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    if run.returncode == 0:
        return Finding(subject, True, run.stdout.splitlines()[-1])
    cause = (run.stderr.strip().splitlines() or ["it crashed"])[-1]
    return Finding(subject, False, f"{remedy} ({cause})")
