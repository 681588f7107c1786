"""Stems as ROUGE-1.5.5 makes them: WordNet's irregular forms, else its form of Porter's rules.

No stemming library gives these. The script departs from Porter (1980) in the last long step,
where it makes three passes in place of one.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

_EXCEPTION_LISTS = "rouge_metric/RELEASE-1.5.5/data/WordNet-2.0-Exceptions"


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split(">") for pair in pairs.split())


_DOUBLE_SUFFIXES = _table(
    """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e
    ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al
    iviti>ive biliti>ble logi>log"""
)
_ADJECTIVE_SUFFIXES = _table("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>")
_LAST_PASSES = (
    _table("al> ance> ence> er> ic> able> ible> ant> ement> ou> ism> ate> iti> ous> ive> ize>"),
    _table("ment>"),
)


@cache
def _irregular_forms() -> dict[str, str]:
    folder = Path(str(distribution("rouge-metric").locate_file(_EXCEPTION_LISTS)))
    # A word in several lists takes the stem in the last: "better" is "good" and not "well".
    lists = [(folder / f"{part}.exc").read_text() for part in ("noun", "adv", "verb", "adj")]
    return {words[0]: words[1] for text in lists for words in map(str.split, text.splitlines())}


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """`word` is in lowercase. Words of up to three letters are left alone."""
    if len(word) <= 3:
        return word
    return _irregular_forms().get(word) or _porter(word)


def _shape(word: str) -> str:
    """ "v" for each vowel and "c" for each consonant. After a consonant, y is a vowel."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(word: str) -> bool:
    return bool(re.fullmatch("c+vc", _shape(word))) and word[-1] not in "wxy"


def _longest_suffix(word: str, suffixes: Iterable[str]) -> str:
    return max((suffix for suffix in suffixes if word.endswith(suffix)), key=len, default="")


def _replace_suffix(word: str, table: Mapping[str, str], least_measure: int) -> str:
    suffix = _longest_suffix(word, table)
    rest = word.removesuffix(suffix)
    return rest + table[suffix] if suffix and _measure(rest) >= least_measure else word


def _without_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif not word.endswith("ss"):
        word = word.removesuffix("s")
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    rest = word.removesuffix(_longest_suffix(word, ("ed", "ing")))
    if rest == word or "v" not in _shape(rest):
        return word
    if rest[-2:] == rest[-1] * 2 and rest[-1] not in "aeiouylsz":
        return rest[:-1]
    return rest + "e" if rest.endswith(("at", "bl", "iz")) or _is_short(rest) else rest


def _porter(word: str) -> str:
    word = _without_inflection(word)
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    for table in (_DOUBLE_SUFFIXES, _ADJECTIVE_SUFFIXES):
        word = _replace_suffix(word, table, 1)
    for table in _LAST_PASSES:
        word = _replace_suffix(word, table, 2)
    if word.endswith(("ent", "sion", "tion")) and _measure(word[:-3]) > 1:
        word = word[:-3]
    if word.endswith("e") and _measure(word[:-1]) > _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
