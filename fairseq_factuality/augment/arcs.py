"""Marks the words of the arcs that DAE finds non-factual (Goyal and Durrett 2021)."""

from collections.abc import Sequence

from ..corpus.record import Record, Span
from ..metrics.dae import Dae
from .unsupported import Marking


class Arcs(Marking):
    name = "arcs"

    def errors(self, texts: Sequence[str], records: Sequence[Record]) -> list[list[Span]]:
        found = Dae(self.options.metric_options).words_in_errors(texts, [r.source for r in records])
        return [[Span(*place, "unverified") for place in places] for places in found]
