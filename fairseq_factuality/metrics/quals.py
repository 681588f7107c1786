"""QUALS (Nan et al. 2021): are the summary's questions and answers as likely given the article?

The authors' model, which wrote a question and its answer together, has been withdrawn.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from .base import ModelMetric, in_groups, mean
from .engines.seq2seq import Seq2Seq
from .questions import ANSWER_FIRST, GENERAL_MODEL, answer_candidates, ask

_MOST_PAIRS, _WINDOW = 10, 1024
_INSTRUCTION = "Write a question about this text, and then its answer. Text: "


class Quals(ModelMetric):
    name, worst = "quals", -2000.0  # in hundredths of a nat for each token
    roles: ClassVar = {"questions": GENERAL_MODEL, "scorer": GENERAL_MODEL}
    departures = ("pairs:from-phrases",)

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        candidates = answer_candidates(summaries, self.options.entities.spacy, distinct=True)
        wanted = [
            [(a, s) for a in own[:_MOST_PAIRS]]
            for own, s in zip(candidates, summaries, strict=True)
        ]
        writer, scorer = self.engine(Seq2Seq, "questions"), self.engine(Seq2Seq, "scorer")
        questions = in_groups(partial(ask, writer, template=ANSWER_FIRST), wanted)
        lead, prompts = _INSTRUCTION * scorer.follows_instructions, []
        for asked, own, *texts in zip(questions, wanted, articles, summaries, strict=True):
            pairs = tuple(f"{q} {answer}" for (q,), (answer, _) in zip(asked, own, strict=True))
            prompts.append([(f"{lead}{text}", pairs) for text in texts if pairs])
        for found in in_groups(partial(scorer.mean_log_probs, window=_WINDOW), prompts):
            self.counts["summaries with nothing to ask about, left out of the mean"] += not found
            yield [max(mean(found[0]) - mean(found[1]), self.worst / 100) if found else math.nan]
