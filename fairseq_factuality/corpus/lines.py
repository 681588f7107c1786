"""Text and JSON, a line at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_file


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line's place ("file, line 3") and text.

    Only a line feed ends a line. A carriage return or U+2028 inside an article would otherwise
    shift every later article against its summary.
    """
    with path.open("rb") as file:
        for number, raw in enumerate(file, start=1):
            yield _decoded(raw, path, number)


def _decoded(raw: bytes, path: Path, number: int) -> tuple[str, str]:
    place = f"{path}, line {number}"
    try:
        return place, raw.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text. Save it as UTF-8.") from None


class ObjectIndex:
    """Finds the JSON lines with an id again, without holding the file in memory."""

    def __init__(self, path: Path) -> None:
        self.path, offset = path, 0
        self.offsets: dict[str, list[tuple[int, int]]] = {}
        with path.open("rb") as file:
            for number, raw in enumerate(file, start=1):
                for place, value in _objects([_decoded(raw, path, number)]):
                    if value.get("id") is None:
                        raise InputError(f'{place}: this line has no "id" to join by. Add one.')
                    self.offsets.setdefault(str(value["id"]), []).append((number, offset))
                offset += len(raw)

    def objects(self, key: str) -> list[tuple[str, dict[str, Any]]]:
        lines = []
        with self.path.open("rb") as file:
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
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these bare, but str.splitlines and many editors end a line at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
