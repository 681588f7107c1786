"""MSCL's negative (section 3.2): of ten beams, the one that a metric finds least factual."""

from collections.abc import Sequence

from ..corpus.record import Summary
from .base import Strategy, Work
from .beams import beams_for
from .score import store_scores

BEAMS = 10


class WorstBeam(Strategy):
    name = "mscl"

    def apply(self, batch: Sequence[Work]) -> None:
        groups = [
            (work, [Summary(beam.text) for beam in beams if work.is_fresh(beam.text)])
            for work, beams in zip(batch, beams_for(batch, self.options, beam=BEAMS), strict=True)
        ]
        scored = [(w.record, s) for w, beams in groups for s in (w.record.reference(), *beams)]
        name = store_scores(scored, self.options.metric)
        for work, beams in groups:
            if not beams:
                continue
            worst = min(beams, key=lambda beam: beam.scores[name])
            work.note("dropped: not the worst beam", len(beams) - 1)
            no_worse = worst.scores[name] >= work.record.reference().scores[name]
            if no_worse and not self.options.authors_filters:
                work.drop("scores no worse than the reference")
            else:
                work.keep("negatives", worst)
