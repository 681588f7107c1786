"""What is known of each summary token, as the bits of one byte."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..corpus.record import SPAN_LABELS, Span

LABEL_BITS = {label: 1 << bit for bit, label in enumerate(SPAN_LABELS)}
STARTS_MARKED_WORD, IN_ENTITY = 1 << 6, 1 << 7

Offsets = Sequence[tuple[int, int]]


def error_bits(*, world_knowledge: bool) -> int:
    return sum(LABEL_BITS.values()) - (0 if world_knowledge else LABEL_BITS["world_knowledge"])


def token_marks(
    text: str, offsets: Offsets, spans: Iterable[Span], entities: Iterable[tuple[int, int]] = ()
) -> list[int]:
    """A span marks every subword of each word that it touches."""
    marks = [0] * len(offsets)
    for span in spans:
        for word in _words_touched(text, span):
            for nth, index in enumerate(_overlapping(offsets, *word)):
                marks[index] |= LABEL_BITS[span.label] | (0 if nth else STARTS_MARKED_WORD)
    for entity in entities:
        for index in _overlapping(offsets, *entity):
            marks[index] |= IN_ENTITY
    return marks


def _words_touched(text: str, span: Span) -> Iterator[tuple[int, int]]:
    for word in re.finditer(r"\S+", text[span.start : span.end]):
        start, end = span.start + word.start(), span.start + word.end()
        while start and text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        yield start - text[:start].endswith(" "), end  # the space may be a subword by itself


def _overlapping(offsets: Offsets, start: int, end: int) -> list[int]:
    return [index for index, (first, last) in enumerate(offsets) if first < end and start < last]
