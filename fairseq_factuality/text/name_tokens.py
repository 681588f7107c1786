"""Which of a model's tokens can start a name or a number."""

from collections.abc import Sequence
from typing import NamedTuple

from .subwords import UNK

_SPACES = (
    "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}\N{LOWER ONE EIGHTH BLOCK}"  # BPE, sentencepiece
)
_SENTENCE_ENDS = (".", "!", "?", ":", '"', "<n>", "\N{LATIN CAPITAL LETTER C WITH DOT ABOVE}")


class NameTokens(NamedTuple):
    """Each list has an entry for every token."""

    spelling: list[int]  # equal for tokens that differ only in case or a leading space
    within_sentence: list[bool]
    at_sentence_start: list[bool]  # where any word has a capital
    ends_sentence: list[bool]


def name_tokens(symbols: Sequence[str]) -> NameTokens:
    """`symbols` come roughly by frequency, so a word that is commoner in lower case is no name."""
    first_seen: dict[str, int] = {}
    found = NameTokens([], [], [], [])
    for index, symbol in enumerate(symbols):
        text = symbol.lstrip(_SPACES)
        first = first_seen.setdefault(text.lower(), index)
        is_capital = text[:1].isascii() and (text[:1].isupper() or text[:1].isdigit())
        is_usually_so = is_capital and not symbols[first].lstrip(_SPACES)[:1].islower()
        found.spelling.append(first)
        found.within_sentence.append(is_capital and (text != symbol or text[0].isdigit()))
        found.at_sentence_start.append(is_usually_so)
        found.ends_sentence.append(index <= UNK or text.endswith(_SENTENCE_ENDS))
    return found
