"""One table, in several formats. Whatever is in a cell stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

Rows = Sequence[Sequence[str]]  # the header first

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
_LATEX |= {"†": r"\dag{}"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def cell(value: Any, digits: int = 2) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.{digits}f}"
    return str(value)


def plain_json(value: Any, digits: int = 2) -> Any:
    """Rounded, and with null for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: plain_json(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_json(item, digits) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, digits)
    return value


def as_markdown(rows: Rows) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\|<`\[]|(?<!\w)_|^\*", r"\\\g<0>", " ".join(text.split()))

    header, *body = table = [[escaped(text) for text in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
    lines = (header, ["-" * width for width in widths], *body)
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def with_interval(mean: float, low: float, high: float, p: float | None, alpha: float) -> str:
    star = "*" * bool(p is not None and p < alpha)
    return f"{cell(mean)}{star} ({cell(low, 1)}, {cell(high, 1)})"


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def as_latex(rows: Rows) -> str:
    header, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in rows)
    columns = "l" + "r" * (len(rows[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    def inert(text: str) -> str:  # a spreadsheet would run it as a formula
        is_formula = text.lstrip()[:1] in tuple("=+-@") and not _NUMBER.fullmatch(text)
        return f"'{text}" if is_formula else text

    buffer = io.StringIO()
    csv.writer(buffer).writerows([inert(text) for text in row] for row in rows)
    return buffer.getvalue()
