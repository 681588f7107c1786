"""Classifying each dependency arc of a summary against the article."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import InputError
from .base import Engine, Item

HEAD = "dep_label_classifier"
HEAD_FILE = "arc_head.pt"  # the authors keep the head in pytorch_model.bin, with the encoder
Arc = tuple[int, int]  # where its child and its governor end in the summary


class ArcClassifier(Engine):
    auto_class = "AutoModel"

    @cached_property
    def head(self) -> Any:
        import torch

        for path in (Path(self.name, file) for file in (HEAD_FILE, "pytorch_model.bin")):
            saved = torch.load(path, "cpu", weights_only=True) if path.is_file() else {}
            if f"{HEAD}.weight" in saved:
                head = torch.nn.Linear(2 * self.config.hidden_size, 2)
                head.load_state_dict({k: saved[f"{HEAD}.{k}"] for k in ("weight", "bias")})
                return head.to(self.device.name)
        raise InputError(
            f"{self.name} has no arc classifier. Name the folder of the DAE authors' checkpoint, "
            "or make one with `fairseq-factuality fit-metric dae`."
        )

    def factual(self, items: Sequence[tuple[str, str, tuple[Arc, ...]]]) -> list[list[float]]:
        """For each article, summary and arcs: each arc's probability of being factual."""

        def compute(batch: list[Item]) -> list[list[float]]:
            probs = self.logits(batch).softmax(dim=1)[:, 1]
            return [part.tolist() for part in probs.split([len(arcs) for *_, arcs in batch])]

        return self.run("arcs", items, compute, window=self.window())

    def logits(self, batch: Sequence[Item]) -> Any:
        head, (articles, summaries, arcs) = self.head, zip(*batch, strict=True)
        inputs = self.encode(articles, summaries, window=self.window(), return_token_type_ids=False)
        states = self.model(**inputs).last_hidden_state
        rows, places = [], []
        for row, (encoding, own) in enumerate(zip(inputs.encodings, arcs, strict=True)):
            pieces = [i for i, part in enumerate(encoding.sequence_ids) if part == 1]
            for end in (end for arc in own for end in arc):  # a word is its last piece
                rows.append(row)
                places.append(max((i for i in pieces if encoding.offsets[i][0] < end), default=0))
        return head(states[rows, places].float().view(-1, 2 * states.size(2)))
