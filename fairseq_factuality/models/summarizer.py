"""The model behind every `factual_*` architecture."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import asdict, fields
from functools import partial
from typing import Any, TypedDict

import torch
from fairseq.data import Dictionary
from fairseq.models import (
    FairseqEncoderDecoderModel,
    register_model,
    register_model_architecture,
)
from fairseq.utils import apply_to_sample
from torch import Tensor, nn

from ..data.packing import PackedGroups, pack_padded, pad
from ..errors import InputError
from ..text.profile import Profile
from ..text.subwords import PAD, UNK
from . import kernels
from .architecture import ARCHITECTURES, FOLLOWS_ENCODER, Architecture, Training
from .layers import ACTIVATIONS, Projection
from .stacks import Decoder, Embedding, Encoder
from .weights import HEADS, PROJECTION, current_names, without_heads

MODEL_NAME = "factual_summarizer"
# Always so, but accepted because fairseq's BART recipes pass them.
_STANDING_FLAGS = (
    "layernorm-embedding",
    "share-all-embeddings",
    "share-decoder-input-output-embed",
)


class States(TypedDict):
    """One row for each packed summary token."""

    states: Tensor
    projected: Tensor | None


def dictionary_of(profile: Profile) -> Dictionary:
    dictionary = Dictionary()
    for symbol in profile.symbols[UNK + 1 :]:
        dictionary.add_symbol(symbol, overwrite=True)
    return dictionary


@register_model(MODEL_NAME)
class Summarizer(FairseqEncoderDecoderModel):
    def __init__(
        self, architecture: Architecture, rates: Training, profile: Profile, words: Dictionary
    ) -> None:
        _check(architecture)
        width = architecture.encoder_embed_dim
        parts = (Embedding(len(words), width), profile.positions, architecture, rates)
        super().__init__(Encoder(words, *parts), Decoder(words, *parts))
        self.architecture, self.profile = architecture, profile
        self.reset_projection()

    def reset_projection(self) -> None:
        projection = Projection(self.architecture.decoder_embed_dim)
        self.classification_heads = nn.ModuleDict({PROJECTION: projection})

    @property
    def projection(self) -> nn.Module:
        return self.classification_heads[PROJECTION]

    def to_own_device(self, batch: dict[str, Any]) -> dict[str, Any]:
        device = next(self.parameters()).device
        return apply_to_sample(lambda tensor: tensor.to(device), batch)

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        *,
        packed: PackedGroups | None = None,
        logits_at: Tensor | None = None,
        project: bool = False,
    ) -> tuple[Tensor, States]:
        """Vocabulary logits, and the decoder's states with their MLP projection if asked for.

        Without `packed`, each row of `prev_output_tokens` summarizes the same row of `src_tokens`.
        Logits are (summaries, length, vocabulary), or (tokens, vocabulary) for just the packed
        tokens that `logits_at` lists.
        """
        if packed is None:
            summaries = pack_padded(prev_output_tokens, PAD)
            articles = pack_padded(src_tokens, PAD)
            packed = PackedGroups(
                articles=articles, summaries=summaries, by_article=summaries["grid"]
            )
        articles, summaries = packed["articles"], packed["summaries"]
        tokens = torch.cat([articles["tokens"], summaries["tokens"]])
        words, table = kernels.tied_lookup(self.decoder.embed_tokens.weight, tokens)
        article_words, summary_words = words.tensor_split([len(articles["tokens"])])
        encoded = self.encoder.encode(articles, article_words)
        states = self.decoder.decode(summaries, summary_words, packed["by_article"], encoded)
        if logits_at is None:
            logits = pad(kernels.linear(states, table), summaries["grid"])
        else:
            logits = kernels.linear(states.index_select(0, logits_at), table)
        return logits, States(states=states, projected=self.projection(states) if project else None)

    def upgrade_state_dict_named(self, state_dict: dict[str, Tensor], name: str) -> None:
        """Take stock BART weights too. A projection that they lack keeps its initial values."""
        given = current_names(state_dict)
        fresh = self.classification_heads.state_dict(prefix=HEADS)
        fits = all(key in given and given[key].shape == fresh[key].shape for key in fresh)
        state_dict.clear()
        state_dict.update(without_heads(given))
        state_dict.update({key: given[key] for key in fresh} if fits else fresh)

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        for field in (*fields(Architecture), *fields(Training)):
            if field.name == "family":  # follows --arch
                continue
            options: dict[str, Any] = {"type": field.type}
            if field.type is bool:
                options = {"action": BooleanOptionalAction}
            elif field.name == "activation_fn":
                options["choices"] = list(ACTIVATIONS)
            parser.add_argument(f"--{field.name.replace('_', '-')}", **options)
        for flag in _STANDING_FLAGS:
            parser.add_argument(f"--{flag}", action="store_true", help="always so")


def _check(architecture: Architecture) -> None:
    width = architecture.encoder_embed_dim
    if architecture.decoder_embed_dim != width:
        raise InputError(f"the embeddings are shared. Pass --decoder-embed-dim {width}.")
    if width % architecture.encoder_attention_heads or width % architecture.decoder_attention_heads:
        raise InputError(f"the attention heads do not divide the width, {width}. Change either.")


def _fill_in(architecture: Architecture, args: Namespace) -> None:
    defaults = asdict(architecture) | asdict(Training())
    for size in FOLLOWS_ENCODER:
        if hasattr(args, f"encoder_{size}"):
            defaults[f"decoder_{size}"] = getattr(args, f"encoder_{size}")
    for name, value in defaults.items():
        vars(args).setdefault(name, value)


for _name, _architecture in ARCHITECTURES.items():
    register_model_architecture(MODEL_NAME, _name)(partial(_fill_in, _architecture))
