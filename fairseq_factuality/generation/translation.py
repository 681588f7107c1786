"""English to German and back."""

from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..models.devices import Device
from ..models.hub import load_pretrained, load_tokenizer
from ..streams import chunked

_BEAMS_AT_ONCE = 80
_MOST_GROWTH = 2  # a beam that loops would otherwise hold up its whole batch
_SLACK = 10
# A T5 model has to be told what to do.
_PROMPTS = ("translate English to German: ", "translate German to English: ")


class RoundTrip:
    """nlpaug returns one translation whatever it is asked for, so this calls Transformers."""

    def __init__(self, names: Sequence[str], device: Device) -> None:
        loaded = {
            name: (load_tokenizer(name), load_pretrained(name, "AutoModelForSeq2SeqLM", device))
            for name in dict.fromkeys(names)
        }
        self._legs = [loaded[name] for name in names]

    def candidates(self, sentences: Sequence[str], count: int) -> list[list[str]]:
        """For each sentence, the best first."""
        german = [best for best, *_ in self._translate(0, sentences, count)]
        return self._translate(1, german, count)

    def _translate(self, leg: int, texts: Sequence[str], beams: int) -> list[list[str]]:
        tokenizer, model = self._legs[leg]
        prompt = _PROMPTS[leg] if model.config.model_type in ("t5", "mt5") else ""
        window = getattr(model.config, "max_position_embeddings", 512)
        lengths = {text: len(tokenizer(prompt + text).input_ids) for text in dict.fromkeys(texts)}
        found = {text: [""] for text, length in lengths.items() if length > window or not text}
        by_length = sorted(lengths.keys() - found.keys(), key=lambda text: (lengths[text], text))
        for batch in chunked(by_length, max(_BEAMS_AT_ONCE // beams, 1)):
            inputs = tokenizer([prompt + text for text in batch], padding=True, return_tensors="pt")
            outputs = model.generate(
                **inputs.to(model.device),
                do_sample=False,
                early_stopping=beams > 1,
                num_beams=beams,
                num_return_sequences=beams,
                max_length=min(window, _MOST_GROWTH * lengths[batch[-1]] + _SLACK),
            )
            decoded = tokenizer.batch_decode(outputs, skip_special_tokens=True)
            found |= zip(batch, chunked(map(str.strip, decoded), beams), strict=True)
        return [found[text] for text in texts]


class NlpaugRoundTrip:
    """The CLIFF authors' way: a single candidate, from nlpaug."""

    def __init__(self, names: Sequence[str], device: Device) -> None:
        try:
            from nlpaug.augmenter.word import BackTranslationAug
        except ImportError:
            raise InputError("nlpaug is missing. Install the extra `nlpaug`.") from None
        self._augmenter: Any = BackTranslationAug(*names, device=device.name, max_length=128)

    def candidates(self, sentences: Sequence[str], count: int) -> list[list[str]]:
        return [[text.strip()] for text in self._augmenter.augment(list(sentences))]
