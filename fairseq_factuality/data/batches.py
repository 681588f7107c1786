"""Turns groups of summaries into the batch that models and criterions read."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ..text.subwords import PAD
from .packing import Packed, pack, pack_groups, pad
from .store import TARGET


class Member(NamedTuple):
    """One summary of a group. Arrays have an entry for each of its tokens."""

    role: int
    tokens: list[int]  # what the decoder should write, EOS included
    marks: np.ndarray
    scored: np.ndarray  # true where a loss reads the logits
    likelihoods: np.ndarray | None
    columns: Mapping[str, float]


class Group(NamedTuple):
    id: int
    article: list[int]
    members: list[Member]


def collate(groups: Sequence[Group], start_token: int) -> dict[str, Any]:
    """A fairseq batch, whose stock fields hold the references and nothing else.

    `net_input["packed"]` is what the model really reads. `summaries` has an entry for each of its
    summaries, `marks` one for each of their tokens, and `scored` one for each token whose logits
    are read: first the `ntokens` of the references, then the others. Real numbers are float64,
    because fairseq's --fp16 halves every float32 tensor in a batch.
    """
    if not groups:
        return {}
    batch: dict[str, Any] = {
        "id": torch.tensor([group.id for group in groups]),
        "nsentences": len(groups),
        "target": None,
        "net_input": {
            "src_tokens": _padded(pack([group.article for group in groups])),
            "src_lengths": torch.tensor([len(group.article) for group in groups]),
            "prev_output_tokens": None,
        },
    }
    if all(group.members for group in groups):
        _add_summaries(batch, groups, start_token)
    return batch


def _add_summaries(batch: dict[str, Any], groups: Sequence[Group], start_token: int) -> None:
    def decoder_input(member: Member) -> list[int]:
        return [start_token, *member.tokens[:-1]]

    def per_token(name: str) -> torch.Tensor:
        return torch.from_numpy(np.concatenate([getattr(member, name) for member in members]))

    members = [member for group in groups for member in group.members]
    references = [member for member in members if member.role == TARGET]
    batch["ntokens"] = sum(len(reference.tokens) for reference in references)
    if len(references) == len(groups):
        batch["target"] = _padded(pack([reference.tokens for reference in references]))
        batch["net_input"]["prev_output_tokens"] = _padded(pack([*map(decoder_input, references)]))
    batch["net_input"]["packed"] = pack_groups(
        [group.article for group in groups],
        [[decoder_input(member) for member in group.members] for group in groups],
    )
    summaries = batch["summaries"] = {
        "article": torch.repeat_interleave(torch.tensor([len(g.members) for g in groups])),
        "role": torch.tensor([member.role for member in members]),
        "length": torch.tensor([len(member.tokens) for member in members]),
    }
    for name in members[0].columns:
        summaries[name] = torch.tensor([m.columns[name] for m in members], dtype=torch.float64)
    batch["marks"] = per_token("marks")
    summary = torch.repeat_interleave(summaries["length"])
    index = per_token("scored").nonzero().squeeze(1)
    index = index[(summaries["role"][summary[index]] != TARGET).argsort(stable=True)]
    batch["scored"] = {
        "index": index,
        "target": per_token("tokens")[index],
        "marks": batch["marks"][index],
        "summary": summary[index],
        "article": summaries["article"][summary[index]],
    }
    if members[0].likelihoods is not None:
        batch["scored"]["likelihood"] = per_token("likelihoods")[index].double()


def _padded(packed: Packed) -> torch.Tensor:
    return pad(packed["tokens"], packed["grid"], PAD)
