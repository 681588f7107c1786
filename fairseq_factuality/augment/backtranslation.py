"""CLIFF's positive (section 3): the reference, translated to German and back."""

from collections.abc import Sequence
from functools import cached_property

from ..corpus.record import Summary
from ..generation.translation import NlpaugRoundTrip, RoundTrip
from ..text.matching import words_of
from ..text.sentences import split_sentences
from .base import Strategy, Work
from .paraphrase import fault_in


class BackTranslation(Strategy):
    name = "backtranslation"

    @cached_property
    def translator(self) -> RoundTrip | NlpaugRoundTrip:
        kind = NlpaugRoundTrip if self.options.translator == "nlpaug" else RoundTrip
        return kind(self.options.translation_models, self.options.device)

    def apply(self, batch: Sequence[Work]) -> None:
        groups = [split_sentences(work.reference) for work in batch]
        sentences = [sentence for group in groups for sentence in group]
        found = self.translator.candidates(sentences, self.options.candidates)
        candidates = dict(zip(sentences, found, strict=True))
        texts = [*sentences, *(text for texts in found for text in texts)]
        entities = dict(zip(texts, self.options.entities.find(texts), strict=True))

        def best(sentence: str, work: Work) -> str:
            """A sentence that has no safe paraphrase stays as it is."""
            for text in candidates[sentence]:
                if words_of(text) == words_of(sentence):
                    work.note("sentence candidates that are unchanged")
                elif fault := fault_in(text, entities[text], sentence, entities[sentence]):
                    work.note(f"sentence candidates that {fault}")
                else:
                    return text
            return sentence

        for work, group in zip(batch, groups, strict=True):
            text, rest = "", work.reference
            for sentence in group:  # what separates them, such as a newline, is kept
                gap, _, rest = rest.partition(sentence)
                text += gap + best(sentence, work)
            if work.is_fresh(text):
                work.keep("positives", Summary(text))
