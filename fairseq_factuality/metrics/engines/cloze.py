"""Filling in a masked phrase of a sentence, with the article in view."""

from collections.abc import Sequence
from typing import Any

from .base import Engine, Item


class ClozeFiller(Engine):
    auto_class = "AutoModelForMaskedLM"

    def fill(self, blanks: Sequence[tuple[str, str, int, int]]) -> list[tuple[str, float]]:
        """For each article, sentence, start and end: the words, and their mean probability."""
        return [
            tuple(found) for found in self.run("fill", blanks, self._fill, window=self.window())
        ]

    def _fill(self, batch: list[Item]) -> list[Any]:
        import torch

        articles, sentences, *_ = zip(*batch, strict=True)
        inputs = self.encode(articles, sentences, window=self.window())
        blank = torch.tensor(
            [
                [
                    part == 1 and first < end and start < last
                    for part, (first, last) in zip(e.sequence_ids, e.offsets, strict=True)
                ]
                for e, (*_, start, end) in zip(inputs.encodings, batch, strict=True)
            ],
            device=self.device.name,
        )
        inputs["input_ids"][blank] = self.tokenizer.mask_token_id
        # Only the blanks go through the vocabulary-sized layer.
        with self.model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][blank]):
            probs, ids = self.model(**inputs).logits.float().softmax(dim=-1).max(dim=-1)
        sizes = blank.sum(dim=1).tolist()
        return [
            [self.tokenizer.decode(tokens).strip(), sure.mean().nan_to_num().item()]
            for tokens, sure in zip(ids.split(sizes), probs.split(sizes), strict=True)
        ]
