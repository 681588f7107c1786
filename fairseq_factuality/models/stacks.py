"""The encoder and the decoder, with the interfaces that fairseq's beam search calls."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from fairseq.data import Dictionary
from fairseq.models import FairseqEncoder, FairseqIncrementalDecoder
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ..data.packing import Grid, Packed, full_grid, pack_padded
from ..text.subwords import PAD
from . import kernels
from .architecture import Architecture, Training
from .layers import INIT_STD, DecoderLayer, Dropout, EncoderLayer
from .memories import Cache

POSITION_OFFSET = PAD + 1  # fairseq's position tables start after the padding row


class Encoded(NamedTuple):
    states: Tensor
    grid: Grid


class Embedding(nn.Embedding):
    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=INIT_STD)


def _sinusoids(positions: int, width: int) -> Tensor:
    angles = torch.arange(positions)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles[:, : width // 2].cos()], dim=1)


class _Stack(nn.Module):
    """What the encoder and the decoder have in common."""

    layers: Any  # mypy cannot see what a ModuleList holds

    def _build(
        self,
        side: str,
        layer: type[EncoderLayer],
        embed_tokens: Embedding,
        positions: int,
        architecture: Architecture,
        rates: Training,
    ) -> None:
        width = embed_tokens.embedding_dim
        ffn_width, heads, depth = (
            getattr(architecture, f"{side}_{name}")
            for name in ("ffn_embed_dim", "attention_heads", "layers")
        )
        self.embed_tokens = embed_tokens
        self.embed_scale = width**0.5 if architecture.scale_embedding else 1.0
        self.embed_positions = Embedding(positions + POSITION_OFFSET, width)
        is_pegasus = architecture.is_pegasus
        if is_pegasus:
            self.embed_positions.weight.requires_grad_(False)
            self.embed_positions.weight[POSITION_OFFSET:] = _sinusoids(positions, width)
        self.layernorm_embedding = nn.Identity() if is_pegasus else nn.LayerNorm(width)
        self.layer_norm = nn.LayerNorm(width) if is_pegasus else nn.Identity()
        self.recomputes = rates.checkpoint_activations
        self.dropout = Dropout(rates.dropout)
        self.layers = nn.ModuleList(
            layer(width, ffn_width, heads, architecture, rates) for _ in range(depth)
        )

    def _embed(self, words: Tensor, positions: Tensor) -> Tensor:
        x = self.embed_positions(positions + POSITION_OFFSET).add(words, alpha=self.embed_scale)
        return self.dropout(self.layernorm_embedding(x))

    def _through(self, layer: Callable[..., Tensor], *inputs: Any) -> Tensor:
        if self.recomputes and torch.is_grad_enabled():
            return checkpoint(layer, *inputs, use_reentrant=False)
        return layer(*inputs)

    def max_positions(self) -> int:
        return self.embed_positions.num_embeddings - POSITION_OFFSET


class Encoder(_Stack, FairseqEncoder):
    def __init__(self, dictionary: Dictionary, *parts: Any) -> None:
        super().__init__(dictionary)
        self._build("encoder", EncoderLayer, *parts)

    def encode(self, articles: Packed, words: Tensor) -> Encoded:
        """`words` are the embeddings of the articles' tokens."""
        x = self._embed(words, articles["positions"])
        for layer in self.layers:
            x = self._through(layer, x, articles["grid"])
        return Encoded(self.layer_norm(x), articles["grid"])

    def forward(self, src_tokens: Tensor, src_lengths: Tensor | None = None, **_: Any) -> Encoded:
        articles = pack_padded(src_tokens, PAD)
        return self.encode(articles, self.embed_tokens(articles["tokens"]))

    def reorder_encoder_out(self, encoder_out: Encoded, new_order: Tensor) -> Encoded:
        """Beams share their article. The decoder lets go of the articles that are finished."""
        return encoder_out


class Decoder(_Stack, FairseqIncrementalDecoder):
    def __init__(self, dictionary: Dictionary, *parts: Any) -> None:
        super().__init__(dictionary)
        self._build("decoder", DecoderLayer, *parts)

    def decode(
        self, summaries: Packed, words: Tensor, by_article: Grid, encoded: Encoded
    ) -> Tensor:
        """The last layer's state at every packed token."""

        def step(layer: DecoderLayer, x: Tensor, articles: Tensor) -> Tensor:
            memory = layer.encoder_attn.memory(articles, encoded.grid)
            return layer(x, summaries["grid"], by_article, memory)

        x = self._embed(words, summaries["positions"])
        for layer in self.layers:
            x = self._through(step, layer, x, encoded.states)
        return self.layer_norm(x)

    def output_layer(self, features: Tensor, **_: Any) -> Tensor:
        return kernels.linear(features, self.embed_tokens.weight)

    def start(self, encoded: Encoded, by_article: Grid) -> Cache:
        """For decoding step by step. `by_article` gives each article its adjacent rows."""
        articles = [layer.encoder_attn.article_memory(*encoded) for layer in self.layers]
        return Cache(articles, by_article)

    def step(self, latest: Tensor, position: int, cache: Cache) -> Tensor:
        """The state after each row's latest token."""
        grid, visible = cache.by_article, cache.advance(latest.device)
        x = self._embed(self.embed_tokens(latest), torch.full_like(latest, position))
        for layer, articles, history in zip(
            self.layers, cache.articles, cache.histories, strict=True
        ):
            x = layer(x, grid, grid, articles, partial(history.extended, visible=visible))
        return self.layer_norm(x)

    def forward(
        self, prev_output_tokens: Tensor, encoder_out: Encoded, incremental_state: dict[str, Any]
    ) -> tuple[Tensor, None]:
        """Logits for the next token, in beam search. Every article has the same number of rows."""
        rows, length = prev_output_tokens.shape
        if not incremental_state:
            articles = encoder_out.grid["rows"]
            incremental_state["cache"] = self.start(
                encoder_out, full_grid(articles, rows // articles)
            )
        states = self.step(prev_output_tokens[:, -1], length - 1, incremental_state["cache"])
        return self.output_layer(states)[:, None], None

    def reorder_incremental_state_scripting(self, state: dict[str, Any], new_order: Tensor) -> None:
        beam = state["cache"].by_article["width"]
        unfinished = new_order[::beam] // beam
        state["cache"].select(new_order, unfinished, full_grid(len(unfinished), beam))
