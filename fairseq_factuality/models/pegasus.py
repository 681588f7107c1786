"""Between PEGASUS's numbering of tokens and fairseq's.

fairseq fixes rows 0 to 3 as BOS, padding, EOS and unknown. The four tokens that take those rows
move to the front, and all others keep their order. PEGASUS starts decoding from its padding
token, which fairseq would mask. So that one becomes BOS, and a mask token, which no text holds,
becomes padding.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor

from ..errors import InputError
from .stacks import POSITION_OFFSET
from .weights import EMBEDDINGS

_SIDES = ("encoder", "decoder")


def special_ids(tokenizer: Any, name: str) -> list[int]:
    """The ids, in Transformers, of the tokens for fairseq's first four rows."""
    needed = [tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id]
    spare = {i for i, token in tokenizer.added_tokens_decoder.items() if token.special} - {*needed}
    if not spare or None in needed:
        raise InputError(
            f"{name} lacks PEGASUS's special tokens. Save its own tokenizer beside it."
        )
    return [needed[0], min(spare), *needed[1:]]


def their_ids(specials: Sequence[int], size: int) -> np.ndarray:
    """For each of fairseq's rows. `argsort` gives the way back."""
    return np.concatenate([specials, np.delete(np.arange(size), specials)])


def renumber_tokenizer(definition: str, old_ids: np.ndarray) -> str:
    """`old_ids` says, for each new id, which token gets it."""
    tokenizer, new_ids = json.loads(definition), old_ids.argsort().tolist()
    model = tokenizer["model"]
    model["vocab"] = [model["vocab"][old] for old in old_ids[: len(model["vocab"])]]
    model["unk_id"] = new_ids[model["unk_id"]]
    for token in tokenizer["added_tokens"]:
        token["id"] = new_ids[token["id"]]
    tokenizer["added_tokens"].sort(key=lambda token: token["id"])
    return json.dumps(tokenizer | {"post_processor": None, "padding": None}, ensure_ascii=False)


def weights_for_fairseq(weights: dict[str, Tensor], specials: Sequence[int]) -> dict[str, Tensor]:
    rows = their_ids(specials, len(weights[EMBEDDINGS]))
    positions = weights["encoder.embed_positions.weight"]
    offset = positions.new_zeros(POSITION_OFFSET + len(positions), positions.size(1))
    offset[POSITION_OFFSET:] = positions
    return _with_tables(weights, weights[EMBEDDINGS][rows], offset)


def weights_for_transformers(
    weights: dict[str, Tensor], specials: Sequence[int]
) -> dict[str, Tensor]:
    rows = their_ids(specials, len(weights[EMBEDDINGS])).argsort()
    positions = weights["encoder.embed_positions.weight"][POSITION_OFFSET:]
    return _with_tables(weights, weights[EMBEDDINGS][rows], positions)


def _with_tables(
    weights: dict[str, Tensor], tokens: Tensor, positions: Tensor
) -> dict[str, Tensor]:
    return (
        weights
        | {f"{side}.embed_tokens.weight": tokens for side in _SIDES}
        | {f"{side}.embed_positions.weight": positions.clone() for side in _SIDES}
    )
