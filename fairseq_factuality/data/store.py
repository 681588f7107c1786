"""The binarized folder: its layout, and memory-mapped reading. See docs/formats.md."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.lines import read_lines
from ..corpus.record import ROLES
from ..errors import InputError
from ..text.profile import Profile, check_format

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
LIKELIHOODS_FOLDER = "likelihoods"
SPLITS = ("train", "valid", "test")

TARGET, POSITIVE, NEGATIVE, ANNOTATED = range(len(ROLES))


def table_types(token_type: str) -> dict[str, np.dtype]:
    """The flat tables of a split, each in `<split>.<table>.bin`. All are little-endian."""
    return {
        "articles": np.dtype([("length", "<u4"), ("summaries", "<u4")]),
        "article_tokens": np.dtype(token_type),
        "summaries": np.dtype(
            [
                ("length", "<u4"),
                ("role", "u1"),
                ("checked", "?"),
                ("marks", "u1"),
                ("origin", "<u4"),
            ]
        ),
        "summary_tokens": np.dtype(token_type),
        "marks": np.dtype("u1"),
        "scores": np.dtype([("summary", "<u4"), ("name", "<u4"), ("value", "<f4")]),
    }


def table_file(split: str, table: str) -> str:
    return f"{split}.{table}.bin"


def ids_file(split: str) -> str:
    return f"{split}.ids.jsonl"


class BinarizedFolder:
    def __init__(self, path: Path) -> None:
        if not (path / MANIFEST_FILE).is_file():
            raise InputError(
                f"{path} has no {MANIFEST_FILE}, so it is not binarized for this task. "
                "Make it with `fairseq-factuality binarize`."
            )
        self.path = path
        self.manifest = json.loads((path / MANIFEST_FILE).read_bytes())
        check_format(self.manifest["format_version"], FORMAT_VERSION, path)

    @cached_property
    def profile(self) -> Profile:
        """That of the model which the folder was made for."""
        return Profile.load(self.path)

    def check_tokenizer(self, profile: Profile) -> None:
        if profile.subwords.fingerprint != self.manifest["tokenizer_fingerprint"]:
            raise InputError(
                f"{self.path} was binarized with another dictionary than the checkpoint's. Run "
                "`fairseq-factuality binarize` again, with that checkpoint as --model."
            )

    def split(self, name: str) -> "Split":
        splits = self.manifest["splits"]
        if name not in splits:
            raise InputError(
                f'{self.path} has no "{name}" split, only {", ".join(splits)}. Binarize again with '
                "it, or choose with --train-subset, --valid-subset or --gen-subset."
            )
        return Split(self.path, name, splits[name], self.manifest["token_type"])


@dataclass
class Split:
    """Articles and summaries by index. An article's summaries are adjacent, its reference first."""

    folder: Path
    name: str
    description: dict[str, Any]
    token_type: str

    def __len__(self) -> int:
        return self.description["rows"]["articles"]

    def __str__(self) -> str:
        return f"the {self.name} split of {self.folder}"

    def __getstate__(self) -> dict[str, Any]:
        # A spawned loader worker maps the files again, where pickle would copy them.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def tables(self) -> dict[str, np.ndarray]:
        return {
            name: self._map(name, type_) for name, type_ in table_types(self.token_type).items()
        }

    def _map(self, table: str, dtype: np.dtype) -> np.ndarray:
        path, rows = self.folder / table_file(self.name, table), self.description["rows"][table]
        if not path.is_file() or path.stat().st_size != rows * dtype.itemsize:
            raise InputError(f"{path} is missing or cut short. Copy or binarize the folder again.")
        return np.asarray(np.memmap(path, dtype, mode="r")) if rows else np.empty(0, dtype)

    @property
    def articles(self) -> np.ndarray:
        return self.tables["articles"]

    @property
    def summaries(self) -> np.ndarray:
        return self.tables["summaries"]

    def has_role(self, *roles: int) -> np.ndarray:
        return np.isin(self.summaries["role"], roles)

    def has_marks(self, bits: int) -> np.ndarray:
        return self.summaries["marks"] & bits > 0

    @property
    def is_checked(self) -> np.ndarray:
        return self.summaries["checked"]

    @property
    def has_entity_marks(self) -> bool:
        return self.description["entities"] is not None

    @property
    def origins(self) -> list[str]:
        """The names behind the summaries' `origin` numbers. No origin is the empty string."""
        return self.description["origins"]

    @cached_property
    def ids(self) -> list[str | int]:
        return [json.loads(line) for _, line in read_lines(self.folder / ids_file(self.name))]

    @cached_property
    def first_summary(self) -> np.ndarray:
        """For each article, and for one past the last."""
        return _starts(self.articles["summaries"])

    @cached_property
    def _article_starts(self) -> np.ndarray:
        return _starts(self.articles["length"])

    @cached_property
    def _summary_starts(self) -> np.ndarray:
        return _starts(self.summaries["length"])

    @cached_property
    def likelihood_starts(self) -> np.ndarray:
        """Where each summary's values begin in a file of likelihoods, which has one for EOS too."""
        return _starts(self.summaries["length"] + 1)

    def article_tokens(self, article: int) -> list[int]:
        return self._slice("article_tokens", self._article_starts, article)

    def summary_tokens(self, summary: int) -> list[int]:
        return self._slice("summary_tokens", self._summary_starts, summary)

    def summary_marks(self, summary: int) -> list[int]:
        return self._slice("marks", self._summary_starts, summary)

    def _slice(self, table: str, starts: np.ndarray, index: int) -> list[int]:
        return self.tables[table][starts[index] : starts[index + 1]].tolist()

    def scores(self, name: str) -> np.ndarray:
        """Every summary's stored score of that name, NaN where it has none."""
        values = np.full(len(self.summaries), np.nan, np.float32)
        if name in self.description["scores"]:
            rows = self.tables["scores"]
            rows = rows[rows["name"] == self.description["scores"].index(name)]
            values[rows["summary"]] = rows["value"]
        return values


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
