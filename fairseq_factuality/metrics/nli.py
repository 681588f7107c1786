"""Entailment of each summary sentence by the article's sentences that share most of its words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..text.matching import words_of
from ..text.sentences import split_sentences
from ..text.stemming import stem
from .base import ModelMetric, in_groups, mean
from .engines.pairs import PairClassifier

DEFAULT_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_EVIDENCE_WORDS = 160


class EvidenceNli(ModelMetric):
    name = "nli"
    roles: ClassVar = {"nli": DEFAULT_NLI}
    authors: ClassVar = {"nli": [DEFAULT_NLI]}

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        pairs = [
            [*zip(evidence_for(claims, article), claims, strict=True)]
            for claims, article in zip(map(split_sentences, summaries), articles, strict=True)
        ]
        for verdicts in in_groups(self.engine(PairClassifier, "nli").judge, pairs):
            yield [mean([verdict.entailment for verdict in verdicts])]


def evidence_for(claims: Sequence[str], article: str, budget: int = _EVIDENCE_WORDS) -> list[str]:
    """For each claim, sentences in their order. Each pick covers the most that is uncovered."""
    sentences = split_sentences(article)
    stems = [set(map(stem, words_of(sentence))) for sentence in sentences]
    spread = Counter(word for words in stems for word in words)
    rarity = {word: math.log(1 + len(stems) / count) for word, count in spread.items()}

    def premise(claim: str) -> str:
        weights = {word: rarity.get(word, 0.0) for word in sorted(set(map(stem, words_of(claim))))}
        left, chosen, words = list(range(len(sentences))), [], 0
        while left and words < budget:
            best = max(
                left, key=lambda i: sum(v for word, v in weights.items() if word in stems[i])
            )
            weights = {word: v / 4 if word in stems[best] else v for word, v in weights.items()}
            left.remove(best)
            chosen.append(best)
            words += len(sentences[best].split())
        return " ".join(sentences[index] for index in sorted(chosen))

    return [premise(claim) for claim in claims]
