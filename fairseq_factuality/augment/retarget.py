"""Where a reference says much that its article does not, the model's best beam takes its place."""

from collections.abc import Sequence

from ..corpus.record import Summary
from ..metrics.rouge import rouge
from ..text.matching import words_of
from ..text.stemming import stem
from .base import Strategy, Work
from .beams import beams_for

REPLACES = "replaces"  # the key under which a new target keeps the reference


class Retarget(Strategy):
    name = "retarget"

    def apply(self, batch: Sequence[Work]) -> None:
        for work, beams in zip(batch, beams_for(batch, self.options), strict=True):
            record, reference = work.record, work.record.reference()
            if reference.origin == self.name and REPLACES in reference.extra:
                reference = Summary.from_json(reference.extra[REPLACES], f"target.{REPLACES}")
            texts = [beam.text for beam in beams if words_of(beam.text)]
            best = best_target(reference.text, texts, record.source, self.options.novel_word_cost)
            if best == reference.text:
                record.target = reference
                work.note("references kept")
            else:
                record.target = Summary(best, self.name, extra={REPLACES: reference.to_json()})
                work.note("references replaced by a beam")


def best_target(reference: str, beams: Sequence[str], article: str, cost: float) -> str:
    """By ROUGE-L, less `cost` for each content word that the article lacks. The first wins ties."""
    from spacy.lang.en.stop_words import STOP_WORDS

    known = set(map(stem, words_of(article)))

    def merit(text: str) -> float:
        novel = sum(word not in STOP_WORDS and stem(word) not in known for word in words_of(text))
        return rouge(text, reference)[2] - cost * novel

    return max([reference, *beams], key=merit)
