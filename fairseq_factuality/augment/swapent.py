"""SwapEnt (CLIFF, section 5.1): one entity of the reference becomes another from the article."""

import random
import re
from collections import Counter
from collections.abc import Sequence

from ..corpus.record import Span, Summary
from ..text.entities import NAME_TYPES, NUMBER_TYPES, Entity
from ..text.matching import (
    PLACE_TYPES,
    Evidence,
    calendar_names,
    follows_from,
    is_checkable,
    may_be_same,
    words_of,
)
from .base import Strategy, Work, note_long_articles

_TIME_PREPOSITIONS = {"in", "on", "at", "for", "since", "by", "after", "before", "until", "from"}
# A year, a weekday, an age, a length of time, and a time ago.
_TIME_FORMS = [
    re.compile(form)
    for form in (r"^\d{4}$", r"day$", r"-old$", r"(year|month|week|day|hour|minute)s\b", r"\bago$")
]


class SwapEnt(Strategy):
    name = "swapent"

    def apply(self, batch: Sequence[Work]) -> None:
        find = self.options.entities.find
        in_references = [[*filter(is_checkable, e)] for e in find([w.reference for w in batch])]
        # An article is only worth parsing if its reference has something to swap.
        jobs = [(work, found) for work, found in zip(batch, in_references, strict=True) if found]
        note_long_articles([work for work, _ in jobs])
        in_articles = find([work.record.source for work, _ in jobs])
        for (work, originals), mentions in zip(jobs, in_articles, strict=True):
            offered, evidence = usual_mentions(mentions), Evidence(work.record.source)
            for old in originals:
                # The reference may name a wider place than the article does: Wales for Cardiff.
                is_wider = old.type in PLACE_TYPES and not evidence.supports(old)
                choices = _without_main_place(offered) if is_wider else offered
                new = replacement_for(old, choices, work.reference, work.random)
                if new is None:
                    work.drop("nothing of its type to swap in")
                elif work.is_fresh((made := swapped(work.reference, old, new)).text):
                    work.keep("negatives", made)


def replacement_for(
    old: Entity, offered: Sequence[Entity], reference: str, draw: random.Random
) -> Entity | None:
    kind = _kind(old)
    distinct = {_spelling(new): new for new in offered if _kind(new) == kind}
    aliases = [old]
    if old.type == "PERSON":  # "Barack Obama" in the article ties "Barack" to "Obama"
        aliases += [new for new in distinct.values() if may_be_same(old, new)]
    candidates = [
        new
        for new in distinct.values()
        if is_checkable(new)
        and not follows_from(new, old)
        and not any(may_be_same(alias, new) for alias in aliases)
    ]
    # "Leeds beat Leeds" is false, but too easy to tell from the truth.
    unused = [new for new in candidates if new.text not in reference]
    return draw.choice(unused or candidates) if candidates else None


def _without_main_place(entities: Sequence[Entity]) -> list[Entity]:
    """Less the first place named, and the one named most."""
    places = [_spelling(entity) for entity in entities if entity.type in PLACE_TYPES]
    main = {*places[:1], *(place for place, _ in Counter(places).most_common(1))}
    return [entity for entity in entities if _spelling(entity) not in main]


def _spelling(entity: Entity) -> tuple[str, ...]:
    return tuple(words_of(entity.text))


def usual_mentions(entities: Sequence[Entity]) -> list[Entity]:
    """Leave out a mention whose type is not the one that the article mostly gives its words."""
    votes = Counter((_spelling(entity), entity.type) for entity in entities)
    usual = {spelling: type_ for (spelling, type_), _ in reversed(votes.most_common())}
    return [entity for entity in entities if entity.type == usual[_spelling(entity)]]


def _kind(entity: Entity) -> tuple[object, ...]:
    """Entities of one kind fit in each other's place."""
    if entity.type in NAME_TYPES:
        return entity.type, entity.text[0].isdigit()
    if entity.type not in ("DATE", "TIME"):
        return (entity.type,)
    preposition = entity.word_before if entity.word_before in _TIME_PREPOSITIONS else None
    return entity.type, preposition, *(bool(form.search(entity.text)) for form in _TIME_FORMS)


def swapped(text: str, old: Entity, new: Entity) -> Summary:
    before, replacement = text[: old.start], " ".join(new.text.split())
    if not before or before.endswith(("\n", ". ")):
        if not old.text[0].islower():
            replacement = replacement[0].upper() + replacement[1:]
    elif new.type in NUMBER_TYPES and not calendar_names(replacement.split()[0]):
        replacement = re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), replacement)
    span = Span(old.start, old.start + len(replacement), "intrinsic")
    return Summary(before + replacement + text[old.end :], spans=[span])
