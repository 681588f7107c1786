"""The real files2rouge, for those who have it. It gives corpus scores only."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..corpus.record import Record
from ..errors import InputError
from .rouge import sentences_of


def files2rouge(summaries: Sequence[str], records: Sequence[Record]) -> dict[str, float]:
    if not shutil.which("files2rouge"):
        raise InputError("files2rouge is not on the PATH. Install it, or drop --files2rouge.")
    sides = {"references": [r.reference().text for r in records], "summaries": summaries}
    with tempfile.TemporaryDirectory() as folder:
        for name, texts in sides.items():  # it refuses an empty line
            lines = (" . ".join(map(" ".join, sentences_of(text))).strip() or "." for text in texts)
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines))
        run = subprocess.run(["files2rouge", *sides], cwd=folder, capture_output=True, text=True)
    found = dict(re.findall(r"ROUGE-([12L]) Average_F: ([\d.]+)", run.stdout))
    if len(found) < 3:
        cause = (run.stderr or run.stdout or "it printed nothing").strip().splitlines()[-1]
        raise InputError(f"files2rouge failed ({cause}). Mend its installation.")
    return {f"files2rouge{kind}": 100 * float(value) for kind, value in found.items()}
