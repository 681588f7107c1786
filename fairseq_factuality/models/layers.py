"""Transformer layers over packed tokens, for training and for step-by-step decoding alike.

Parameters have the names of fairseq's BART, so checkpoints pass both ways.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..data.packing import Grid
from . import kernels
from .architecture import Architecture, Training
from .memories import Memory, SeparateArticles, by_head

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"gelu": F.gelu, "relu": F.relu}
INIT_STD = 0.02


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
        keys, values = self._keys_and_values(x)
        return Memory(by_head(keys, grid), by_head(values, grid), grid["mask"])

    def article_memory(self, x: Tensor, grid: Grid) -> Memory | SeparateArticles:
        """For inference."""
        if SeparateArticles.suits(x, grid):
            keys, values = self._keys_and_values(x)
            return SeparateArticles.of(keys, values, grid)
        return self.memory(x, grid)

    def forward(
        self, x: Tensor, grid: Grid, memory: Memory | SeparateArticles, *, causal: bool = False
    ) -> Tensor:
        queries = self.q_proj(x).unflatten(1, (self.heads, -1))
        attended = memory.attend(queries, grid, causal=causal, p=self.dropout.rate)
        return self.out_proj(attended.flatten(1))

    def _keys_and_values(self, x: Tensor) -> list[Tensor]:
        return [layer(x).unflatten(1, (self.heads, -1)) for layer in (self.k_proj, self.v_proj)]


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
            is_padded = grid["mask"] is not None and not torch.is_grad_enabled()
            remember = self.self_attn.article_memory if is_padded else self.self_attn.memory
            return self.self_attn(x, grid, remember(x, grid))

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
        self,
        x: Tensor,
        grid: Grid,
        by_article: Grid,
        articles: Memory | SeparateArticles,
        with_history: Callable[[Memory], Memory] | None = None,
    ) -> Tensor:
        """`by_article` has a row for each article, so that its summaries read one copy of it.

        `grid` has a row for each summary. In decoding it is `by_article` too, `x` holds one
        further token of each summary, and `with_history` adds the earlier ones.
        """

        def attend_to_self(x: Tensor) -> Tensor:
            own = self.self_attn.memory(x, grid)
            if with_history:
                return self.self_attn(x, grid, with_history(own))
            return self.self_attn(x, grid, own, causal=True)

        def attend_to_article(x: Tensor) -> Tensor:
            return self.encoder_attn(x, by_article, articles)

        x = self._residual(x, attend_to_self, self.self_attn_layer_norm)
        x = self._residual(x, attend_to_article, self.encoder_attn_layer_norm)
        return self._feed_forward(x)


class Projection(nn.Module):
    """CLIFF's MLP, applied to each decoder state."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dense, self.out_proj = Linear(width, width), Linear(width, width)

    def forward(self, states: Tensor) -> Tensor:
        return self.out_proj(self.dense(states).tanh())
