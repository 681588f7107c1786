"""MiniCheck (Tang et al. 2024): the whole summary against its best chunk of the article."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from ..text.sentences import split_sentences
from .base import ModelMetric, in_groups
from .engines.pairs import PairClassifier
from .engines.seq2seq import Seq2Seq

_UNSUPPORTED, _SUPPORTED = 3, 209  # ids in Flan-T5's vocabulary
_WORDS_FOR_T5, _TOKENS_FOR_ENCODERS, _WINDOW = 500, 400, 2048
_INSTRUCTION = '{}\n\nBased on the text above, can we conclude that "{}"? Answer yes or no.'


class MiniCheck(ModelMetric):
    name = "minicheck"
    roles: ClassVar = {"checker": "lytang/MiniCheck-Flan-T5-Large"}
    departures = ("sentences:rules",)

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        writer = self.engine(Seq2Seq, "checker")
        is_t5, tokenizer = writer.config.model_type == "t5", writer.tokenizer
        size, budget = (
            (str.split, _WORDS_FOR_T5) if is_t5 else (tokenizer.tokenize, _TOKENS_FOR_ENCODERS)
        )
        pairs = [
            [(chunk, summary) for chunk in packed(article, lambda text: len(size(text)), budget)]
            for summary, article in zip(summaries, articles, strict=True)
        ]

        def check(pairs: list[tuple[str, str]]) -> list[float]:
            if writer.follows_instructions:
                prompts = [_INSTRUCTION.format(*pair) for pair in pairs]
                return writer.choose(prompts, "no", "yes", window=_WINDOW)
            joined = [(tokenizer.eos_token or tokenizer.sep_token).join(pair) for pair in pairs]
            if is_t5:
                prompts = [f"predict: {text}" for text in joined]
                return writer.choose(prompts, _UNSUPPORTED, _SUPPORTED, window=_WINDOW)
            judge = self.engine(PairClassifier, "checker").judge
            return [
                v.entailment for v in judge([(t,) for t in joined], window=_WINDOW, if_unnamed=1)
            ]

        return ([max(supported)] for supported in in_groups(check, pairs))


def packed(article: str, size: Callable[[str], int], budget: int) -> list[str]:
    """Whole sentences, as many to a chunk as fit. Line breaks are kept."""
    chunks, used = [""], 0
    for line in article.split("\n"):
        for nth, sentence in enumerate(split_sentences(line)):
            if used and used + size(sentence) > budget:
                chunks, used = [*chunks, ""], 0
            chunks[-1] += (" " if nth else "\n") + sentence
            used += size(sentence)
    return [chunk.strip() for chunk in chunks]
