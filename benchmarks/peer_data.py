"""Our records in the binarized layouts that other programs read, with the same token ids."""

from collections.abc import Sequence
from pathlib import Path

import torch
from fairseq.data import indexed_dataset

from fairseq_factuality.corpus.record import Record
from fairseq_factuality.models.summarizer import dictionary_of
from fairseq_factuality.text.profile import Profile

SPLITS = ("train", "valid")


def _write_texts(texts: Sequence[str], profile: Profile, prefix: Path, *, articles: bool) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    frame = profile.frame_source if articles else profile.frame_summary
    builder = indexed_dataset.make_builder(f"{prefix}.bin", "mmap", profile.vocabulary_size)
    for ids in profile.subwords.encode(texts):
        builder.add_item(torch.tensor(frame(ids, profile.positions)))
    builder.finalize(f"{prefix}.idx")


def write_translation_layout(records: Sequence[Record], profile: Profile, folder: Path) -> None:
    sides = {
        "source": [record.source for record in records],
        "target": [record.reference().text for record in records],
    }
    for side, texts in sides.items():
        for split in SPLITS:
            prefix = folder / f"{split}.source-target.{side}"
            _write_texts(texts, profile, prefix, articles=side == "source")
        dictionary_of(profile).save(str(folder / f"dict.{side}.txt"))


def write_cliff_layout(records: Sequence[Record], profile: Profile, folder: Path) -> None:
    """The authors' newer layout, in which an article's last positive is its reference."""
    parts = {
        "source": [[record.source] for record in records],
        "positive": [[s.text for s in (*r.positives, r.reference())] for r in records],
        "negative": [[summary.text for summary in record.negatives] for record in records],
    }
    for part, groups in parts.items():
        texts = [text for group in groups for text in group]
        rows = iter(range(len(texts)))
        mapping = "".join(" ".join(str(next(rows)) for _ in group) + "\n" for group in groups)
        for split in SPLITS:
            _write_texts(texts, profile, folder / part / split, articles=part == "source")
            (folder / part / f"{split}.mapping").write_text(mapping)
        dictionary_of(profile).save(str(folder / part / "dict.txt"))
