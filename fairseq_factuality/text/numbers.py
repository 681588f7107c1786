"""The values of English numbers, so that "5", "five" and "fifth" can be seen to agree."""

import re
from decimal import Decimal
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_SMALL_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth
    eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

_UNITS = {w: n for words in (_SMALL, _SMALL_ORDINALS) for n, w in enumerate(words.split())}
_TEN_VALUES = {
    form: 10 * n for n, w in enumerate(_TENS.split(), start=2) for form in (w, w[:-1] + "ieth")
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_SCALES |= {"billion": 10**9, "trillion": 10**12}
_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9, "tn": 10**12}

_SCALE = "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{'|'.join(_TEN_VALUES)})(?:[- ](?:{'|'.join(_UNITS)}))?|{'|'.join(_UNITS)})\b"
_IN_DIGITS = (
    r"(?P<currency>[£$€])?(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
    rf"(?:(?P<suffix>{'|'.join(_SUFFIXES)})\b|(?P<scale>(?:[- ](?:{_SCALE})\b)+))?"
)
_IN_WORDS = (
    rf"\b(?P<words>(?:{_BELOW_100}|(?:{_SCALE})\b)"
    rf"(?:[- ](?:{_SCALE})\b(?:(?: and)? {_BELOW_100})?)*)"
)
_NUMBER = re.compile(f"{_IN_DIGITS}|{_IN_WORDS}", re.IGNORECASE | re.ASCII)


class Number(NamedTuple):
    start: int
    end: int
    readings: frozenset[Decimal]  # "100m" is a hundred metres or a hundred million


def find_numbers(text: str) -> list[Number]:
    return [Number(m.start(), m.end(), _readings(m)) for m in _NUMBER.finditer(text)]


def _readings(match: re.Match[str]) -> frozenset[Decimal]:
    if match["words"]:
        return frozenset([_value(Decimal(0), match["words"])])
    value = Decimal(match["digits"].replace(",", ""))
    if suffix := (match["suffix"] or "").lower():
        may_be_a_unit = suffix == "m" and not match["currency"]
        return frozenset([value * _SUFFIXES[suffix]] + [value] * may_be_a_unit)
    return frozenset([_value(value, match["scale"] or "")])


def _value(current: Decimal, words: str) -> Decimal:
    total = Decimal(0)
    for word in re.findall(r"[a-z]+", words.lower()):
        if word not in _SCALES:
            current += _UNITS.get(word, 0) + _TEN_VALUES.get(word, 0)
        elif _SCALES[word] < 1000:
            current = (current or 1) * Decimal(_SCALES[word])
        else:
            total, current = total + (current or 1) * _SCALES[word], Decimal(0)
    return total + current
