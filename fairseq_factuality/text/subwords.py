"""A model's subword tokenizer, whose ids are the rows of the model's embeddings."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cached_property

from tokenizers import Encoding, Tokenizer, models
from tokenizers.decoders import DecodeStream

# fairseq's dictionary fixes these four.
BOS, PAD, EOS, UNK = range(4)

_NEWLINE = "<n>"  # as PEGASUS writes one

# Shows differences in what is done before the vocabulary applies: case, accents and spaces.
_PROBE = "Zoë's  café made £1.5m in 2019!\nWow 😀"


class Subwords:
    """Wraps a `tokenizers` definition. It adds no special tokens and reads none from text."""

    def __init__(self, definition: str) -> None:
        self.definition = definition

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(self.definition)

    @cached_property
    def _encoder(self) -> Tokenizer:
        tokenizer = self._tokenizer
        if isinstance(tokenizer.model, models.Unigram):
            tokenizer = Tokenizer.from_str(_without_special_pieces(self.definition))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.post_processor = None
        tokenizer.encode_special_tokens = True  # "</s>" in an article is text
        return tokenizer

    @cached_property
    def symbols(self) -> list[str]:
        vocabulary = self._tokenizer.get_vocab()
        return sorted(vocabulary, key=vocabulary.__getitem__)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tokenizers that give the same ids, however their files are laid out."""
        merges = json.loads(self._tokenizer.to_str())["model"].get("merges", [])
        behaviour = [self.symbols, [" ".join(pair) for pair in merges], self.encode([_PROBE])]
        return hashlib.sha256(json.dumps(behaviour).encode()).hexdigest()[:16]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._encoder.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def encode_with_offsets(self, texts: Sequence[str]) -> list[Encoding]:
        return self._encoder.encode_batch(texts, add_special_tokens=False)

    def decode(self, ids: Iterable[int]) -> str:
        return self._with_newlines(self._tokenizer.decode(list(ids))).strip()

    def decode_with_offsets(self, ids: Sequence[int]) -> tuple[str, list[tuple[int, int] | None]]:
        """The text, and each token's characters in it. A special token has none.

        Tokens that each hold some bytes of a character all get that character.
        """
        text, stream = self.decode(ids), DecodeStream(skip_special_tokens=True)
        places: list[tuple[int, int] | None] = [None] * len(ids)
        written, waiting = "", []
        for index, id_ in enumerate(ids):
            if id_ in self._special_ids or id_ >= len(self.symbols):
                continue
            waiting.append(index)
            if piece := stream.step(self._tokenizer, id_):
                start, written = len(written), (written + self._with_newlines(piece)).lstrip()
                place = without_spaces(text, min(start, len(text)), min(len(written), len(text)))
                while waiting:
                    places[waiting.pop()] = place
        for index in waiting:  # bytes that never made a character
            places[index] = min(len(written), len(text)), len(text)
        return text, places

    @cached_property
    def _special_ids(self) -> set[int]:
        return {
            i for i, token in self._tokenizer.get_added_tokens_decoder().items() if token.special
        }

    def _with_newlines(self, text: str) -> str:
        return text.replace(_NEWLINE, "\n") if self._spells_newlines else text

    @cached_property
    def _spells_newlines(self) -> bool:
        return self._tokenizer.token_to_id(_NEWLINE) is not None


def without_spaces(text: str, start: int, end: int) -> tuple[int, int]:
    """A token's place, less the space that it starts with."""
    return end - len(text[start:end].lstrip()), end


def _without_special_pieces(definition: str) -> str:
    """A sentencepiece model would find "</s>" in text. It never finds a piece with a space."""
    tokenizer = json.loads(definition)
    pieces, added = tokenizer["model"]["vocab"], tokenizer["added_tokens"]
    for token in added:
        if token["special"] and token["id"] < len(pieces):
            token["content"] = pieces[token["id"]][0] = f" {token['content']}"
    return json.dumps(tokenizer)
