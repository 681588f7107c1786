"""`fairseq-generate --dump-confidence`."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import torch
from fairseq.search import BeamSearch

from ..corpus.journal import Journal
from ..corpus.lines import json_line
from ..data.datasets import GroupDataset
from ..files import atomic_file
from ..generation.forcing import force_tokens
from ..generation.summarize import hypothesis_of
from ..models.summarizer import Summarizer
from ..text.subwords import PAD

logger = logging.getLogger(__name__)


class ConfidenceDump:
    """fairseq tells a task nothing when decoding ends, so this counts the articles to come."""

    def __init__(self, path: Path, identity: str, dataset: GroupDataset) -> None:
        self.path, self.dataset = path, dataset
        self.journal = Journal(path, [identity, dataset.split.description["fingerprint"]])
        if done := [index for index, _ in self.journal]:
            logger.info(f"{len(done):,} articles are already decoded for {path}, and are skipped")
        dataset.used[done] = False
        self.remaining = int(dataset.used.sum())

    def add(self, sample: dict[str, Any], beams: Any, generator: Any, models: Any) -> None:
        if not _scores_are_probabilities(generator):
            beams = _rescored(sample, beams, models)
        ids, subwords = self.dataset.split.ids, self.dataset.profile.subwords

        def lines(index: int, found: Any) -> str:
            hypotheses = (hypothesis_of(beam, subwords) for beam in found)
            return "".join(json_line(h.to_json(ids[index], n)) for n, h in enumerate(hypotheses))

        indices = sample["id"].tolist()
        items = [(index, lines(index, found)) for index, found in zip(indices, beams, strict=True)]
        self.remaining -= len(items)
        if self.remaining:
            self.journal.append(items)
        else:  # never journaled, since fairseq cannot resume with nothing left to decode
            self._finish(items)

    def _finish(self, last: Sequence[tuple[int, str]]) -> None:
        """Batches came by length. The file follows the data, and is sorted on disk."""
        places = np.zeros((len(self.dataset), 2), np.int64)
        with TemporaryFile(dir=self.journal.path.parent) as unsorted:
            for index, text in chain(self.journal, last):
                places[index] = unsorted.tell(), unsorted.write(text.encode())
            with atomic_file(self.path) as file:
                for offset, size in places.tolist():
                    unsorted.seek(offset)
                    file.write(unsorted.read(size).decode())
        self.journal.close()
        logger.info(f"wrote {self.path}")


def _scores_are_probabilities(generator: Any) -> bool:
    """Temperature, penalties, sampling and other searches all leave their mark on the scores."""
    return type(getattr(generator, "search", None)) is BeamSearch and (
        generator.temperature,
        generator.unk_penalty,
        generator.lm_model,
    ) == (1, 0, None)


def _rescored(sample: dict[str, Any], beams: Any, models: Sequence[Summarizer]) -> Any:
    articles = [row[row != PAD].tolist() for row in sample["net_input"]["src_tokens"]]
    summaries = [[beam["tokens"].tolist() for beam in found] for found in beams]
    by_model = zip(*(force_tokens(model, articles, summaries) for model in models), strict=True)
    means = (torch.stack(values).exp().mean(dim=0).log() for values in by_model)
    return [[beam | {"positional_scores": next(means)} for beam in found] for found in beams]
