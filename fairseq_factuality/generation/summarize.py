"""Summaries for articles, straight from their text."""

from collections.abc import Sequence
from typing import Any

import torch

from ..models.summarizer import Summarizer
from ..text.profile import Decoding
from ..text.subwords import Subwords
from .articles import Articles, batch_tokens
from .beam_search import SummaryGenerator, check_decoding
from .confidence import Hypothesis


def summarize(
    articles: Sequence[str], model: Summarizer, decoding: Decoding | None = None
) -> list[str]:
    return [best.text for best, *_ in search(Articles(articles, model), decoding)]


@torch.inference_mode()
def search(
    articles: Articles, decoding: Decoding | None = None, max_tokens: int | None = None
) -> list[list[Hypothesis]]:
    """All the final beams of each article, best first."""
    model = articles.model
    decoding = decoding or model.profile.decoding
    check_decoding(decoding, model.profile.positions)
    generator = SummaryGenerator(
        [model],
        model.decoder.dictionary,
        beam_size=decoding.beam,
        min_len=decoding.min_len,
        max_len_b=decoding.max_len_b,
        len_penalty=decoding.lenpen,
        no_repeat_ngram_size=decoding.no_repeat_ngram_size,
    )
    found = {}
    for indices, batch in articles.batches(max_tokens or batch_tokens(model)):
        for index, beams in zip(indices, generator.generate([model], batch), strict=True):
            found[index] = [hypothesis_of(beam, model.profile.subwords) for beam in beams]
    return [found[index] for index in range(len(found))]


def hypothesis_of(beam: dict[str, Any], subwords: Subwords) -> Hypothesis:
    probs = beam["positional_scores"].exp().clamp(max=1).tolist()
    return Hypothesis.from_ids(beam["tokens"].tolist(), probs, float(beam["score"]), subwords)
