"""Text and JSON, a line at a time."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_file

LONGEST_LINE = 1 << 25  # bytes
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not whole gzip ({error}). Copy it again.") from None


def _raw_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with open_bytes(path) as file:
        for number, raw in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), start=1):
            if len(raw) > LONGEST_LINE:
                raise InputError(
                    f"{path}, line {number}: this is over {LONGEST_LINE >> 20} MB. Write one "
                    "record a line."
                )
            is_a_mac_table = number == 1 and raw[-1:] != b"\n" and suffix_of(path) in TABLE_SUFFIXES
            yield from enumerate(raw.split(b"\r"), start=1) if is_a_mac_table else [(number, raw)]


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line's place ("file, line 3") and text.

    Only a line feed ends a line. A carriage return or U+2028 inside an article would otherwise
    shift every later article against its summary.
    """
    return (_decoded(raw, path, number) for number, raw in _raw_lines(path))


def first_line(path: Path) -> str:
    """The first that is not blank. A JSON array may be all on one line, of any length."""
    with open_bytes(path) as file:
        lines = iter(lambda: file.readline(1 << 20).decode("utf-8-sig", "replace"), "")
        return next(filter(None, map(str.strip, lines)), "")


def _decoded(raw: bytes, path: Path, number: int) -> tuple[str, str]:
    place = f"{path}, line {number}"
    try:
        line = raw.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in line:
        raise InputError(f"{place}: this holds NUL bytes, as UTF-16 does. Save it as plain UTF-8.")
    if number == 1 and "\r" in line and not raw.endswith(b"\n"):
        raise InputError(
            f"{path}: its lines end in a bare carriage return. Save it with LF or CRLF."
        )
    return place, line


class ObjectIndex:
    """Finds the JSON lines with an id again, without holding the file in memory."""

    def __init__(self, path: Path) -> None:
        self.path, offset = path, 0
        self.offsets: dict[str, list[tuple[int, int]]] = {}
        for number, raw in _raw_lines(path):
            for place, value in _objects([_decoded(raw, path, number)]):
                if value.get("id") is None:
                    raise InputError(f'{place}: this line has no "id" to join by. Add one.')
                self.offsets.setdefault(str(value["id"]), []).append((number, offset))
            offset += len(raw)

    def objects(self, key: str) -> list[tuple[str, dict[str, Any]]]:
        lines = []
        with open_bytes(self.path) as file:
            for number, offset in self.offsets.get(key, ()):
                file.seek(offset)
                lines.append(_decoded(file.readline(), self.path, number))
        return list(_objects(lines))


def read_objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and content of each JSON line. Blank lines are passed over."""
    return _objects(read_lines(path))


def _objects(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, line in lines:
        if not line or line.isspace():
            continue
        try:
            value = json.loads(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise InputError(
                f"{place}: this is not JSON ({error.msg}, column {error.colno}). "
                "Write one JSON object a line."
            ) from None
        except UnicodeEncodeError:
            raise InputError(
                f"{place}: a \\ud… escape is half of a character, such as a cut emoji. Remove it."
            ) from None
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{place}: this JSON is past Python's limits ({error}). Simplify it."
            ) from None
        if not isinstance(value, dict):
            raise InputError(f"{place}: this is not a JSON object. Write one {{…}} a line.")
        yield place, value


def write_objects(objects: Iterable[dict[str, Any]], path: Path) -> int:
    """Write JSON lines, all or nothing, and return their number."""
    count = 0
    with atomic_file(path) as file:
        for value in objects:
            file.write(json_line(value))
            count += 1
    return count


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, default=str)  # Parquet has dates
    # JSON allows these bare, but str.splitlines and many editors end a line at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
