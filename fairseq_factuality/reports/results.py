"""The JSON of the other commands, as figures that a table can look up."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .tables import cell, with_interval

_CORRELATION_ALPHA = 0.05


class Figure(NamedTuple):
    value: float
    text: str
    signature: str = ""


class Results:
    def __init__(self) -> None:
        self.figures: dict[tuple[str, str, str], Figure] = {}  # by part, row and column
        self.notes: list[str] = []

    def add(self, label: str, found: Any, origin: Path) -> None:
        """`label` is the part, or PART/ROW for results that describe one thing."""
        part, _, row = label.partition("/")
        try:
            if isinstance(found, list):
                self._correlations(found)
            elif "method" in found:
                self._comparison(part, found)
            elif "agreement" in found:
                self._study(part, found)
            else:
                self._stats(part, row, found)
        except (KeyError, TypeError, AttributeError):
            raise InputError(
                f"{origin} is not the --json of compare, meta-eval, read-study or stats. Give one."
            ) from None

    def _comparison(self, part: str, found: dict[str, Any]) -> None:
        self.notes.append(found["method"])
        for system, row in found["systems"].items():
            for name, own in row.items():
                if own["mean"] is not None:
                    text = with_interval(
                        own["mean"], own["low"], own["high"], own["p"], found["alpha"]
                    )
                    figure = Figure(own["mean"], text, found["signatures"][name])
                    self.figures[part, system, name] = figure

    def _correlations(self, rows: list[dict[str, Any]]) -> None:
        self.notes.append(f"Pearson's r. A star marks p < {_CORRELATION_ALPHA}.")
        for row in rows:
            for kind in ("rate", "count"):
                r, p = row[f"r_error_{kind}"], row[f"p_error_{kind}"]
                text = "undefined" if r is None else cell(r) + "*" * (p < _CORRELATION_ALPHA)
                figure = Figure(r or 0.0, text, row["signature"])
                self.figures[row["corpus"], row["metric"], f"error {kind}"] = figure

    def _study(self, part: str, found: dict[str, Any]) -> None:
        for system, aspects in found["systems"].items():
            for aspect, shares in aspects.items():
                self._shares(part, system, {f"{aspect}: {k}": v for k, v in shares.items()})
        for aspect, values in found["agreement"].items():
            if defined := [
                f"{name} {value}" for name, value in values.items() if value is not None
            ]:
                self.notes.append(f"Agreement on {aspect}, {part}: {', '.join(defined)}.")

    def _stats(self, part: str, row: str, found: dict[str, Any]) -> None:
        counts: Counter[str] = Counter()
        for kind, spread in found["texts"].items():
            counts[kind.partition("/")[0]] += spread["count"]
        for role in ("articles", "positives", "negatives") if row else ():
            self.figures[part, row, role] = Figure(counts[role], f"{counts[role]:,}")
        for group, shares in found["errors"].items():
            corpus, _, system = group.partition("/")
            self._shares(corpus, system, shares)

    def _shares(self, part: str, row: str, shares: dict[str, float]) -> None:
        for column, share in shares.items():
            self.figures[part, row, column] = Figure(share, cell(float(share), 1))
