"""Q² (Honovich et al. 2021): questions checked on the summary, and answers compared by NLI."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from .base import ModelMetric, in_groups, mean
from .engines.pairs import PairClassifier, Verdict
from .engines.reader import Reader
from .engines.seq2seq import Seq2Seq
from .nli import DEFAULT_NLI
from .questions import ANSWER_FIRST, ARTICLES, answer_candidates, ask, normalized, token_f1

_BEAMS = 5
_PERSONAL = re.compile(r"\b(I|[Yy]our?|[Mm]y)\b")
_words = partial(normalized, ignored=(*ARTICLES, "in", "our"))


class QSquared(ModelMetric):
    name = "q2"
    roles: ClassVar = {
        "questions": "mrm8488/t5-base-finetuned-question-generation-ap",
        "reader": "ktrapeznikov/albert-xlarge-v2-squad-v2",
        "nli": DEFAULT_NLI,  # the authors' is an AllenNLP archive
    }
    departures = ("article:windows",)

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        answers = answer_candidates(summaries, self.options.entities.spacy, distinct=True)
        wanted = [[(a, text) for a in own] for own, text in zip(answers, summaries, strict=True)]
        questions = in_groups(self._valid_questions, wanted)
        jobs = [
            [(q, answer, article) for q, answer in zip(asked, own, strict=True) if q]
            for asked, own, article in zip(questions, answers, articles, strict=True)
        ]
        whole = [
            [] if own else [(article.lower(), summary.lower())]
            for own, article, summary in zip(jobs, articles, summaries, strict=True)
        ]
        fallbacks = in_groups(self.engine(PairClassifier, "nli").judge, whole)
        for scores, verdicts in zip(in_groups(self._check, jobs), fallbacks, strict=True):
            yield [mean(scores or [_by_verdict(verdicts[0], if_neutral=0.5)])]

    def _valid_questions(self, wanted: list[tuple[str, str]]) -> list[str | None]:
        """The first question for each answer that gives it back when put to the summary."""
        questions = ask(self.engine(Seq2Seq, "questions"), wanted, ANSWER_FIRST, _BEAMS)
        valid: dict[int, str] = {}
        for rank in range(_BEAMS):
            tried = {i: own[rank] for i, own in enumerate(questions) if i not in valid}
            tried = {i: question for i, question in tried.items() if not _PERSONAL.search(question)}
            found = self._answer([(question, wanted[i][1]) for i, question in tried.items()])
            for (index, question), answer in zip(tried.items(), found, strict=True):
                if answer and _words(answer) == _words(wanted[index][0]):
                    valid[index] = question
        return [valid.get(index) for index in range(len(wanted))]

    def _answer(self, asked: list[tuple[str, str]]) -> list[str]:
        return self.engine(Reader, "reader").answer(asked, may_abstain=True)

    def _check(self, jobs: list[tuple[str, str, str]]) -> list[float]:
        found = self._answer([(question, article) for question, _, article in jobs])
        overlaps = [
            token_f1(_words(job[1]), _words(a)) if a else 0.0
            for job, a in zip(jobs, found, strict=True)
        ]
        pairs = [
            [(f"{question} {theirs}.", f"{question} {ours}.")] if theirs and f1 < 1 else []
            for (question, ours, _), theirs, f1 in zip(jobs, found, overlaps, strict=True)
        ]
        verdicts = in_groups(self.engine(PairClassifier, "nli").judge, pairs)
        return [
            _by_verdict(v[0], f1) if v else f1 for v, f1 in zip(verdicts, overlaps, strict=True)
        ]


def _by_verdict(verdict: Verdict, if_neutral: float) -> float:
    outcomes = [
        (verdict.entailment, 1.0),
        (verdict.contradiction, 0.0),
        (1 - sum(verdict), if_neutral),
    ]
    return max(outcomes)[1]
