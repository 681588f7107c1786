"""A paper's table, with our figure beside each of its own."""

from collections.abc import Iterator
from pathlib import Path

from ..corpus.delimited import find_header, read_table
from ..errors import InputError
from ..metrics.guards import GUARDS
from .results import Figure, Results
from .tables import Rows, as_latex, as_markdown, latex_text

_NOT_APPLICABLE, _VARIANT = "-", "†"


class Table:
    """The layout has a column `part`, a column `row`, and one for each score.

    A name such as `a|b` takes whichever of the two was measured. A cell of `-` stays empty.
    """

    def __init__(self, layout: Path, results: Results, caption: str, missing: str) -> None:
        self.results, self.caption, self.missing = results, caption, missing
        header = find_header(layout, lambda cells: {"part", "row"} <= set(cells))
        if header is None:
            raise InputError(f"{layout} has no header with part and row. Add one.")
        self.parts: dict[str, dict[str, dict[str, str]]] = {}
        for _, cells in read_table(layout, header):
            part, row = (cells.pop(name, "") for name in ("part", "row"))
            self.parts.setdefault(part, {})[row] = cells
        measured = {part for part, _, _ in results.figures}
        self.parts = {p: rows for p, rows in self.parts.items() if p in measured} or self.parts

    def _found(self, part: str, row: str, column: str) -> tuple[str, Figure] | None:
        keys = ((part, r, c) for r in row.split("|") for c in column.split("|"))
        figures = self.results.figures
        return next(((key[2], figures[key]) for key in keys if key in figures), None)

    def _columns(self, part: str) -> list[str]:
        rows = self.parts[part]
        guards = [name for name in GUARDS if any(self._found(part, row, name) for row in rows)]
        return [*dict.fromkeys(column for cells in rows.values() for column in cells), *guards]

    def _figures(self, part: str, column: str) -> Iterator[tuple[str, str, Figure]]:
        for row, published in self.parts[part].items():
            if published.get(column) != _NOT_APPLICABLE and (
                found := self._found(part, row, column)
            ):
                yield row, *found

    def _rows(self, part: str) -> Rows:
        header, body = [part], {row: [row.partition("|")[0]] for row in self.parts[part]}
        for column in self._columns(part):
            found = [*self._figures(part, column)]
            variants = {row for row, _, figure in found if "|variant" in figure.signature}
            is_variant = bool(found) and len(variants) == len(found)
            header.append(
                (found[0][1] if found else column.partition("|")[0]) + _VARIANT * is_variant
            )
            ours = {
                row: f.text + _VARIANT * (row in variants and not is_variant) for row, _, f in found
            }
            for row, cells in self.parts[part].items():
                published = cells.get(column, "")
                text = ours.get(row, self.missing * (column not in GUARDS))
                beside = f" [{published}]" * bool(published)
                body[row].append("" if published == _NOT_APPLICABLE else text + beside)
        return [header, *body.values()]

    def _notes(self) -> tuple[list[str], list[str]]:
        """Sentences, and signatures."""
        signatures = {
            figure.signature: None
            for part in self.parts
            for column in self._columns(part)
            for *_, figure in self._figures(part, column)
            if figure.signature
        }
        notes = list(dict.fromkeys(self.results.notes))
        cells = (c for rows in self.parts.values() for row in rows.values() for c in row.values())
        if set(cells) - {"", _NOT_APPLICABLE}:
            notes.insert(0, "Published figures are in square brackets.")
        if any("|variant" in signature for signature in signatures):
            notes.append(
                f"{_VARIANT} Scored by a variant: not comparable with the published figure."
            )
        return notes, list(signatures)

    def markdown(self) -> str:
        notes, signatures = self._notes()
        tables = [as_markdown(self._rows(part)).rstrip() for part in self.parts]
        listed = "\n".join(f"    {signature}" for signature in signatures)
        return "\n\n".join(filter(None, [self.caption, *tables, " ".join(notes), listed])) + "\n"

    def latex(self) -> str:
        notes, signatures = self._notes()
        caption = latex_text(" ".join([self.caption, *notes]))
        tables = "".join(as_latex(self._rows(part)) for part in self.parts)
        comments = "".join(f"% {' '.join(signature.split())}\n" for signature in signatures)
        return f"\\begin{{table*}}\n{tables}\\caption{{{caption}}}\n\\end{{table*}}\n{comments}"

    def values(self) -> dict[str, dict[str, dict[str, float]]]:
        """Ours, by part, column and row."""
        return {
            part: {
                column: {row: figure.value for row, _, figure in self._figures(part, column)}
                for column in self._columns(part)
            }
            for part in self.parts
        }
