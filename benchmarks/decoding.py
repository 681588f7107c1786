"""Beam search with confidences, and whole mining commands, beside their peers."""

import json
import random
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from peer_data import write_stock_checkpoint, write_translation_layout
from timing import Row, run, speed_up

from fairseq_factuality.corpus.reader import read_records, write_records
from fairseq_factuality.corpus.record import Record, Summary
from fairseq_factuality.data.binarize import binarize
from fairseq_factuality.models.checkpoint import Checkpoint
from fairseq_factuality.models.loading import MODEL_FILE, import_model
from fairseq_factuality.models.to_transformers import export_model
from fairseq_factuality.text.profile import Decoding

OURS, PEERS = "ours", ("Stock fairseq", "Transformers", "CTranslate2")
_CLOSE = 1.5  # a peer that is further behind the fastest is tried at one batch size only


def _sample(args: Namespace, corpus: str, count: int) -> list[Record]:
    records = list(read_records(args.data / corpus / "test.jsonl"))
    return random.Random(args.seed).sample(records, min(round(args.size * count), len(records)))


def _in_every_form(name: str, folder: Path) -> Checkpoint:
    checkpoint = import_model(name, folder / OURS)
    export_model(checkpoint, folder / "Transformers")
    write_stock_checkpoint(checkpoint, folder / "stock")
    return checkpoint


def _searches(
    args: Namespace, folder: Path, model: Checkpoint, records: list[Record], search: Decoding
) -> dict[str, Callable[[int], float]]:
    """For each system, its seconds over these records at a batch size."""
    profile, data = model.profile, folder / f"data{len(records)}"
    binarize({"train": records}, profile, data / OURS)
    write_translation_layout(records, profile, data / "stock")
    ids = profile.subwords.encode([record.source for record in records])
    job = asdict(search) | {"articles": [profile.frame_source(i, profile.positions) for i in ids]}

    def generate(system: str, size: int, *own: Any) -> float:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in asdict(search).items()]
        flags += ["--gen-subset=train", f"--nbest={search.beam}", f"--batch-size={size}"]
        flags += ["--required-batch-size-multiple=1", "--fp16" if args.fp16 else "--cpu"]
        path = folder / system / MODEL_FILE
        return run("fairseq-generate", data / system, "--path", path, *flags, *own).seconds

    def library(name: str, size: int) -> float:
        (data / "job.json").write_text(json.dumps(job | {"batch": size, "fp16": args.fp16}))
        return run("beams.py", name, folder / name, data / "job.json").seconds

    task = ["--user-dir=fairseq_factuality", "--task=factual_summarization"]
    systems: dict[str, Callable[[int], float]] = {
        OURS: lambda size: generate(OURS, size, *task, "--dump-confidence", data / "beams.jsonl"),
        "Stock fairseq": lambda size: generate(
            "stock", size, f"--prefix-size={profile.target_bos:d}"
        ),
        "Transformers": lambda size: library("Transformers", size),
        "CTranslate2": lambda size: library("CTranslate2", size),
    }
    return {name: systems[name] for name in (OURS, *args.peers)}


def beam_rows(args: Namespace) -> Iterator[Row]:
    """Start-up is timed on one article of two words, and taken off."""
    folder, records = args.work / "beams", _sample(args, "cnndm", 8)
    model = _in_every_form(args.beam_model, folder)
    if "CTranslate2" in args.peers:
        converted = ["--model", folder / "Transformers", "--output_dir", folder / "CTranslate2"]
        run("ct2-transformers-converter", *converted)
    search, nothing = model.profile.decoding, [Record(0, "No news.", Summary("None."))]
    idle = _searches(args, folder, model, nothing, replace(search, min_len=1, max_len_b=2))
    searches = _searches(args, folder, model, records, search)
    start_up = {name: seconds(1) for name, seconds in idle.items()}

    def timed(name: str, size: int) -> tuple[float, int]:
        return (searches[name](size) - start_up[name]) / len(records), size

    first, *others = args.batch_sizes
    best = {name: timed(name, first) for name in searches}
    fastest = min(seconds for name, (seconds, _) in best.items() if name != OURS)
    for name in searches:
        if name == OURS or best[name][0] < _CLOSE * fastest:
            best[name] = min([best[name], *(timed(name, size) for size in others)])
    ours, our_size = best.pop(OURS)
    for name, (theirs, size) in best.items():
        step = f"Beam search with confidences, an article (batches of {our_size})"
        yield speed_up(step, f"{name} (of {size})", theirs, ours, 1.2)


def mining_rows(args: Namespace) -> Iterator[Row]:
    folder, records = args.work / "mining", _sample(args, args.summarizer_corpus, args.mined)
    write_records(records, path := folder / "records.jsonl")
    models = {"summarizer": args.summarizer or args.beam_model, "infiller": args.model}
    loaded = {role: _in_every_form(name, folder / role) for role, name in models.items()}
    search = json.dumps(asdict(loaded["summarizer"].profile.decoding))
    for strategy in ("syslowcon", "regenent", "maskent"):
        model = folder / ("infiller" if strategy == "maskent" else "summarizer")
        flags = ["--strategy", strategy, "--model", model / OURS, "-o", folder / "mined.jsonl"]
        ours = run("fairseq-factuality", "augment", path, *flags)
        forms = model / "Transformers", model / "stock" / MODEL_FILE
        theirs = run("mine.py", strategy, *forms, path, search)
        peer = "Transformers" if strategy == "maskent" else "Stock fairseq"
        step = f"`{strategy}`, whole command, {len(records)} articles"
        yield speed_up(step, f"{peer}, fp32", theirs.seconds, ours.seconds, 3)
