"""The share of a summary's names and numbers that its article mentions."""

from collections.abc import Sequence

from ..corpus.record import Record
from ..text.matching import Evidence, is_checkable
from .base import Columns, Metric


class EntitySupport(Metric):
    name = "entity"
    columns = ("entity", "entities_per_summary")

    @property
    def signature(self) -> str:
        return f"entity-support|ner:{self.options.entities.signature}|match:all-words"

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns:
        shares, counts = [], []
        for summary, record, found in zip(
            summaries, records, self.options.entities.find(summaries), strict=True
        ):
            evidence = Evidence(record.source)
            supported = [evidence.supports(entity) for entity in found if is_checkable(entity)]
            # Naming nothing invents no name, but saying nothing is not being factual.
            without_entities = float(any(map(str.isalnum, summary)))
            shares.append(
                100 * (sum(supported) / len(supported) if supported else without_entities)
            )
            counts.append(float(len(supported)))
        return {"entity": shares, "entities_per_summary": counts}
