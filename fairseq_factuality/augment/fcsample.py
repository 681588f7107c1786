"""FCSample: FactCC's corruptions (Kryscinski et al. 2020) of the article's own sentences."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..corpus.record import Span, Summary
from ..text.entities import NUMBER_TYPES, Entity
from ..text.matching import is_checkable
from ..text.sentences import split_sentences
from .base import Strategy, Work, note_long_articles
from .swapent import replacement_for, swapped, usual_mentions

_WORDS_IN_A_CLAIM = range(8, 46)
_SENTENCES_TRIED = 8
_DATE_TYPES = ("DATE", "TIME")
# Each group is one grammatical case. "her" is in two, and its tag decides.
_PRONOUNS: dict[str, list[tuple[str, ...]]] = {
    "PRP": [("he", "she"), ("him", "her", "them"), ("himself", "herself", "themselves")],
    "PRP$": [("his", "her", "their")],
}
_NEGATABLE = {
    *("is", "are", "was", "were", "has", "have", "had"),
    *("will", "would", "could", "should", "must", "does", "do", "did"),
}
_DELETED_SHARE = 0.8  # of noisy words; the others are doubled


class _Claim(NamedTuple):
    text: str
    document: Any
    entities: list[Entity]
    offered: list[Entity]  # by the whole article


Corruption = Callable[[_Claim, random.Random], Iterator[Summary]]


def _swap_among(wanted: Callable[[str], bool]) -> Corruption:
    def corrupt(claim: _Claim, draw: random.Random) -> Iterator[Summary]:
        for old in claim.entities:
            if wanted(old.type) and (new := replacement_for(old, claim.offered, claim.text, draw)):
                yield swapped(claim.text, old, new)

    return corrupt


def _replaced(text: str, start: int, end: int, new: str) -> Summary:
    span = Span(start, start + len(new), "intrinsic")
    return Summary(text[:start] + new + text[end:], spans=[span])


def _swap_pronoun(claim: _Claim, draw: random.Random) -> Iterator[Summary]:
    for word in claim.document:
        for group in _PRONOUNS.get(word.tag_, ()):
            if word.lower_ in group:
                new = draw.choice([other for other in group if other != word.lower_])
                new = new.capitalize() if word.is_title else new
                yield _replaced(claim.text, word.idx, word.idx + len(word), new)


def _negate(claim: _Claim, draw: random.Random) -> Iterator[Summary]:
    for word in claim.document[1:-1]:
        if word.pos_ == "AUX" and word.lower_ in _NEGATABLE:
            after, end = word.nbor(), word.idx + len(word)
            if after.lower_ in ("not", "n't"):
                yield _replaced(claim.text, word.idx, after.idx + len(after), word.text)
            elif after.lower_ not in ("no", "never") and word.whitespace_:
                yield _replaced(claim.text, word.idx, end, f"{word.text} not")


_CORRUPTIONS: dict[str, Corruption] = {
    "entity": _swap_among(lambda type_: type_ not in NUMBER_TYPES),
    "number": _swap_among(lambda type_: type_ in NUMBER_TYPES and type_ not in _DATE_TYPES),
    "date": _swap_among(lambda type_: type_ in _DATE_TYPES),
    "pronoun": _swap_pronoun,
    "negation": _negate,
}


class FcSample(Strategy):
    name, kinds, is_noisy = "fcsample", tuple(_CORRUPTIONS), True

    def originals(self, work: Work) -> list[str]:
        sentences = split_sentences(work.record.source)
        usable = [s for s in sentences if len(s.split()) in _WORDS_IN_A_CLAIM]
        return work.random.sample(usable, min(len(usable), _SENTENCES_TRIED))

    def apply(self, batch: Sequence[Work]) -> None:
        finder, chosen = self.options.entities, [self.originals(work) for work in batch]
        sentences = [sentence for group in chosen for sentence in group]
        parsed = zip(
            finder.spacy.documents(sentences, syntax=True), finder.find(sentences), strict=True
        )
        known = dict(zip(sentences, parsed, strict=True))
        note_long_articles(batch)
        in_articles = finder.find([work.record.source for work in batch])
        for work, group, found in zip(batch, chosen, in_articles, strict=True):
            offered = usual_mentions(found)
            claims = [
                _Claim(text, known[text][0], [*filter(is_checkable, known[text][1])], offered)
                for text in group
            ]
            for kind in self.kinds:
                self._add_one(work, kind, claims)

    def _add_one(self, work: Work, kind: str, claims: list[_Claim]) -> None:
        corrupt, noise = _CORRUPTIONS[kind], self.options.noise if self.is_noisy else 0.0
        made = [(claim, summary) for claim in claims for summary in corrupt(claim, work.random)]
        made = [
            (claim, summary) for claim, summary in made if summary.text not in work.record.source
        ]
        if not made:
            return work.note(f"articles with no {kind} to change")
        claim, summary = work.random.choice(made)
        summary = with_noise(summary, noise, work.random)
        summary.extra = {"change": kind, "original": claim.text, "noise": noise}
        if work.is_fresh(summary.text):
            work.keep("negatives", summary)


class CorruptedReference(FcSample):
    """The same swaps in the reference, which a corrector learns to undo (Cao et al. 2020)."""

    name, kinds, is_noisy = "corruption", ("entity", "number", "date", "pronoun"), False

    def originals(self, work: Work) -> list[str]:
        return [work.reference]


def with_noise(summary: Summary, rate: float, draw: random.Random) -> Summary:
    """Deletes or doubles words, but never those of the error."""

    def noisy(word: re.Match[str]) -> str:
        if draw.random() >= rate:
            return word[0]
        return "" if draw.random() < _DELETED_SHARE else word[0] * 2

    ((start, end, label),), text = summary.spans or [], summary.text
    before = re.sub(r"(?<!\S)\w+ ", noisy, text[:start])
    after = re.sub(r" \w+(?= )", noisy, text[end:])
    span = Span(len(before), len(before) + end - start, label)
    return Summary(before + text[start:end] + after, spans=[span])
