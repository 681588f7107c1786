"""A model's shape, in the words of fairseq's flags."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

# Unless given, these sizes of the decoder are the encoder's, as in stock BART.
FOLLOWS_ENCODER = ("embed_dim", "ffn_embed_dim")


@dataclass(frozen=True)
class Architecture:
    """The vocabulary and the number of positions are not here: they follow the checkpoint."""

    encoder_embed_dim: int = 1024
    encoder_ffn_embed_dim: int = 4096
    encoder_layers: int = 12
    encoder_attention_heads: int = 16
    decoder_embed_dim: int = 1024
    decoder_ffn_embed_dim: int = 4096
    decoder_layers: int = 12
    decoder_attention_heads: int = 16
    activation_fn: str = "gelu"
    scale_embedding: bool = False
    # PEGASUS normalizes before each block and after the last, not after each block and the
    # embeddings. Its positions are fixed sinusoids.
    family: str = "bart"

    @property
    def is_pegasus(self) -> bool:
        return self.family == "pegasus"

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Architecture":
        """From parsed flags, or from those saved by a stock BART."""
        given = {field.name: settings.get(field.name) for field in fields(cls)}
        if given["scale_embedding"] is None:
            given["scale_embedding"] = not settings.get("no_scale_embedding", True)
        return cls(**{name: value for name, value in given.items() if value is not None})

    @property
    def name(self) -> str:
        """The named architecture that is nearest to this one."""
        related = (name for name, other in ARCHITECTURES.items() if other.family == self.family)
        return min(related, key=lambda name: len(self.differences(ARCHITECTURES[name])))

    def differences(self, other: "Architecture") -> dict[str, Any]:
        """This architecture's values, where `other` has another."""
        return {
            name: value for name, value in asdict(self).items() if value != getattr(other, name)
        }

    def flags(self) -> str:
        """What to give `fairseq-train` to build this."""
        words = ["--arch", self.name]
        changes = self.differences(ARCHITECTURES[self.name])
        for size in FOLLOWS_ENCODER:
            if f"encoder_{size}" in changes:
                changes[f"decoder_{size}"] = getattr(self, f"decoder_{size}")
        for name, value in changes.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words += [f"--{flag}", str(value)]
        return " ".join(words)


@dataclass(frozen=True)
class Training:
    """Settings that leave the weights' shapes alone. The defaults are stock BART's."""

    dropout: float = 0.1
    attention_dropout: float = 0.0
    activation_dropout: float = 0.0
    checkpoint_activations: bool = False

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Training":
        return cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})


_BART_LARGE = Architecture()
ARCHITECTURES = {
    "factual_bart_base": replace(
        _BART_LARGE,
        encoder_embed_dim=768,
        encoder_ffn_embed_dim=3072,
        encoder_layers=6,
        encoder_attention_heads=12,
        decoder_embed_dim=768,
        decoder_ffn_embed_dim=3072,
        decoder_layers=6,
        decoder_attention_heads=12,
    ),
    "factual_bart_large": _BART_LARGE,
    "factual_pegasus_large": replace(
        _BART_LARGE,
        encoder_layers=16,
        decoder_layers=16,
        activation_fn="relu",
        scale_embedding=True,
        family="pegasus",
    ),
}
