"""Transformer layers over packed tokens, for training and for step-by-step decoding alike.

Parameters have the names of fairseq's BART, so checkpoints pass both ways.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..data.packing import Grid, pad, unpad
from . import kernels
from .architecture import Architecture, Training

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"gelu": F.gelu, "relu": F.relu}
INIT_STD = 0.02


class Memory(NamedTuple):
    """Keys and values, of shape (rows, heads, tokens, width), ready to be attended to."""

    keys: Tensor
    values: Tensor
    mask: Tensor | None

    def select(self, rows: Tensor) -> "Memory":
        mask = None if self.mask is None else self.mask.index_select(0, rows)
        return Memory(self.keys.index_select(0, rows), self.values.index_select(0, rows), mask)


class Linear(nn.Linear):
    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=INIT_STD)
        nn.init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return kernels.linear(input, self.weight, self.bias)


class Dropout(nn.Dropout):
    @property
    def rate(self) -> float:
        return self.p if self.training else 0.0

    def forward(self, input: Tensor) -> Tensor:
        return kernels.dropout(input, self.rate)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.k_proj, self.v_proj = Linear(width, width), Linear(width, width)
        self.q_proj, self.out_proj = Linear(width, width), Linear(width, width)
        self.dropout = Dropout(dropout)

    def memory(self, x: Tensor, grid: Grid) -> Memory:
        keys, values = self._by_head(self.k_proj(x), grid), self._by_head(self.v_proj(x), grid)
        return Memory(keys, values, grid["mask"])

    def forward(self, x: Tensor, grid: Grid, memory: Memory, *, causal: bool = False) -> Tensor:
        """Each row of `grid` attends to the same row of `memory`."""
        attended = kernels.attention(
            self._by_head(self.q_proj(x), grid),
            memory.keys,
            memory.values,
            mask=None if causal else memory.mask,
            causal=causal,
            p=self.dropout.rate,
        )
        return self.out_proj(unpad(attended.transpose(1, 2), grid).flatten(1))

    def _by_head(self, x: Tensor, grid: Grid) -> Tensor:
        return pad(x, grid).unflatten(2, (self.heads, -1)).transpose(1, 2)


class EncoderLayer(nn.Module):
    def __init__(
        self, width: int, ffn_width: int, heads: int, architecture: Architecture, rates: Training
    ) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads, rates.attention_dropout)
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.fc1, self.fc2 = Linear(width, ffn_width), Linear(ffn_width, width)
        self.final_layer_norm = nn.LayerNorm(width)
        self.activation = ACTIVATIONS[architecture.activation_fn]
        self.normalizes_first = architecture.is_pegasus
        self.dropout = Dropout(rates.dropout)
        self.activation_dropout = Dropout(rates.activation_dropout)

    def forward(self, x: Tensor, grid: Grid) -> Tensor:
        def attend(x: Tensor) -> Tensor:
            return self.self_attn(x, grid, self.self_attn.memory(x, grid))

        return self._feed_forward(self._residual(x, attend, self.self_attn_layer_norm))

    def _feed_forward(self, x: Tensor) -> Tensor:
        def transform(x: Tensor) -> Tensor:
            return self.fc2(self.activation_dropout(self.activation(self.fc1(x))))

        return self._residual(x, transform, self.final_layer_norm)

    def _residual(self, x: Tensor, block: Callable[[Tensor], Tensor], norm: nn.Module) -> Tensor:
        if self.normalizes_first:
            return x + self.dropout(block(norm(x)))
        return norm(x + self.dropout(block(x)))


class DecoderLayer(EncoderLayer):
    def __init__(
        self, width: int, ffn_width: int, heads: int, architecture: Architecture, rates: Training
    ) -> None:
        super().__init__(width, ffn_width, heads, architecture, rates)
        self.encoder_attn = Attention(width, heads, rates.attention_dropout)
        self.encoder_attn_layer_norm = nn.LayerNorm(width)

    def forward(  # type: ignore[override]
        self, x: Tensor, grid: Grid, by_article: Grid, articles: Memory, past: Memory | None = None
    ) -> tuple[Tensor, Memory]:
        """The new states, and the keys and values of each summary so far.

        `grid` has a row for each summary and `by_article` one for each article, so that all the
        summaries of an article read one copy of its keys and values. With `past`, `x` holds one
        further token of each summary.
        """
        seen: Memory

        def attend_to_self(x: Tensor) -> Tensor:
            nonlocal seen
            seen = self.self_attn.memory(x, grid)
            if past is not None:
                keys = torch.cat([past.keys, seen.keys], dim=2)
                seen = Memory(keys, torch.cat([past.values, seen.values], dim=2), None)
            return self.self_attn(x, grid, seen, causal=past is None)

        def attend_to_article(x: Tensor) -> Tensor:
            return self.encoder_attn(x, by_article, articles)

        x = self._residual(x, attend_to_self, self.self_attn_layer_norm)
        x = self._residual(x, attend_to_article, self.encoder_attn_layer_norm)
        return self._feed_forward(x), seen


class Projection(nn.Module):
    """CLIFF's MLP, applied to each decoder state."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dense, self.out_proj = Linear(width, width), Linear(width, width)

    def forward(self, states: Tensor) -> Tensor:
        return self.out_proj(self.dense(states).tanh())
