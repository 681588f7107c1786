"""CSV and TSV, as spreadsheets save them."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .lines import LONGEST_LINE, read_lines

_SEPARATORS = "\t,;|"
_LINES_ABOVE_A_HEADER = 20


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(path: Path, is_header: Callable[[list[str]], bool]) -> Header | None:
    """`is_header` gets a line's cells in lowercase. The separator is the one that reveals them."""
    csv.field_size_limit(LONGEST_LINE)
    for number, (_, line) in enumerate(islice(read_lines(path), _LINES_ABOVE_A_HEADER), start=1):
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True),
                [],
            )
            if is_header([cell.strip().lower() for cell in cells]):
                return Header(number, separator, [cell.strip() for cell in cells])
    return None


def read_table(path: Path, header: Header) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and cells. Empty rows, and repeats of the header, are passed over."""
    named = [name for name in header.names if name]
    if len(set(named)) < len(named):
        twice = max(named, key=named.count)
        raise InputError(f'{path}, line {header.line}: two columns are "{twice}". Rename one.')
    quoting = csv.QUOTE_MINIMAL
    if header.separator == "\t" and not _quotes_pair_up(path, header):
        quoting = csv.QUOTE_NONE  # most programs write TSV with no quoting at all
    for place, cells in _cells(path, header, quoting):
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header.names:
            continue
        names = header.names + [""] * (len(cells) - len(header.names))
        if any(cell and not name for name, cell in zip(names[1:], cells[1:], strict=False)):
            raise InputError(
                f"{place}: this row has text outside the named columns. Put a text that holds "
                f"{header.separator!r} in quotes, or name the column."
            )
        cells += [""] * (len(names) - len(cells))
        yield place, {name: cell for name, cell in zip(names, cells, strict=True) if name}


def _quotes_pair_up(path: Path, header: Header) -> bool:
    try:
        return all(place for place, _ in _cells(path, header, csv.QUOTE_MINIMAL))
    except InputError:
        return False


def _cells(path: Path, header: Header, quoting: Any) -> Iterator[tuple[str, list[str]]]:
    lines = (f"{line}\n" for _, line in islice(read_lines(path), header.line, None))
    reader = csv.reader(
        lines, delimiter=header.separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    place = f"{path}, line {header.line + 1}"
    try:
        for cells in reader:
            yield place, cells
            place = f"{path}, line {header.line + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(
            f"{place}: this row is malformed ({error}). Put a text with quotes or line breaks in "
            "quotes, and double the quotes inside it."
        ) from None
