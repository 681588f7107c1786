"""Turns groups of summaries into the batch that models and criterions read."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import torch

from ..text.subwords import PAD
from .packing import Packed, pack, pack_groups, pad
from .store import TARGET


class Member(NamedTuple):
    """One summary of a group."""

    role: int
    tokens: list[int]  # what the decoder should write, EOS included


class Group(NamedTuple):
    id: int
    article: list[int]
    members: list[Member]


def collate(groups: Sequence[Group], start_token: int) -> dict[str, Any]:
    """A fairseq batch, whose stock fields hold the references and nothing else.

    `net_input["packed"]` is what the model really reads. `summaries` has an entry for each of its
    summaries, and `tokens` one for each of their tokens.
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
        },
    }
    if all(group.members for group in groups):
        _add_summaries(batch, groups, start_token)
    return batch


def _add_summaries(batch: dict[str, Any], groups: Sequence[Group], start_token: int) -> None:
    def decoder_input(member: Member) -> list[int]:
        return [start_token, *member.tokens[:-1]]

    members = [member for group in groups for member in group.members]
    references = [member for member in members if member.role == TARGET]
    roles = torch.tensor([member.role for member in members])
    lengths = torch.tensor([len(member.tokens) for member in members])
    batch["ntokens"] = sum(len(reference.tokens) for reference in references)
    batch["target"] = _padded(pack([reference.tokens for reference in references]))
    batch["net_input"]["prev_output_tokens"] = _padded(pack([*map(decoder_input, references)]))
    batch["net_input"]["packed"] = pack_groups(
        [group.article for group in groups],
        [[decoder_input(member) for member in group.members] for group in groups],
    )
    batch["summaries"] = {
        "article": torch.repeat_interleave(torch.tensor([len(g.members) for g in groups])),
        "role": roles,
        "length": lengths,
    }
    summary_of_token = torch.repeat_interleave(lengths)
    batch["tokens"] = {
        "target": torch.tensor(list(chain.from_iterable(member.tokens for member in members))),
        "summary": summary_of_token,
    }
    batch["reference_tokens"] = (roles[summary_of_token] == TARGET).nonzero().squeeze(1)


def _padded(packed: Packed) -> torch.Tensor:
    return pad(packed["tokens"], packed["grid"], PAD)
