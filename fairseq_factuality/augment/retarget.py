"""Where a reference says much that its article does not, the model's best beam takes its place."""

import re
from collections.abc import Sequence

from ..corpus.record import Summary
from ..metrics.rouge import rouge
from ..text.matching import words_of
from ..text.stemming import stem
from .base import Strategy, Work
from .beams import beams_for

REPLACES = "replaces"  # the key under which a new target keeps the reference
_ENDS_SENTENCE = re.compile(r"[.!?:]\W*$")


class Retarget(Strategy):
    name = "retarget"

    def apply(self, batch: Sequence[Work]) -> None:
        for work, beams in zip(batch, beams_for(batch, self.options), strict=True):
            record, reference = work.record, work.record.reference()
            if reference.origin == self.name and REPLACES in reference.extra:
                reference = Summary.from_json(reference.extra[REPLACES], f"target.{REPLACES}")
            texts = [beam.text for beam in beams if words_of(beam.text)]
            restyled = punctuated_like(reference.text, texts)
            best = best_target(restyled, texts, record.source, self.options.novel_word_cost)
            # A reference's spans would not fit its new text.
            if best == reference.text or (best == restyled and reference.spans is not None):
                record.target = reference
                work.note("references kept")
            else:
                record.target = Summary(best, self.name, extra={REPLACES: reference.to_json()})
                change = "given full stops" if best == restyled else "replaced by a beam"
                work.note(f"references {change}")


def punctuated_like(reference: str, beams: Sequence[str]) -> str:
    """A list of lines as prose, if the model writes prose. Else it would learn to drop stops."""
    lines = [line.strip() for line in reference.splitlines() if line.strip()]
    if len(lines) < 2 or not beams or "\n" in beams[0] or "." not in beams[0]:
        return reference
    return " ".join(line if _ENDS_SENTENCE.search(line) else f"{line}." for line in lines)


def best_target(reference: str, beams: Sequence[str], article: str, cost: float) -> str:
    """By ROUGE-L, less `cost` for each content word that the article lacks. The first wins ties."""
    from spacy.lang.en.stop_words import STOP_WORDS

    known = set(map(stem, words_of(article)))

    def merit(text: str) -> float:
        novel = sum(word not in STOP_WORDS and stem(word) not in known for word in words_of(text))
        return rouge(text, reference)[2] - cost * novel

    return max([reference, *beams], key=merit)
