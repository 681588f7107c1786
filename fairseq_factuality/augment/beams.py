"""A summarizer's final beams for each record, from the model or from a dump."""

from collections.abc import Sequence

from ..errors import InputError
from ..generation.confidence import Hypothesis
from .base import Work
from .options import StrategyOptions

ARTICLES_CUT = "articles cut to fit the model"


def beams_for(
    batch: Sequence[Work], options: StrategyOptions, **defaults: int
) -> list[list[Hypothesis]]:
    if options.dumped:
        return [options.dumped.beams(work.record) for work in batch]
    if options.model is None:
        raise InputError("this strategy needs a summarizer's beams. Give --model or --dump.")
    from ..generation.articles import Articles
    from ..generation.summarize import search

    articles = Articles([work.record.source for work in batch], options.summarizer)
    for work, is_cut in zip(batch, articles.is_cut, strict=True):
        work.note(ARTICLES_CUT, is_cut)
    return search(articles, options.decoding_with(**defaults), options.max_tokens)
