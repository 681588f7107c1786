"""Repairs to fairseq's beam search."""

from fairseq.ngram_repeat_block import NGramRepeatBlock
from torch import Tensor, where


def block_repeated_ngrams(
    self: NGramRepeatBlock, tokens: Tensor, lprobs: Tensor, bsz: int, beam_size: int, step: int
) -> Tensor:
    """Without its CUDA extension, fairseq's --no-repeat-ngram-size silently blocks nothing.

    It takes the latest tokens from the end of the padded buffer instead of from `step`.
    """
    size = self.no_repeat_ngram_size
    if step + 1 < size:
        return lprobs
    ngrams = tokens[:, : step + 1].unfold(1, size, 1)
    latest = tokens[:, step + 2 - size : step + 1]
    would_repeat = (ngrams[:, :, :-1] == latest[:, None, :]).all(dim=2)
    penalty = where(would_repeat, float("-inf"), 0.0).to(lprobs.dtype)
    return lprobs.scatter_add_(1, ngrams[:, :, -1], penalty)


def apply() -> None:
    NGramRepeatBlock._no_repeat_ngram = block_repeated_ngrams
