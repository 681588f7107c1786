"""What it takes, besides weights, to feed a model text and to decode with it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from ..errors import InputError
from .subwords import BOS, EOS, UNK, Subwords

FORMAT_VERSION = 1
PROFILE_FILE, TOKENIZER_FILE, DICTIONARY_FILE = "profile.json", "tokenizer.json", "dict.txt"
PROFILE_FILES = (PROFILE_FILE, TOKENIZER_FILE, DICTIONARY_FILE)


@dataclass(frozen=True)
class Decoding:
    """Beam search settings, named and counted as fairseq's flags are."""

    beam: int = 4
    min_len: int = 1
    max_len_b: int = 140
    lenpen: float = 1.0
    no_repeat_ngram_size: int = 3


@dataclass(frozen=True)
class Profile:
    subwords: Subwords
    vocabulary_size: int  # can be below the tokenizer's: bart-large-cnn has no row for <mask>
    positions: int
    source_bos: bool
    target_bos: bool
    start_token: int
    decoding: Decoding
    original_ids: Sequence[int] | None = None  # of the first four rows, if they were renumbered

    @property
    def symbols(self) -> list[str]:
        """The dictionary: a name for each row of the embeddings."""
        named = self.subwords.symbols[: self.vocabulary_size]
        return named + [f"<row{row}>" for row in range(len(named), self.vocabulary_size)]

    def frame_source(self, ids: Sequence[int], limit: int) -> list[int]:
        """An article as the encoder reads it, cut to `limit` tokens in all."""
        return _frame(ids, self.source_bos, limit)

    def frame_summary(self, ids: Sequence[int], limit: int) -> list[int]:
        """A summary as the decoder writes it, cut to `limit` tokens in all."""
        return _frame(ids, self.target_bos, limit)

    @property
    def source_overhead(self) -> int:
        return 1 + self.source_bos

    @property
    def summary_overhead(self) -> int:
        return 1 + self.target_bos

    def to_state(self) -> dict[str, Any]:
        """Plain values only, so that torch's safe loader reads them from a checkpoint."""
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        return settings | {
            "format_version": FORMAT_VERSION,
            "subwords": self.subwords.definition,
            "decoding": asdict(self.decoding),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], origin: Path | str) -> "Profile":
        settings = dict(state)
        check_format(settings.pop("format_version"), FORMAT_VERSION, origin)
        settings["subwords"] = Subwords(settings["subwords"])
        settings["decoding"] = Decoding(**settings["decoding"])
        return cls(**settings)

    def save(self, folder: Path) -> None:
        state = self.to_state()
        (folder / TOKENIZER_FILE).write_text(state.pop("subwords"), encoding="utf-8")
        (folder / PROFILE_FILE).write_text(json.dumps(state, indent=2) + "\n")
        entries = "".join(f"{symbol} 1\n" for symbol in self.symbols[UNK + 1 :])
        (folder / DICTIONARY_FILE).write_text(entries, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Profile":
        state = json.loads((folder / PROFILE_FILE).read_bytes())
        state["subwords"] = (folder / TOKENIZER_FILE).read_text(encoding="utf-8")
        return cls.from_state(state, folder)


def check_format(found: int, newest: int, origin: Path | str) -> None:
    if found > newest:
        raise InputError(
            f"{origin} has format version {found}, and this release reads up to {newest}. "
            "Upgrade fairseq-factuality."
        )


def _frame(ids: Sequence[int], bos: bool, limit: int) -> list[int]:
    return [BOS] * bos + list(ids[: limit - 1 - bos]) + [EOS]
