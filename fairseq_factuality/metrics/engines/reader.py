"""Extractive question answering. A long text is read in overlapping windows."""

from collections.abc import Sequence
from typing import Any

from .base import Engine, Item

_WINDOW, _OVERLAP, _LONGEST_ANSWER, _LONGEST_QUESTION = 384, 128, 30, 200
_NEVER_CUT, _WINDOWS_AT_ONCE = 1 << 30, 64


class Reader(Engine):
    auto_class = "AutoModelForQuestionAnswering"

    def answer(self, questions: Sequence[tuple[str, str]], *, may_abstain: bool) -> list[str]:
        """For each question and text. No answer is the empty string."""
        items = [(question[:_LONGEST_QUESTION], text) for question, text in questions]
        found = self.run("read", items, self._read, window=_NEVER_CUT)
        return [text if answerable or not may_abstain else "" for text, answerable in found]

    def _read(self, batch: list[Item]) -> list[Any]:
        import torch

        window = self.window(_WINDOW)
        inputs = self.encode(
            *zip(*batch, strict=True),
            window=window,
            truncation="only_second",
            stride=min(_OVERLAP, window // 3),
            return_overflowing_tokens=True,
        )
        owners = inputs.pop("overflow_to_sample_mapping").tolist()
        outputs = [
            self.model(**{name: rows[at : at + _WINDOWS_AT_ONCE] for name, rows in inputs.items()})
            for at in range(0, len(owners), _WINDOWS_AT_ONCE)
        ]
        starts, ends = (torch.cat([out[side] for out in outputs]).float().cpu() for side in (0, 1))
        best: list[tuple[float, str]] = [(-torch.inf, "")] * len(batch)
        null = [torch.inf] * len(batch)
        for row, (owner, encoding) in enumerate(zip(owners, inputs.encodings, strict=True)):
            in_text = torch.tensor([part == 1 for part in encoding.sequence_ids])
            allowed = (in_text[:, None] & in_text[None, :]).triu().tril(_LONGEST_ANSWER - 1)
            scores = (starts[row, :, None] + ends[row, None, :]).masked_fill(~allowed, -torch.inf)
            first, last = divmod(int(scores.argmax()), len(in_text))
            text = batch[owner][1][encoding.offsets[first][0] : encoding.offsets[last][1]]
            best[owner] = max(best[owner], (scores[first, last].item(), text.strip()))
            null[owner] = min(null[owner], (starts[row, 0] + ends[row, 0]).item())
        return [[text, score > none] for (score, text), none in zip(best, null, strict=True)]
