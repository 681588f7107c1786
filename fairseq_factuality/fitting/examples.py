"""Summaries that are known to be right or wrong."""

import random
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..augment.fcsample import with_noise
from ..corpus.record import Record, Span, Summary
from ..errors import InputError


class Example(NamedTuple):
    article: str
    summary: Summary
    is_wrong: bool


def labelled_examples(records: Iterable[Record], seed: int, counts: Counter[str]) -> list[Example]:
    """Checked summaries, negatives, and the sentences that `fcsample` made its negatives of.

    A reference that nobody checked is not taken to be right: most of XSum's are not.
    """
    examples, draw = [], random.Random(seed)
    for record in records:
        for role, summary in record.summaries():
            is_wrong = True if role == "negatives" else summary.has_error
            if is_wrong is None:
                counts["unchecked summaries, left out"] += 1
                continue
            examples.append(Example(record.source, summary, is_wrong))
            if original := summary.extra.get("original"):
                # With as much noise, or noise would give the label away.
                whole = Summary(original, spans=[Span(0, 0, "unverified")])
                noisy = with_noise(whole, summary.extra.get("noise", 0), draw).text
                examples.append(Example(record.source, Summary(noisy, spans=[]), False))
    counts.update("wrong summaries" if e.is_wrong else "right summaries" for e in examples)
    if len({example.is_wrong for example in examples}) < 2:
        raise InputError(
            "fitting needs both right and wrong summaries. Run `augment --strategy fcsample`, or "
            "import annotations."
        )
    return examples
