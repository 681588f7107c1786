"""The model's own beams, where they have a name or a number that the article lacks."""

from collections.abc import Sequence

from ..corpus.record import Span, Summary
from ..text.matching import Evidence, unsupported_entities
from .base import Strategy, Work
from .beams import beams_for


class SysUnsupported(Strategy):
    name = "sysunsupported"

    def apply(self, batch: Sequence[Work]) -> None:
        groups = [
            [beam.text for beam in beams if work.is_fresh(beam.text)]
            for work, beams in zip(batch, beams_for(batch, self.options), strict=True)
        ]
        found = self.options.entities.find(text for texts in groups for text in texts)
        for work, texts in zip(batch, groups, strict=True):
            evidence, made = Evidence(work.record.source), set()
            for text in texts:
                entities = unsupported_entities(next(found), evidence)
                places = [evidence.first_lacking(entity) for entity in entities]
                # Beams share their beginnings, and one error would count once for each.
                new = [(start, end) for start, end in places if text[:end] not in made]
                made |= {text[:end] for _, end in new}
                if new:
                    spans = [Span(*place, "unverified") for place in new]
                    work.keep("negatives", Summary(text, spans=spans))
                else:
                    work.drop("a better beam has its errors" if places else "nothing unsupported")
