"""ClozE (Li et al. 2022): can a masked model that reads the article restore each phrase?"""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from .base import ModelMetric, in_groups, mean
from .engines.cloze import ClozeFiller


class Cloze(ModelMetric):
    name = "cloze"
    roles: ClassVar = {"filler": "KenLee/ClozE-roberta-base-cnndm"}
    departures = ("text:untokenized",)

    def measure(self, summaries: Sequence[str], articles: Sequence[str]) -> Iterable[list[float]]:
        filler = self.engine(ClozeFiller, "filler")
        documents = self.options.entities.spacy.documents(summaries, syntax=True)
        blanks = [[*_blanks(a, d)] for a, d in zip(articles, documents, strict=True)]

        def ids(text: str) -> list[int]:
            return filler.tokenizer(f" {text.lower()}", add_special_tokens=False)["input_ids"]

        for own, filled in zip(blanks, in_groups(filler.fill, blanks), strict=True):
            scores = [
                blank_score(ids(sentence[start:end]), ids(guess), sureness)
                for (_, sentence, start, end), (guess, sureness) in zip(own, filled, strict=True)
            ]
            yield [mean(scores, if_none=1.0)]


def _blanks(article: str, document: Any) -> Iterable[tuple[str, str, int, int]]:
    plain = [chunk for chunk in document.noun_chunks if not any(w.ent_type for w in chunk)]
    for factor in (*document.ents, *plain):
        sentence = document[factor[0].sent.start : factor[-1].sent.end]
        start = factor.start_char - sentence.start_char
        yield article, sentence.text, start, start + len(factor.text)


def blank_score(original: Sequence[int], guess: Sequence[int], sureness: float) -> float:
    """F1 with no clipping of counts, or nothing if the model is both wrong and unsure."""
    precision = mean([float(id_ in original) for id_ in guess])
    recall = mean([float(id_ in guess) for id_ in original])
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return 0.0 if f1 < 0.5 and sureness < 0.5 else f1
