"""Checks that a paraphrase still says what the original did."""

import re
from collections.abc import Sequence

from ..text.entities import NUMBER_TYPES, Entity
from ..text.matching import Evidence, calendar_names, words_of
from ..text.numbers import find_numbers

_QUOTATION = re.compile(
    r"[\"\u201c\u201e](.+?)[\"\u201d\u201c]|(?<!\w)['\u2018](.+?)['\u2019](?!\w)"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|without|cannot)\b|n['\u2019]t\b", re.I
)
_CURRENCIES = {
    "pound": r"£|\bpounds?\b|\bGBP\b|\bsterling\b",
    "dollar": r"\$|\bdollars?\b|\bUSD\b",
    "euro": r"€|\beuros?\b|\bEUR\b",
    "yen": r"¥|\byen\b|\byuan\b",
    "rupee": r"₹|\brupees?\b",
    "percent": r"%|\bper ?cent\b",
}
_TIME_WORDS = re.compile(
    r"\b(?:(year|month|week|day|hour|minute|decade)s?|(yesterday|today|tomorrow|last|next|ago))\b",
    re.I,
)


def fault_in(
    text: str, entities: Sequence[Entity], original: str, original_entities: Sequence[Entity]
) -> str | None:
    """What is wrong with `text` as a paraphrase, if anything."""
    if words_of(text) == words_of(original):
        return "are unchanged"
    if _lacks_a_name(original, entities):
        return "add an entity"
    if _lacks_a_name(text, original_entities):
        return "lose an entity"
    if _quotations(text) != _quotations(original):
        return "change a quotation"
    if not _same_numbers(text, original):
        return "change a number"
    if _times(text) != _times(original):
        return "change a date"
    if _currencies(text) != _currencies(original):
        return "change a currency"
    if len(_NEGATION.findall(text)) != len(_NEGATION.findall(original)):
        return "change a negation"
    if not 0.7 <= len(words_of(text)) / max(len(words_of(original)), 1) <= 1.4:
        return "change the length too much"
    return None


def _lacks_a_name(text: str, entities: Sequence[Entity]) -> bool:
    evidence = Evidence(text)
    return not all(evidence.supports(e) for e in entities if e.type not in NUMBER_TYPES)


def _quotations(text: str) -> list[list[str]]:
    return sorted(words_of(double or single) for double, single in _QUOTATION.findall(text))


def _same_numbers(text: str, original: str) -> bool:
    ours, theirs = ([number.readings for number in find_numbers(t)] for t in (text, original))
    return len(ours) == len(theirs) and all(
        any(readings & other for other in second)
        for first, second in ((ours, theirs), (theirs, ours))
        for readings in first
    )


def _times(text: str) -> set[str]:
    return calendar_names(text) | {"".join(found).lower() for found in _TIME_WORDS.findall(text)}


def _currencies(text: str) -> set[str]:
    return {name for name, pattern in _CURRENCIES.items() if re.search(pattern, text, re.I)}
