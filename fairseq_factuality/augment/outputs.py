"""Adds a summarizer's best output to `annotated`, not yet checked."""

from collections.abc import Sequence

from ..corpus.record import Summary
from .base import Strategy, Work
from .beams import beams_for


class Outputs(Strategy):
    name = "outputs"

    def apply(self, batch: Sequence[Work]) -> None:
        for work, (best, *_) in zip(batch, beams_for(batch, self.options), strict=True):
            if work.is_fresh(best.text):
                work.keep("annotated", Summary(best.text))
