"""Our records and models in the layouts that other programs read, with the same token ids."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from fairseq.data import indexed_dataset
from fairseq.models.bart import BARTModel, bart_large_architecture

from fairseq_factuality.corpus.record import Record
from fairseq_factuality.models.checkpoint import Checkpoint
from fairseq_factuality.models.loading import MODEL_FILE
from fairseq_factuality.models.summarizer import dictionary_of
from fairseq_factuality.text.profile import Profile
from fairseq_factuality.text.subwords import UNK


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
        _write_texts(
            texts, profile, folder / f"train.source-target.{side}", articles=side == "source"
        )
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
        _write_texts(texts, profile, folder / part / "train", articles=part == "source")
        (folder / part / "train.mapping").write_text(mapping)
        dictionary_of(profile).save(str(folder / part / "dict.txt"))


def write_stock_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    """Stock BART on the translation task, with its dictionaries beside it."""
    words, positions = dictionary_of(checkpoint.profile), checkpoint.profile.positions
    folder.mkdir()
    for side in ("source", "target"):
        words.save(str(folder / f"dict.{side}.txt"))
    args = Namespace(**asdict(checkpoint.architecture), arch="bart_large", task="translation")
    vars(args).update(data=str(folder), source_lang="source", target_lang="target")
    vars(args).update(max_source_positions=positions, max_target_positions=positions)
    bart_large_architecture(args)
    model = BARTModel.build_model(args, Namespace(source_dictionary=words, target_dictionary=words))
    model.load_state_dict(dict(checkpoint.weights))
    history = {"optimizer": None, "extra_state": {"epoch": 1, "batch_offset": 0}, "best_loss": 0}
    torch.save({"args": args, "model": model.state_dict(), **history}, folder / MODEL_FILE)


def write_gpt2_files(profile: Profile, folder: Path) -> None:
    """What fairseq's BPE script reads, and a dictionary of the numbers that it writes."""
    model = json.loads(profile.subwords.definition)["model"]
    (folder / "encoder.json").write_text(json.dumps(model["vocab"]))
    merges = "".join(f"{first} {second}\n" for first, second in model["merges"])
    (folder / "vocab.bpe").write_text(f"#version: 0.2\n{merges}", encoding="utf-8")
    numbers = range(UNK + 1, profile.vocabulary_size)
    (folder / "dict.txt").write_text("".join(f"{number} 1\n" for number in numbers))
