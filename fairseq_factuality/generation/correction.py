"""A corrector (Cao et al. 2020) is a summarizer that reads a draft before the article."""

import random

from ..corpus.record import Record, Summary

_SEPARATOR = " ||| "


def corrector_input(draft: str, article: str) -> str:
    """The draft comes first, so that only the article is ever cut."""
    return f"{draft}{_SEPARATOR}{article}"


def corrector_example(record: Record, clean_share: float, seed: int) -> tuple[Record, bool]:
    """A record whose draft is one of the negatives or else the reference, and whether it errs."""
    draw, reference = random.Random(f"{seed} {record.key}"), record.reference().text
    errs = bool(record.negatives) and draw.random() >= clean_share
    draft = draw.choice(record.negatives).text if errs else reference
    return Record(record.id, corrector_input(draft, record.source), Summary(reference)), errs
