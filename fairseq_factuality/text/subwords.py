"""A model's subword tokenizer, whose ids are the rows of the model's embeddings."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cached_property

from tokenizers import Encoding, Tokenizer

# fairseq's dictionary fixes these four.
BOS, PAD, EOS, UNK = range(4)

# Shows differences in what is done before the vocabulary applies: case, accents and spaces.
_PROBE = "Zoë's  café made £1.5m in 2019!\nWow 😀"


class Subwords:
    """Wraps a `tokenizers` definition. It adds no special tokens and reads none from text."""

    def __init__(self, definition: str) -> None:
        self.definition = definition

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.definition)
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
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def encode_with_offsets(self, texts: Sequence[str]) -> list[Encoding]:
        return self._tokenizer.encode_batch(texts, add_special_tokens=False)

    def decode(self, ids: Iterable[int]) -> str:
        return self._tokenizer.decode(list(ids), skip_special_tokens=True).strip()
