"""Whether two mentions may name one thing, and whether an article backs a mention."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from .entities import Entity
from .numbers import find_numbers

_FILLER = frozenset(
    """a an the of and for in on at to de la le van von al s mr mrs ms miss dr sir dame lord lady
    prof professor rev st jr""".split()  # noqa: SIM905
)
PLACE_TYPES = {"GPE", "LOC", "NORP"}
_PLACE_ENDINGS = ("ian", "ese", "ish", "an", "ia", "a", "e", "i", "y")
# Names of one place that share no stem. Regular ones (Syria, Syrian) need no entry.
_SAME_PLACE = [
    names.split(", ")
    for names in (
        "uk, united kingdom, britain, great britain, gb, british, briton",
        "us, usa, united states, united states of america, america, american",
        "netherlands, holland, dutch",
        "england, english",
        "scotland, scottish, scot",
        "wales, welsh",
        "ireland, irish",
        "france, french",
        "germany, german",
        "spain, spanish",
        "greece, greek",
        "switzerland, swiss",
        "poland, polish",
        "denmark, danish",
        "sweden, swedish",
        "norway, norwegian",
        "turkey, turkish",
        "myanmar, burma, burmese",
    )
]
_CALENDAR = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Christmas|Easter)",
    re.IGNORECASE,
)
_HEDGES = re.compile(
    r"\b(about|around|almost|nearly|roughly|approximately|some|over|under|than|least|up to)\b", re.I
)
_LOWER_BOUND = re.compile(r"\b(more than|at least|over|above|exceed\w*|top(s|ped)?)\b", re.I)
_UPPER_BOUND = re.compile(r"\b(less than|fewer than|up to|under|below|within)\b", re.I)


def words_of(text: str) -> list[str]:
    """Lowercase and without accents. "U.S." is the word "us"."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in decomposed if not unicodedata.combining(c))
    undotted = re.sub(r"\b(?:[A-Za-z]\.){2,}", lambda m: m[0].replace(".", "") + " ", text)
    return re.findall(r"[^\W\d_]+|\d+", undotted.casefold())


def _stem(word: str, is_place: bool) -> str:
    word = word.removesuffix("s") if len(word) > 3 else word
    endings = _PLACE_ENDINGS if is_place else ()
    return next(
        (word[: -len(e)] for e in endings if word.endswith(e) and len(word) > len(e) + 3), word
    )


def _content(text: str, is_place: bool = False) -> set[str]:
    words = words_of(text)
    return {_stem(w, is_place) for w in [w for w in words if w not in _FILLER] or words}


def _other_names(text: str) -> list[str]:
    name = " ".join(words_of(text))
    return next((names for names in _SAME_PLACE if {name, name[:-1]} & set(names)), [])


def _acronyms(text: str) -> set[str]:
    words = words_of(text)
    spellings = (words, [word for word in words if word not in _FILLER])
    return {"".join(word[0] for word in words) for words in spellings if len(words) > 1}


def _values(text: str) -> set[Decimal]:
    return {value for number in find_numbers(text) for value in number.readings}


def may_be_same(first: Entity, second: Entity) -> bool:
    """Errs towards yes, since swapping a mention for its alias makes a false negative."""
    a, b = first.text, second.text
    if first.is_amount and _values(a) and _values(b):
        return _may_be_same_amount(a, b)
    is_place = first.type in PLACE_TYPES
    return bool(
        _content(a, is_place) & _content(b, is_place)
        or "".join(words_of(a)) == "".join(words_of(b))
        or _acronyms(a) & set(words_of(b))
        or _acronyms(b) & set(words_of(a))
        or set(_other_names(a)) & set(_other_names(b))
    )


def _may_be_same_amount(a: str, b: str) -> bool:
    # "more than 100" can stand for 120, and "£1.5m" for £1,480,000.
    hedged = bool(_HEDGES.search(f"{a} {b}"))
    for x in _values(a):
        for y in _values(b):
            slack = Decimal("0.35" if hedged else "0.05" if max(x, y) >= 10_000 else 0)
            if abs(x - y) <= slack * max(x, y):
                return True
    return False


