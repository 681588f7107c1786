"""Sentence ends, by rule, in raw and in tokenized text."""

import re

_NOT_AN_END = "".join(
    rf"(?<!\b{word}\.)"
    for word in "[A-Z] Mr Mrs Ms Dr St Prof Sen Rep Gov Gen Lt Col Sgt Cpl Capt Rev vs".split()  # noqa: SIM905
)
_QUOTES = "\"'\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
_BOUNDARY = re.compile(
    r"\n"
    r"|(?<= \.) "  # tokenized text
    rf"|(?:(?<=[.!?]){_NOT_AN_END}|(?<=[.!?][{_QUOTES}])) +(?=[{_QUOTES}]?[A-Z])"
)


def split_sentences(text: str) -> list[str]:
    return [sentence for part in _BOUNDARY.split(text) if (sentence := part.strip())]
