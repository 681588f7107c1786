"""What masking and regeneration share: a model rewrites part of the reference, and a check
keeps the result only if it says something new."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ..corpus.record import Span, Summary
from ..text.matching import Evidence, is_checkable, words_of
from ..text.numbers import find_numbers
from ..text.relations import Relation
from .base import Strategy, Work, note_long_articles
from .options import StrategyOptions

Site = tuple[tuple[int, int], ...]  # the stretches of a reference that one rewrite replaces
Candidates = Sequence[tuple[Work, str]]


_VAGUE = {"today", "time", "day", "week", "month", "year", "people", "new", "late", "recent"}


class Anchor(Protocol):
    """What a rewrite is aimed at."""

    noun: str

    def sites(self, references: Sequence[str]) -> list[list[Site]]: ...

    def novelties(self, candidates: Candidates) -> list[list[Span]]:
        """Where each says something that neither its article nor its reference does."""


class Entities:
    noun = "entity"

    def __init__(self, options: StrategyOptions) -> None:
        self.options = options

    def sites(self, references: Sequence[str]) -> list[list[Site]]:
        found = self.options.entities.find(references)
        return [[((entity.start, entity.end),) for entity in entities] for entities in found]

    def novelties(self, candidates: Candidates) -> list[list[Span]]:
        works = dict.fromkeys(work for work, _ in candidates)
        known = {work: Evidence(f"{work.record.source}\n{work.reference}") for work in works}
        found = self.options.entities.find([text for _, text in candidates])
        return [
            [
                Span(entity.start, entity.end, "extrinsic")
                for entity in entities
                if is_checkable(entity) and not known[work].hints_at(entity)
            ]
            for (work, _), entities in zip(candidates, found, strict=True)
        ]


class Relations:
    noun = "relation"

    def __init__(self, options: StrategyOptions) -> None:
        self.finder, self.strict = options.relations, not options.authors_filters
        _ = self.finder.synonyms.synsets  # a missing WordNet should not wait for a model to load

    def sites(self, references: Sequence[str]) -> list[list[Site]]:
        return [
            list(dict.fromkeys(tuple(sorted([r.named[:2], r.other[:2]])) for r in relations))
            for relations in self.finder.find(references)
        ]

    def novelties(self, candidates: Candidates) -> list[list[Span]]:
        works = list(dict.fromkeys(work for work, _ in candidates))
        note_long_articles(works)
        texts = [text for work in works for text in (work.record.source, work.reference)]
        arcs = iter(self.finder.find(texts, named_only=False))
        known = {work: next(arcs) + next(arcs) for work in works}
        found = self.finder.find([text for _, text in candidates])
        return [
            self._new_phrases(work, text, relations, known[work])
            for (work, text), relations in zip(candidates, found, strict=True)
        ]

    def _new_phrases(
        self, work: Work, text: str, relations: Iterable[Relation], known: Sequence[Relation]
    ) -> list[Span]:
        new = [r for r in relations if not self.finder.is_among(r, known, any_label=self.strict)]
        phrases = sorted({phrase for r in new for phrase in (r.named, r.other)})
        if self.strict:
            # The same facts in other words make new arcs too. So ask for words that are new as
            # well, and more than the one that a near-synonym would bring.
            said = {lemma for relation in known for lemma in relation.named.lemmas} | _VAGUE
            said |= set(words_of(f"{work.record.source} {work.reference}"))
            unsaid = {word for p in phrases for word in p.lemmas if self._is_unsaid(word, said)}
            enough = len(unsaid) > 1 or any(_is_name_or_number(word, text) for word in unsaid)
            phrases = [phrase for phrase in phrases if enough and phrase.lemmas & unsaid]
        return [Span(phrase.start, phrase.end, "unverified") for phrase in phrases]

    def _is_unsaid(self, lemma: str, said: set[str]) -> bool:
        return not (self.finder.synonyms.of(lemma) & said or set(words_of(lemma)) <= said)


def _is_name_or_number(lemma: str, text: str) -> bool:
    return bool(find_numbers(lemma)) or f" {lemma.capitalize()}" in text


class Rewriting(Strategy):
    anchor_type: type[Entities] | type[Relations]

    def __init__(self, options: StrategyOptions) -> None:
        super().__init__(options)
        self.anchor: Anchor = self.anchor_type(options)

    def distinct(self, sites: list[Site]) -> list[Site]:
        return sites

    def rewrite(self, jobs: Sequence[tuple[Work, list[Site]]]) -> list[list[str | None]]:
        """Each work's samples; None for one that reached no end."""
        raise NotImplementedError

    def apply(self, batch: Sequence[Work]) -> None:
        jobs, most = [], self.options.max_prompts
        for work, found in zip(batch, self.anchor.sites([w.reference for w in batch]), strict=True):
            sites = self.distinct(found)
            if most and len(sites) > most:
                work.note("places passed over for --max-prompts", len(sites) - most)
                sites = sorted(work.random.sample(sites, most))
            if sites:
                jobs.append((work, sites))
            else:
                work.note(f"references with no {self.anchor.noun}")
        candidates = []
        for (work, _), texts in zip(jobs, self.rewrite(jobs), strict=True):
            work.note("dropped: ran on without an end", texts.count(None))
            candidates += [(work, t) for t in texts if t is not None and work.is_fresh(t)]
        for (work, text), spans in zip(candidates, self.anchor.novelties(candidates), strict=True):
            if spans:
                work.keep("negatives", Summary(text, spans=spans))
            else:
                work.drop(f"no new {self.anchor.noun}")
