"""AlignScore (Zha et al. 2023), in its default mode: each sentence against its best chunk."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..streams import chunked
from ..text.sentences import split_sentences
from .base import ModelMetric, in_groups, mean
from .engines.alignscore import AlignScoreClassifier
from .engines.pairs import PairClassifier

_CHUNK_WORDS = 350


class AlignScore(ModelMetric):
    name = "alignscore"
    roles: ClassVar = {"classifier": "yzha/AlignScore/AlignScore-large.ckpt"}
    departures = ("sentences:rules",)

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        is_theirs = self.model_name("classifier").endswith(".ckpt")
        judge = self.engine(
            AlignScoreClassifier if is_theirs else PairClassifier, "classifier"
        ).judge
        claims = [
            [[(chunk, claim) for chunk in chunks] for claim in split_sentences(summary)]
            for summary, chunks in zip(summaries, map(chunks_of, articles), strict=True)
        ]
        for found in in_groups(lambda pairs: in_groups(judge, pairs), claims):
            yield [mean([max(verdicts).entailment for verdicts in found])]


def chunks_of(article: str) -> list[str]:
    sentences, count = split_sentences(article), len(article.split()) // _CHUNK_WORDS + 1
    return [" ".join(group) for group in chunked(sentences, max(len(sentences) // count, 1))]
