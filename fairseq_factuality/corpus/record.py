"""The record: one article with its summaries. docs/formats.md describes its JSON form."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import InputError

SPAN_LABELS = ("intrinsic", "extrinsic", "world_knowledge", "unverified")
SUMMARY_LISTS = ("positives", "negatives", "annotated")
ROLES = ("target", *SUMMARY_LISTS)
LONGEST_ARTICLE, LONGEST_SUMMARY = 2_000_000, 20_000  # characters


class Span(NamedTuple):
    """Characters `start` to `end` (exclusive) of a summary, which are wrong or in doubt."""

    start: int
    end: int
    label: str


@dataclass
class Summary:
    text: str
    origin: str | None = None
    spans: list[Span] | None = None  # None is not checked; [] is checked and clean
    scores: dict[str, float] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def error_spans(self) -> list[Span]:
        return [span for span in self.spans or () if span.label != "world_knowledge"]

    @property
    def has_error(self) -> bool | None:
        """None if nobody checked. A summary can be known to have one without known spans."""
        if self.spans is None:
            return True if self.extra.get("has_error") else None
        return bool(self.error_spans)

    @classmethod
    def from_json(cls, value: Any, name: str) -> "Summary":
        if not isinstance(value, dict):
            return cls(_text(value, name))
        extra = dict(value)
        text = _text(extra.pop("text", None), f"{name}.text")
        origin = extra.pop("origin", None)
        spans = extra.pop("spans", None)
        return cls(
            text,
            None if origin is None else _text(origin, f"{name}.origin"),
            None
            if spans is None
            else [_span(s, text, name) for s in _list(spans, f"{name}.spans")],
            _scores(extra.pop("scores", None) or {}, name),
            extra,
        )

    def to_json(self) -> str | dict[str, Any]:
        known = {"origin": self.origin, "spans": self.spans, "scores": self.scores or None}
        details = {key: value for key, value in known.items() if value is not None} | self.extra
        return {"text": self.text, **details} if details else self.text


@dataclass
class Record:
    id: str | int
    source: str
    target: Summary | None = None
    positives: list[Summary] = field(default_factory=list)
    negatives: list[Summary] = field(default_factory=list)
    annotated: list[Summary] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)
    place: str = field(default="", compare=False)  # its file and line, for error messages

    @property
    def key(self) -> str:
        """The id that joins use, so that 7 in one file meets "7" in another."""
        return str(self.id)

    def summaries(self) -> Iterator[tuple[str, Summary]]:
        """Every summary with its role, the reference first."""
        if self.target is not None:
            yield "target", self.target
        for role in SUMMARY_LISTS:
            for summary in getattr(self, role):
                yield role, summary

    def without_article(self) -> "Record":
        """Enough to join by, in little memory."""
        return Record(self.id, "", self.target, place=self.place)

    def reference(self) -> Summary:
        """The target, for steps that cannot do without one."""
        if self.target is None:
            raise InputError(f'{self.place}: this step needs a reference summary. Add a "target".')
        return self.target

    @classmethod
    def from_json(cls, value: dict[str, Any], position: int) -> "Record":
        extra = dict(value)
        target = extra.pop("target", None)
        record = cls(
            parse_id(extra.pop("id", None), position),
            _text(extra.pop("source", None), "source", LONGEST_ARTICLE),
            None if target is None else Summary.from_json(target, "target"),
            extra=extra,
        )
        for role in SUMMARY_LISTS:
            listed = _list(extra.pop(role, None) or [], role)
            getattr(record, role).extend(
                Summary.from_json(item, f"{role}[{i}]") for i, item in enumerate(listed)
            )
        return record

    def to_json(self) -> dict[str, Any]:
        value: dict[str, Any] = {"id": self.id, "source": self.source}
        if self.target is not None:
            value["target"] = self.target.to_json()
        for role in SUMMARY_LISTS:
            if summaries := getattr(self, role):
                value[role] = [summary.to_json() for summary in summaries]
        return value | self.extra


def parse_id(value: Any, position: int) -> str | int:
    if value is None:
        return str(position)
    if type(value) not in (str, int):
        raise InputError(f'"id" is {value!r}. Make it a string or a whole number.')
    return value


class EmptyText(InputError):
    """An article or summary with nothing in it."""


def _text(value: Any, name: str, longest: int = LONGEST_SUMMARY) -> str:
    if not isinstance(value, str):
        found = "missing" if value is None else f"of type {type(value).__name__}"
        raise InputError(f'"{name}" is {found}. Give it as a string.')
    if not value or value.isspace():
        raise EmptyText(
            f'"{name}" is empty. Fill it in, or drop such records with `import-data --skip-empty`.'
        )
    if len(value) > longest:
        raise InputError(f'"{name}" has {len(value):,} characters. Cut it to {longest:,} or fewer.')
    return with_plain_spaces(value)


def with_plain_spaces(text: str) -> str:
    """To a tokenizer, a no-break space is a rare character inside a word. Offsets are unchanged."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def _list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f'"{name}" is not a list. Put it in square brackets.')
    return value


def _span(value: Any, text: str, name: str) -> Span:
    match value:
        case [int(start), int(end), str(label)] if label.lower() in SPAN_LABELS:
            if 0 <= start < end <= len(text):
                return Span(start, end, label.lower())
            raise InputError(
                f'span {value} of "{name}" is not inside its {len(text)} characters. '
                "Count characters from 0, with the end exclusive."
            )
    raise InputError(
        f'span {value} of "{name}" is malformed. Write [start, end, label], with a label from '
        f"{', '.join(SPAN_LABELS)}."
    )


def _scores(value: Any, name: str) -> dict[str, float]:
    if not isinstance(value, dict) or not all(
        isinstance(score, int | float) and math.isfinite(score) for score in value.values()
    ):
        raise InputError(f'"{name}.scores" is malformed. Map each metric to a finite number.')
    return value
