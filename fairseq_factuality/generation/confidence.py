"""Hypotheses with each token's probability and place, and the dump file that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.formats import holds_json
from ..corpus.lines import ObjectIndex, read_objects
from ..corpus.record import Record
from ..errors import InputError
from ..text.subwords import Subwords


class Token(NamedTuple):
    start: int
    end: int
    prob: float


class Hypothesis(NamedTuple):
    text: str
    score: float  # the natural log of its probability, over a power of its length
    tokens: list[Token]  # without BOS and EOS

    @classmethod
    def from_ids(
        cls, ids: Sequence[int], probs: Sequence[float], score: float, subwords: Subwords
    ) -> "Hypothesis":
        text, places = subwords.decode_with_offsets(ids)
        pairs = zip(places, probs, strict=True)
        return cls(text, score, [Token(*place, prob) for place, prob in pairs if place])

    def to_json(self, id_: str | int, rank: int) -> dict[str, Any]:
        tokens = [token._asdict() for token in self.tokens]
        return {"id": id_, "rank": rank, "text": self.text, "score": self.score, "tokens": tokens}

    def token_at(self, offset: int) -> Token | None:
        return next((token for token in self.tokens if token.end > offset), None)


def holds_dump(path: Path) -> bool:
    return holds_json(path) and {"rank", "tokens"} <= next(read_objects(path))[1].keys()


class Dump:
    def __init__(self, path: Path) -> None:
        self._index = ObjectIndex(path)

    def beams(self, record: Record) -> list[Hypothesis]:
        """Best first. A file of plain system outputs gives one, with no tokens."""
        lines = self._index.objects(record.key)
        if not lines:
            raise InputError(
                f'{self._index.path} has nothing for id "{record.id}" ({record.place}). Decode '
                "these same records, and merge the shards if there are several."
            )
        return [beam for _, beam in sorted((_parsed(*line) for line in lines), key=lambda p: p[0])]


def _parsed(place: str, line: dict[str, Any]) -> tuple[int, Hypothesis]:
    try:
        if "summary" in line:
            return 0, Hypothesis(line["summary"].strip(), 0.0, [])
        text = line["text"]
        tokens = [Token(int(t["start"]), int(t["end"]), float(t["prob"])) for t in line["tokens"]]
        if not all(0 <= t.start <= t.end <= len(text) and 0 <= t.prob <= 1 for t in tokens):
            raise ValueError("an offset or probability is out of range")
        return int(line["rank"]), Hypothesis(text.rstrip(), float(line["score"]), tokens)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{place}: this is not a line of a confidence dump ({error!r}). Write one with "
            "`fairseq-generate --dump-confidence`."
        ) from None
