"""CLIFF's positive (section 3): the reference, translated to German and back."""

from collections.abc import Sequence
from functools import cached_property

from ..corpus.record import Summary
from ..generation.translation import NlpaugRoundTrip, RoundTrip
from ..text.sentences import split_sentences
from .base import Strategy, Work
from .paraphrase import fault_in

_SURELY_ENTAILED = 0.98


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

        faults = {
            (sentence, text): fault_in(text, entities[text], sentence, entities[sentence])
            for sentence in sentences
            for text in candidates[sentence]
        }
        if not self.options.authors_filters:
            self._check_meaning(faults)

        def best(sentence: str, work: Work) -> str:
            """A sentence that has no safe paraphrase stays as it is."""
            for text in candidates[sentence]:
                if not faults[sentence, text]:
                    return text
                work.note(f"sentence candidates that {faults[sentence, text]}")
            return sentence

        for work, group in zip(batch, groups, strict=True):
            text, rest = "", work.reference
            for sentence in group:  # what separates them, such as a newline, is kept
                gap, _, rest = rest.partition(sentence)
                text += gap + best(sentence, work)
            if work.is_fresh(text):
                work.keep("positives", Summary(text))

    def _check_meaning(self, faults: dict[tuple[str, str], str | None]) -> None:
        """No rule sees "jailed" become "sentenced to death". Each text must entail the other."""
        for is_reversed in (False, True):
            sound = [pair for pair, fault in faults.items() if not fault]
            entailed = self.options.entails([(b, a) if is_reversed else (a, b) for a, b in sound])
            for pair, probability in zip(sound, entailed, strict=True):
                if probability < _SURELY_ENTAILED:
                    faults[pair] = "change the meaning"
