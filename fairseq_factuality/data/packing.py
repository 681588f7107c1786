"""Sequences laid end to end, so that no linear layer spends time on padding.

Attention needs rectangles, and a `Grid` says where each packed token lies in one. Grids are
built on the host with the batch, so that a GPU never has to report a length. They are dicts
because fairseq moves the tensors in dicts to the device.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TypedDict

import torch
from torch import Tensor


class Grid(TypedDict):
    rows: int
    width: int
    # Both are None when every row is full.
    slots: Tensor | None  # each token's index in the flattened rectangle
    mask: Tensor | None  # (rows, width), true at tokens


class Packed(TypedDict):
    tokens: Tensor
    positions: Tensor
    grid: Grid


class PackedGroups(TypedDict):
    """Articles, and the decoder's input for any number of summaries of each."""

    articles: Packed
    summaries: Packed
    by_article: Grid  # the summaries' tokens again, all those of one article in one row


def full_grid(rows: int, width: int) -> Grid:
    return Grid(rows=rows, width=width, slots=None, mask=None)


def grid_of(lengths: Sequence[int], device: torch.device | None = None) -> Grid:
    rows, width = len(lengths), max(lengths)
    if min(lengths) == width:
        return full_grid(rows, width)
    mask = torch.arange(width) < torch.tensor(lengths)[:, None]
    slots = mask.flatten().nonzero().squeeze(1)
    return Grid(rows=rows, width=width, slots=slots.to(device), mask=mask.to(device))


def lengths_of(grid: Grid) -> list[int]:
    """On a GPU this waits for the device."""
    mask = grid["mask"]
    return [grid["width"]] * grid["rows"] if mask is None else mask.sum(dim=1).tolist()


def pad(packed: Tensor, grid: Grid, fill: int = 0) -> Tensor:
    """(tokens, …) to (rows, width, …)."""
    if grid["slots"] is not None:
        rectangle = packed.new_full((grid["rows"] * grid["width"], *packed.shape[1:]), fill)
        packed = rectangle.index_copy_(0, grid["slots"], packed)
    return packed.unflatten(0, (grid["rows"], grid["width"]))


def unpad(padded: Tensor, grid: Grid) -> Tensor:
    """(rows, width, …) to (tokens, …)."""
    flat = padded.flatten(0, 1)
    return flat if grid["slots"] is None else flat.index_select(0, grid["slots"])


def _packed(tokens: Tensor, lengths: Sequence[int]) -> Packed:
    grid = grid_of(lengths, tokens.device)
    columns = torch.arange(grid["width"], device=tokens.device).expand(grid["rows"], -1)
    return Packed(tokens=tokens, positions=unpad(columns, grid), grid=grid)


def pack(sequences: Sequence[Sequence[int]]) -> Packed:
    tokens = torch.tensor(list(chain.from_iterable(sequences)))
    return _packed(tokens, [len(sequence) for sequence in sequences])


def pack_padded(tokens: Tensor, padding: int) -> Packed:
    """Pack a batch that is padded on either side. On a GPU this waits for the device."""
    is_token = tokens.ne(padding)
    return _packed(tokens[is_token], is_token.sum(dim=1).tolist())


def pack_groups(
    articles: Sequence[Sequence[int]], summaries: Sequence[Sequence[Sequence[int]]]
) -> PackedGroups:
    return PackedGroups(
        articles=pack(articles),
        summaries=pack(list(chain.from_iterable(summaries))),
        by_article=grid_of([sum(map(len, group)) for group in summaries]),
    )
