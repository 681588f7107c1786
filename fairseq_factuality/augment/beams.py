"""A summarizer's final beams for each record, from the model or from a dump."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import InputError
from ..generation.confidence import Hypothesis
from .base import Work
from .options import StrategyOptions

if TYPE_CHECKING:
    from ..generation.articles import Articles


def beams_for(
    batch: Sequence[Work], options: StrategyOptions, **defaults: int
) -> list[list[Hypothesis]]:
    if options.dumped:
        return [options.dumped.beams(work.record) for work in batch]
    if options.model is None:
        raise InputError("this strategy needs a summarizer's beams. Give --model or --dump.")
    from ..generation.summarize import search

    articles, decoding = articles_of(batch, options), options.decoding_with(**defaults)
    key = (decoding, *(work.record.source for work in batch))
    if key not in options.searched:
        options.searched = {key: search(articles, decoding, options.max_tokens)}
    return options.searched[key]


def articles_of(batch: Sequence[Work], options: StrategyOptions) -> "Articles":
    """As the summarizer reads them."""
    from ..generation.articles import Articles

    texts = [work.record.source for work in batch]
    articles = Articles(texts, options.summarizer, options.max_source)
    for work, is_cut in zip(batch, articles.is_cut, strict=True):
        work.note("articles cut to fit the model", is_cut)
    return articles
