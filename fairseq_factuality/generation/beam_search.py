"""fairseq's beam search, started the way the checkpoint was trained."""

from typing import Any

import torch
from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from ..errors import InputError
from ..text.profile import Decoding
from ..text.subwords import BOS


def check_decoding(decoding: Decoding, positions: int) -> None:
    longest = min(decoding.max_len_b, positions - 1)
    if decoding.min_len > longest:
        raise InputError(
            f"--min-len is {decoding.min_len} but a summary may have only {longest} tokens. "
            "Lower --min-len or raise --max-len-b; both default to the checkpoint's."
        )


class SummaryGenerator(SequenceGenerator):
    def generate(
        self,
        models: Any,
        sample: dict[str, Any],
        prefix_tokens: Tensor | None = None,
        **options: Any,
    ) -> list[list[dict[str, Tensor]]]:
        profile = self.model.single_model.profile
        # A prefix taken from the reference already starts with BOS.
        if profile.target_bos and prefix_tokens is None:
            prefix_tokens = torch.full_like(sample["net_input"]["src_tokens"][:, :1], BOS)
        return super().generate(
            models, sample, prefix_tokens=prefix_tokens, bos_token=profile.start_token, **options
        )
