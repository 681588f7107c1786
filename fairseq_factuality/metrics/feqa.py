"""FEQA (Durmus et al. 2020): ask about the summary's phrases, and answer from the article."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from .base import ModelMetric, in_groups, mean
from .engines.reader import Reader
from .engines.seq2seq import Seq2Seq
from .questions import ANSWER_FIRST, GENERAL_MODEL, answer_candidates, ask, normalized, token_f1


class Feqa(ModelMetric):
    name = "feqa"
    roles: ClassVar = {"questions": GENERAL_MODEL, "reader": "deepset/roberta-base-squad2"}
    departures = ("phrases:spacy", "search:greedy")

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        answers = answer_candidates(summaries, self.options.entities.spacy, distinct=True)
        jobs = [
            [(answer, summary, article) for answer in own]
            for own, summary, article in zip(answers, summaries, articles, strict=True)
        ]
        return ([mean(scores)] for scores in in_groups(self._check, jobs))

    def _check(self, jobs: list[tuple[str, str, str]]) -> list[float]:
        questions = ask(self.engine(Seq2Seq, "questions"), [job[:2] for job in jobs], ANSWER_FIRST)
        asked = [(best, job[2]) for (best,), job in zip(questions, jobs, strict=True)]
        found = self.engine(Reader, "reader").answer(asked, may_abstain=False)
        return [
            token_f1(normalized(job[0], ()), normalized(answer, ()))
            for job, answer in zip(jobs, found, strict=True)
        ]
