"""Which of a file's keys or columns is which field of a record."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError

# The names that corpora give each field, ours first.
USUAL_NAMES = {
    "id": ("id",),
    "source": ("source", "article", "document", "text", "prompt"),
    "target": ("target", "summary", "highlights", "abstract", "chosen"),
    "positives": ("positives",),
    "negatives": ("negatives", "rejected"),
    "annotated": ("annotated",),
}
_WORDS_IN_A_LABEL = 8


def names_for(field: str, given: Mapping[str, str]) -> tuple[str, ...]:
    return (given[field].lower(),) if field in given else USUAL_NAMES[field]


def with_our_names(row: dict[str, Any], given: Mapping[str, str]) -> dict[str, Any]:
    row = dict(row)
    for ours in USUAL_NAMES:
        theirs = _key_for(ours, row, given)
        if theirs is not None and theirs != ours:
            if ours in row:  # such as a "source" that names the newspaper
                row[f"original_{ours}"] = row[ours]
            row[ours] = row.pop(theirs)
            if theirs.strip().lower() == "rejected" and isinstance(row[ours], str) and row[ours]:
                row[ours] = [row[ours]]
    return row


def _key_for(field: str, row: dict[str, Any], given: Mapping[str, str]) -> str | None:
    found = [key for key in row if key.strip().lower() in names_for(field, given)]
    exact = given.get(field, field)
    if exact in row and not (field == "source" and _may_be_a_label(exact, found, row)):
        return exact
    remedy = f"Name the right key with `import-data --{field}-key`."
    if len(found) > 1:
        raise InputError(f'both "{found[0]}" and "{found[1]}" could be the {field}. {remedy}')
    if not found and (field in given or field == "source"):
        raise InputError(f'no "{exact}" among the keys {list(row)}. {remedy}')
    return found[0] if found else None


def _may_be_a_label(key: str, rivals: list[str], row: dict[str, Any]) -> bool:
    """A "source" of "BBC News", beside a longer "article", is not the article."""
    text = str(row[key])
    is_short = len(text.split(maxsplit=_WORDS_IN_A_LABEL)) < _WORDS_IN_A_LABEL
    return is_short and any(len(str(row[other])) > len(text) for other in rivals)
