"""QuestEval (Scialom et al. 2021): questions on the summary put to the article, and the reverse."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from ..text.sentences import split_sentences
from .base import ModelMetric, in_groups, mean
from .engines.seq2seq import Seq2Seq
from .engines.similarity import Similarity
from .questions import answer_candidates, ask, normalized, token_f1

_SENTENCES, _LONGEST_ANSWER = 5, 20
_SIMILARITY = "google-bert/bert-base-multilingual-cased"
_ANSWERING_INSTRUCTION = 'Answer from the text, or say "unanswerable". Question: {} Text: {}'
_WEIGHTING_INSTRUCTION = (
    "Is this question about a main point of the text, true or false? "
    "Question: {question} Answer: {answer} Text: {text}"
)


class _Question(NamedTuple):
    question: str
    answer: str
    sentence: int


class QuestEval(ModelMetric):
    """The prompts of release 0.2. The weight is P(true), which that release seems to invert."""

    name = "questeval"
    roles: ClassVar[dict[str, str | None]] = {
        "questions": "ThomasNLG/t5-qg_squad1-en",
        "answerer": "ThomasNLG/t5-qa_squad2neg-en",
        "weighter": "ThomasNLG/t5-weighter_cnndm-en",
        "similarity": _SIMILARITY,
    }
    departures = ("sentences:rules",)
    asking = "sv1 </s> {answer} </s> {text}"
    weighting = "{answer} </s> {question} </s> {text}"

    def passages(self, sentences: list[str]) -> list[str]:
        return [" ".join(sentences)]

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        from_summaries, from_articles = self._questions(summaries), self._questions(articles)
        precisions = in_groups(self._answered, _with_texts(from_summaries, articles))
        recalls = in_groups(self._answered, _with_texts(from_articles, summaries))
        weights = in_groups(self._weights, _with_texts(from_articles, articles))
        for precision, recall, weight in zip(precisions, recalls, weights, strict=True):
            weighted = [r * w for r, w in zip(recall, weight, strict=True)]
            yield [(mean(precision) + mean(weighted)) / 2]

    def _questions(self, texts: Sequence[str]) -> list[list[_Question]]:
        sentences = [split_sentences(text) for text in texts]
        self.counts[f"texts asked about only to sentence {_SENTENCES}"] += sum(
            len(own) > _SENTENCES for own in sentences
        )
        passages = [self.passages(own[:_SENTENCES]) for own in sentences]
        find = partial(answer_candidates, pipeline=self.options.entities.spacy, distinct=False)
        wanted = [
            [(answer, own[i], i) for i, answers in enumerate(found) for answer in answers]
            for own, found in zip(passages, in_groups(find, passages), strict=True)
        ]

        def write(jobs: list[tuple[str, str, int]]) -> list[_Question]:
            asked = ask(self.engine(Seq2Seq, "questions"), [job[:2] for job in jobs], self.asking)
            return [_Question(q, job[0], job[2]) for (q,), job in zip(asked, jobs, strict=True)]

        return in_groups(write, wanted)

    def _answered(self, jobs: list[tuple[_Question, str]]) -> list[float]:
        """The mean of token F1, BERTScore and answerability."""
        answerer = self.engine(Seq2Seq, "answerer")
        template = _ANSWERING_INSTRUCTION if answerer.follows_instructions else "{} </s> {}"
        prompts = [template.format(asked.question, text) for asked, text in jobs]
        found = answerer.write(prompts, most=_LONGEST_ANSWER, watch="unanswerable")
        pairs = [(f.texts[0], asked.answer) for f, (asked, _) in zip(found, jobs, strict=True)]
        similarities = self.engine(Similarity, "similarity").f1(pairs)
        return [
            (token_f1(*map(normalized, pair)) + similarity + 1 - written.watched) / 3
            for pair, similarity, written in zip(pairs, similarities, found, strict=True)
        ]

    def _weights(self, jobs: list[tuple[_Question, str]]) -> list[float]:
        if self.model_name("weighter") == "none":
            return [1.0] * len(jobs)
        weighter = self.engine(Seq2Seq, "weighter")
        template = _WEIGHTING_INSTRUCTION if weighter.follows_instructions else self.weighting
        prompts = [template.format(**asked._asdict(), text=text) for asked, text in jobs]
        return weighter.choose(prompts, "false", "true")


class FirstQuestEval(QuestEval):
    """Release 0.1.0, which CLIFF reports. Its models are not on the hub."""

    name = "questeval_first"
    roles: ClassVar = dict.fromkeys(QuestEval.roles) | {"similarity": _SIMILARITY}
    asking = "{answer} </s> {text}"
    weighting = "{sentence} </s> {answer} </s> {question} </s> {text}"

    def passages(self, sentences: list[str]) -> list[str]:
        return sentences


def _with_texts(
    questions: Sequence[Sequence[_Question]], texts: Sequence[str]
) -> list[list[tuple[_Question, str]]]:
    return [[(q, text) for q in own] for own, text in zip(questions, texts, strict=True)]
