"""Sentence ends, by rule, in raw and in tokenized text."""

import re

_NOT_AN_END = "".join(
    rf"(?<!\b{word}\.)"
    for word in "[A-Z] Mr Mrs Ms Dr St Prof Sen Rep Gov Gen Lt Col Sgt Cpl Capt Rev vs".split()  # noqa: SIM905
)
_QUOTES = "\"'\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"


def _boundary(stops: str) -> re.Pattern[str]:
    return re.compile(
        r"\n"
        r"|(?<= \.) "  # tokenized text
        rf"|(?:(?<=[{stops}]){_NOT_AN_END}|(?<=[{stops}][{_QUOTES}])) +(?=[{_QUOTES}]?[A-Z])"
    )


_AT_ANY_STOP, _AT_FULL_STOPS = _boundary(".!?"), _boundary(".")


def split_sentences(text: str, *, at_full_stops_only: bool = False) -> list[str]:
    parts = (_AT_FULL_STOPS if at_full_stops_only else _AT_ANY_STOP).split(text)
    return [sentence for part in parts if (sentence := part.strip())]
