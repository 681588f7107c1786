"""Marks the names and numbers that the article lacks, in summaries that have no spans yet."""

from collections.abc import Sequence

from ..corpus.record import Span
from ..text.matching import Evidence, unsupported_entities
from .base import Strategy, Work


class Unsupported(Strategy):
    name = "unsupported"

    def apply(self, batch: Sequence[Work]) -> None:
        evidence = {work: Evidence(work.record.source) for work in batch}
        unchecked = [
            (work, role, summary)
            for work in batch
            for role, summary in work.record.summaries()
            if summary.spans is None and role != "positives"
        ]
        found = self.options.entities.find([summary.text for _, _, summary in unchecked])
        for (work, role, summary), entities in zip(unchecked, found, strict=True):
            lacking = unsupported_entities(entities, evidence[work])
            # A summary that is known to be wrong must not come out as clean.
            if not lacking and (role == "negatives" or summary.has_error):
                work.note("wrong summaries with no such span, left unchecked")
                continue
            summary.spans = [Span(entity.start, entity.end, "unverified") for entity in lacking]
            work.note(f"{role}: {'marked' if lacking else 'clean'}")
