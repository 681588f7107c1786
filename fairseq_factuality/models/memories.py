"""Keys and values: in training, and as step-by-step decoding keeps them without copying."""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from ..data.packing import Grid, lengths_of, pad, unpad
from . import kernels

_LONG_ARTICLE = 128  # below this, a call for each article costs more than padding does
_FIRST_STEPS = 32


def by_head(packed: Tensor, grid: Grid) -> Tensor:
    """(tokens, heads, width) to (rows, heads, tokens, width)."""
    return pad(packed, grid).transpose(1, 2)


class Memory(NamedTuple):
    """Of shape (rows, heads, tokens, width)."""

    keys: Tensor
    values: Tensor
    mask: Tensor | None  # (rows, keys), or (rows, queries, keys)

    def attend(self, queries: Tensor, grid: Grid, *, causal: bool, p: float) -> Tensor:
        """Each row of `grid` reads the same row here. Queries and the result are packed."""
        mask = None if causal else self.mask
        queries = by_head(queries, grid)
        attended = kernels.attention(queries, self.keys, self.values, mask=mask, causal=causal, p=p)
        return unpad(attended.transpose(1, 2), grid)

    def select(self, rows: Tensor) -> "Memory":
        mask = None if self.mask is None else self.mask.index_select(0, rows)
        return Memory(self.keys.index_select(0, rows), self.values.index_select(0, rows), mask)


class SeparateArticles(NamedTuple):
    """For a CPU: nothing reads padding, and a finished article leaves without a copy."""

    keys: list[Tensor]  # (heads, width, tokens), already scaled
    values: list[Tensor]  # (heads, tokens, width)

    @staticmethod
    def suits(x: Tensor, grid: Grid) -> bool:
        in_fp32 = x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        return x.is_cpu and in_fp32 and grid["width"] >= _LONG_ARTICLE

    @classmethod
    def of(cls, keys: Tensor, values: Tensor, grid: Grid) -> "SeparateArticles":
        lengths, scale = lengths_of(grid), keys.size(2) ** -0.5
        return cls(
            [own.permute(1, 2, 0).contiguous() for own in (keys * scale).split(lengths)],
            [own.transpose(0, 1).contiguous() for own in values.split(lengths)],
        )

    def attend(self, queries: Tensor, grid: Grid, *, causal: bool, p: float) -> Tensor:
        groups = zip(queries.transpose(0, 1).split(lengths_of(grid), dim=1), *self, strict=True)
        weighed = [kernels.dropout(q.bmm(k).softmax(dim=2), p).bmm(v) for q, k, v in groups]
        return torch.cat(weighed, dim=1).transpose(0, 1)

    def select(self, rows: Tensor) -> "SeparateArticles":
        return SeparateArticles(*([side[row] for row in rows.tolist()] for side in self))


@dataclass
class History:
    """One layer's keys and values for every token that any beam of an article has read.

    Beams change places at every step. Their tokens stay put, and a mask says whose they are.
    """

    sides: list[Tensor] = field(default_factory=list)

    def extended(self, new: Memory, visible: Tensor) -> Memory:
        used, added = visible.size(2), new.keys.size(2)
        if not self.sides or used > self.sides[0].size(2):
            rows, heads, _, width = new.keys.shape
            room = max(2 * used, _FIRST_STEPS * added)
            grown = [new.keys.new_empty(rows, heads, room, width) for _ in range(2)]
            for old, side in zip(self.sides, grown, strict=False):
                side[:, :, : old.size(2)] = old
            self.sides = grown
        keys, values = (side[:, :, :used] for side in self.sides)
        keys[:, :, -added:], values[:, :, -added:] = new.keys, new.values
        return Memory(keys, values, visible)


class Cache:
    """What decoding keeps for each layer. An article's rows are adjacent."""

    def __init__(self, articles: list[Memory | SeparateArticles], by_article: Grid) -> None:
        self.articles, self.by_article = articles, by_article
        self.histories = [History() for _ in articles]
        self._visible: Tensor | None = None  # (rows, tokens of the history)

    def advance(self, device: torch.device) -> Tensor:
        """Gives each row one more token. Returns what it may read, by article."""
        grid = self.by_article
        own = torch.eye(grid["width"], dtype=torch.bool, device=device).expand(grid["rows"], -1, -1)
        parts = [part for part in (self._visible, unpad(own, grid)) if part is not None]
        self._visible = torch.cat(parts, dim=1)
        return pad(self._visible, grid, fill=True)

    def select(self, rows: Tensor, articles: Tensor, by_article: Grid) -> None:
        """Go on with these rows, which belong to these articles. Articles never change places."""
        assert self._visible is not None
        if len(articles) < self.by_article["rows"]:
            self.articles = [memory.select(articles) for memory in self.articles]
            for history in self.histories:
                history.sides = [side.index_select(0, articles) for side in history.sides]
        self._visible, self.by_article = self._visible.index_select(0, rows), by_article
