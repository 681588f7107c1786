"""Brings the weights of any fairseq BART to the names used here."""

import re

from torch import Tensor

EMBEDDINGS = "encoder.embed_tokens.weight"
POSITIONS = "encoder.embed_positions.weight"
HEADS = "classification_heads."
# Stock BART loads a checkpoint with an unknown head of this kind, and drops the head.
PROJECTION = "contrast"

# Version marks, the tied output layer, and the copies that fairseq 0.12 keeps in encoder layers.
_REDUNDANT = re.compile(
    r".*\.version|.*\.output_projection\.weight"
    r"|encoder\.layers\.\d+\.(in_proj|out_proj|fc1|fc2)_(weight|bias)"
)
_JOINED_QKV = re.compile(r"(.*_attn)\.in_proj_(weight|bias)")


def current_names(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    renamed = {}
    for name, tensor in weights.items():
        if joined := _JOINED_QKV.fullmatch(name):  # before fairseq 0.9
            for letter, part in zip("qkv", tensor.chunk(3), strict=True):
                renamed[f"{joined[1]}.{letter}_proj.{joined[2]}"] = part.clone()
        elif not _REDUNDANT.fullmatch(name):
            renamed[name] = tensor
    return renamed


def without_heads(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in weights.items() if not name.startswith(HEADS)}