def follows_from(new: Entity, old: Entity) -> bool:
    """Whether a sentence stays true with `new`: what exceeds 250 exceeds 100 too."""
    olds, news = _values(old.text), _values(new.text)
    if not old.is_amount or not (olds and news):
        return False
    bounded = f"{old.word_before} {new.text}"
    return bool(
        (_LOWER_BOUND.search(bounded) and min(news) <= max(olds))
        or (_UPPER_BOUND.search(bounded) and max(news) >= min(olds))
    )


def is_checkable(entity: Entity) -> bool:
    """Vague amounts and times, such as "hundreds" or "last week", match no particular words."""
    return not entity.is_amount or bool(_values(entity.text) or calendar_names(entity.text))


def calendar_names(text: str) -> set[str]:
    """The months, weekdays and feasts in a date."""
    return {word.casefold() for word in _CALENDAR.findall(text)}


class Evidence:
    """What an article mentions. It does not know what the article says about those things."""

    def __init__(self, article: str) -> None:
        self._article = article
        self._words = words_of(article)

    def supports(self, entity: Entity) -> bool:
        """Every number and every word of a name must be there, in some spelling."""
        if entity.is_amount:
            numbers = find_numbers(entity.text)
            return calendar_names(entity.text) <= self._stems | set(self._words) and all(
                number.readings & self._values for number in numbers
            )
        is_place = entity.type in PLACE_TYPES
        stems = self._place_stems if is_place else self._stems
        wanted = _content(entity.text, is_place)
        return bool(
            (wanted <= stems and (wanted != {"us"} or "US" in self._capitals))
            or any(f" {name} " in self._text for name in _other_names(entity.text) if name != "us")
            or ("us" in _other_names(entity.text) and "US" in self._capitals)
            or any(acronym.upper() in self._capitals for acronym in _acronyms(entity.text))
            or (entity.text.isupper() and "".join(words_of(entity.text)) in self._initials)
        )

    def first_lacking(self, entity: Entity) -> tuple[int, int]:
        """Where an unsupported entity goes wrong: "Wayne" of "Wayne Rooney", given "Mr Rooney"."""
        for word in re.finditer(r"\S+", entity.text):
            start, end = entity.start + word.start(), entity.start + word.end()
            alone = Entity(start, end, word[0], entity.type)
            if word[0].lower() not in _FILLER and unsupported_entities([alone], self):
                return start, end
        return entity.start, entity.end

    def hints_at(self, entity: Entity) -> bool:
        """Looser, except for people: an article with Leeds hints at "Leeds City Council"."""
        if self.supports(entity) or entity.is_amount or entity.type == "PERSON":
            return self.supports(entity)
        is_place = entity.type in PLACE_TYPES
        return bool(
            _content(entity.text, is_place) & (self._place_stems if is_place else self._stems)
        )

    @cached_property
    def _text(self) -> str:
        return f" {' '.join(self._words)} "

    @cached_property
    def _stems(self) -> set[str]:
        return {_stem(word, is_place=False) for word in set(self._words)}

    @cached_property
    def _place_stems(self) -> set[str]:
        return {_stem(word, is_place=True) for word in set(self._words)}

    @cached_property
    def _values(self) -> set[Decimal]:
        return _values(self._article)

    @cached_property
    def _capitals(self) -> set[str]:
        return set(re.findall(r"\b[A-Z]{2,}\b", re.sub(r"(?<=\b[A-Z])\.", "", self._article)))

    @cached_property
    def _initials(self) -> set[str]:
        """The acronyms of the article's capitalized phrases."""
        phrases = re.findall(r"[A-Z]\w+(?: (?:(?:of|for|and|the) )*[A-Z]\w+)+", self._article)
        return {acronym for phrase in phrases for acronym in _acronyms(phrase)}


def unsupported_entities(entities: Iterable[Entity], evidence: Evidence) -> list[Entity]:
    return [entity for entity in entities if is_checkable(entity) and not evidence.supports(entity)]
