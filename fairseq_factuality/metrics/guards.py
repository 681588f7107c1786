"""Signs that a model looks factual by saying less, by copying or by repeating itself."""

from collections.abc import Sequence
from itertools import pairwise

from ..corpus.record import Record
from ..text.matching import words_of
from .base import Columns, Metric

# They describe summaries, and more of them is not better. The metric `entity` gives the second.
GUARDS = ("length", "entities_per_summary", "extractiveness", "repetition")


class Guards(Metric):
    name = "guards"
    columns = ("length", "extractiveness", "repetition")
    signature = "guards|length:words|extractiveness:bigrams|repetition:trigrams"

    def score(self, summaries: Sequence[str], records: Sequence[Record]) -> Columns:
        words = [words_of(summary) for summary in summaries]
        return {
            "length": [float(len(summary.split())) for summary in summaries],
            "extractiveness": [_copied(w, r.source) for w, r in zip(words, records, strict=True)],
            "repetition": [*map(_repeated, words)],
        }


def _copied(words: list[str], article: str) -> float:
    """The percentage of the summary's bigrams that are in the article."""
    known, bigrams = set(pairwise(words_of(article))), list(pairwise(words))
    return 100 * sum(bigram in known for bigram in bigrams) / max(len(bigrams), 1)


def _repeated(words: list[str]) -> float:
    """The percentage of its trigrams that repeat an earlier one."""
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return 100 * (len(trigrams) - len(set(trigrams))) / max(len(trigrams), 1)
