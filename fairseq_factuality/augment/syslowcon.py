"""SysLowCon (CLIFF, section 5.4): the model's own beams, where it doubted a name or a number."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..corpus.record import Span, Summary
from ..errors import InputError
from ..generation.confidence import Hypothesis
from ..text.matching import words_of
from .base import Strategy, Work
from .beams import beams_for

_CONTEXT_WORDS = 2


class Run(NamedTuple):
    """Consecutive proper nouns, or consecutive numbers."""

    start: int
    end: int
    prob: float  # of its first token


def runs_in(hypothesis: Hypothesis, document: Any) -> Iterator[Run]:
    for tag, group in groupby(document, key=lambda word: word.pos_):
        words = list(group)
        if tag in ("PROPN", "NUM") and (token := hypothesis.token_at(words[0].idx)):
            yield Run(words[0].idx, words[-1].idx + len(words[-1]), token.prob)


class SysLowCon(Strategy):
    name = "syslowcon"

    def apply(self, batch: Sequence[Work]) -> None:
        fresh = [
            (work, beam)
            for work, beams in zip(batch, beams_for(batch, self.options), strict=True)
            for beam in beams
            if work.is_fresh(beam.text)
        ]
        if any(not beam.tokens for _, beam in fresh):
            raise InputError(
                f"{self.options.dump} has no token probabilities. Write it with "
                "`fairseq-generate --dump-confidence`."
            )
        unsure = []
        for work, beam in fresh:  # the others need no tagging
            if min(token.prob for token in beam.tokens) < self.options.threshold:
                unsure.append((work, beam))
            else:
                work.drop("no doubted name or number")
        documents = self.options.entities.spacy.documents([b.text for _, b in unsure], syntax=True)
        for (work, beam), document in zip(unsure, documents, strict=True):
            self._judge(work, beam, document)

    def _judge(self, work: Work, beam: Hypothesis, document: Any) -> None:
        doubted = [run for run in runs_in(beam, document) if run.prob < self.options.threshold]
        if not doubted:
            return work.drop("no doubted name or number")
        if not self.options.authors_filters:
            doubted = [run for run in doubted if not _is_copied(beam.text, run, work)]
        if not doubted:
            return work.drop("what it doubted is in the article or the reference")
        spans = [Span(run.start, run.end, "unverified") for run in doubted]
        work.keep("negatives", Summary(beam.text, spans=spans))


def _is_copied(text: str, run: Run, work: Work) -> bool:
    """With the words on one side of it, or to open a sentence.

    The model was then choosing among true things to say.
    """
    lead, target = text[: run.start], work.record.target
    before, own, after = map(words_of, (lead, text[run.start : run.end], text[run.end :]))
    known = words_of(work.record.source) + words_of(target.text if target else "")
    if not before or lead.rstrip(" ").endswith((".", "\n")):
        return set(own) <= set(known)
    phrases = (before[-_CONTEXT_WORDS:] + own, own + after[:_CONTEXT_WORDS])
    return any(len(p) > len(own) and f" {' '.join(p)} " in f" {' '.join(known)} " for p in phrases)
