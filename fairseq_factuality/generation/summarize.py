"""Summaries for records, straight from their text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import torch

from ..corpus.record import Record
from ..data.datasets import ArticleDataset
from ..models.summarizer import Summarizer
from ..streams import chunked
from ..text.profile import Decoding
from .beam_search import SummaryGenerator, check_decoding

_SORTED_TOGETHER = 256


def summarize(
    records: Iterable[Record],
    model: Summarizer,
    decoding: Decoding | None = None,
    *,
    max_tokens: int = 12_000,
    max_source: int | None = None,
    counts: Counter[str] | None = None,
) -> Iterator[tuple[Record, str]]:
    """Each record with its best summary, in order. Cut articles are counted in `counts`."""
    profile = model.profile
    decoding, limit = decoding or profile.decoding, max_source or profile.positions
    check_decoding(decoding, profile.positions)
    generator = SummaryGenerator(
        [model],
        model.decoder.dictionary,
        beam_size=decoding.beam,
        min_len=decoding.min_len,
        max_len_b=decoding.max_len_b,
        len_penalty=decoding.lenpen,
        no_repeat_ngram_size=decoding.no_repeat_ngram_size,
    )
    for chunk in chunked(records, _SORTED_TOGETHER):
        whole = profile.subwords.encode([record.source for record in chunk])
        if counts is not None:
            room = limit - profile.source_overhead
            counts["articles cut to fit the model"] += sum(len(ids) > room for ids in whole)
        articles = [profile.frame_source(ids, limit) for ids in whole]
        yield from zip(chunk, _decode(articles, model, generator, max_tokens), strict=True)


def _decode(
    articles: Sequence[list[int]], model: Summarizer, generator: SummaryGenerator, max_tokens: int
) -> list[str]:
    dataset = ArticleDataset(articles, model.profile)
    summaries = [""] * len(articles)
    for indices in dataset.batch_by_size(dataset.ordered_indices(), max_tokens):
        batch = model.to_own_device(dataset.collater([dataset[i] for i in indices]))
        with torch.inference_mode():
            beams = generator.generate([model], batch)
        for index, (best, *_) in zip(indices, beams, strict=True):
            summaries[index] = model.profile.subwords.decode(best["tokens"].tolist())
    return summaries
