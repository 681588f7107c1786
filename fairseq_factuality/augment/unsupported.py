"""Marks errors in summaries that have no spans yet."""

from collections.abc import Sequence
from functools import cache

from ..corpus.record import Record, Span
from ..text.matching import Evidence, unsupported_entities
from .base import Strategy, Work


class Marking(Strategy):
    def errors(self, texts: Sequence[str], records: Sequence[Record]) -> list[list[Span]]:
        raise NotImplementedError

    def apply(self, batch: Sequence[Work]) -> None:
        unchecked = [
            (work, role, summary)
            for work in batch
            for role, summary in work.record.summaries()
            if summary.spans is None and role != "positives"
        ]
        found = self.errors([s.text for *_, s in unchecked], [w.record for w, *_ in unchecked])
        for (work, role, summary), spans in zip(unchecked, found, strict=True):
            # A summary that is known to be wrong must not come out as clean.
            if not spans and (role == "negatives" or summary.has_error):
                work.note("wrong summaries with no such span, left unchecked")
                continue
            summary.spans = spans
            work.note(f"{role}: {'marked' if spans else 'clean'}")


class Unsupported(Marking):
    """The errors are the names and numbers that the article lacks."""

    name = "unsupported"

    def errors(self, texts: Sequence[str], records: Sequence[Record]) -> list[list[Span]]:
        evidence = cache(Evidence)
        return [
            [Span(*e[:2], "unverified") for e in unsupported_entities(found, evidence(r.source))]
            for found, r in zip(self.options.entities.find(texts), records, strict=True)
        ]
