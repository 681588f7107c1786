"""The commands that run no model: `binarize` beside fairseq's recipe, and how they all scale."""

import json
import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from peer_data import write_gpt2_files
from timing import Row, Run, run, speed_up

from fairseq_factuality.corpus.lines import write_objects
from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.models.loading import MODEL_FILE, import_model

OURS = "fairseq-factuality"
NEGATIVES = 7  # 2 million for 287,000 articles


def _repeated(args: Namespace, count: int, negatives: int = 0) -> Iterator[dict[str, Any]]:
    """Each CNN/DM article in turn. The negatives are the next ones' references."""
    records = list(read_records(args.data / "cnndm" / "train.jsonl"))
    references = [record.reference().text for record in records] * 2
    for number, (place, record) in enumerate(islice(cycle(enumerate(records)), count)):
        target, *others = references[place : place + 1 + negatives]
        yield {"id": number, "source": record.source, "target": target, "negatives": others}


def start_rows(args: Namespace) -> Iterator[Row]:
    seconds = sorted(run(OURS, "--help").seconds for _ in range(9))[4]
    yield Row("`--help`", "", "", f"{seconds:.2f} s", "", "0.3 s", seconds <= 0.3)

    folder, count, workers = args.work / "binarize", round(10_000 * args.size), os.cpu_count()
    profile = import_model(args.model, folder / "model").profile
    write_objects(_repeated(args, count), records := folder / "train.jsonl")
    flags = ["--train", records, "--model", folder / "model", "-o", folder / "ours"]
    ours, theirs = run(OURS, "binarize", *flags).seconds, 0.0
    write_gpt2_files(profile, folder)
    for side in ("source", "target"):
        lines = (" ".join(row[side].split()) + "\n" for row in _repeated(args, count))
        (folder / side).write_text("".join(lines), encoding="utf-8")
        flags = ["--encoder-json", folder / "encoder.json", "--vocab-bpe", folder / "vocab.bpe"]
        flags += ["--inputs", folder / side, "--outputs", folder / f"bpe.{side}", "--keep-empty"]
        module = "fairseq.examples.roberta.multiprocessing_bpe_encoder"
        theirs += run("python", "-m", module, *flags, "--workers", workers).seconds
    flags = ["--trainpref", folder / "bpe", "--destdir", folder / "theirs", "--workers", workers]
    flags += ["--srcdict", folder / "dict.txt", "--tgtdict", folder / "dict.txt"]
    theirs += run("fairseq-preprocess", "-s", "source", "-t", "target", *flags).seconds
    peer = "fairseq's BPE script and `fairseq-preprocess`"
    yield speed_up(f"`binarize`, {count:,} articles", peer, theirs, ours, 3)


def _at_size(args: Namespace, model: Path, architecture: str, count: int) -> dict[str, Run]:
    folder = args.work / "scale"
    raw, records, outputs = (folder / f"{name}.jsonl" for name in ("raw", "records", "outputs"))
    write_objects(_repeated(args, count, NEGATIVES), raw)
    rows = _repeated(args, count, 1)
    write_objects(({"id": row["id"], "summary": row["negatives"][0]} for row in rows), outputs)
    runs = {"`import-data`": run(OURS, "import-data", raw, "-o", records)}
    raw.unlink()
    data = folder / "data"
    runs["`binarize`"] = run(OURS, "binarize", "--train", records, "--model", model, "-o", data)
    runs["`stats`"] = run(OURS, "stats", records)
    runs["ROUGE"] = run(OURS, "score", outputs, "--data", records, "--metrics", "rouge", "--json")
    assert json.loads(runs["ROUGE"].lines[0][1])["scores"]["rouge1"] > 0
    flags = f"""--user-dir fairseq_factuality --task factual_summarization {architecture} --cpu
        --criterion contrastive_ce --optimizer adam --lr 3e-5 --max-tokens 1024 --max-update 1
        --valid-subset train --disable-validation --no-save --curriculum 1""".split()
    start = ["--finetune-from-model", model / MODEL_FILE, "--save-dir", folder / "unused"]
    runs["Training, to its first update"] = run("fairseq-train", data, *flags, *start)
    shutil.rmtree(folder)
    return runs


def scale_rows(args: Namespace) -> Iterator[Row]:
    """Linear is at most 12 times the processor time for 10 times the articles."""
    model, sizes = args.work / "model", (args.largest // 10, args.largest)
    architecture = import_model(args.model, model).architecture.flags()
    small, large = (_at_size(args, model, architecture, count) for count in sizes)
    for step in small:
        cells = [
            f"{r[step].processor_seconds:.0f} s, {r[step].peak_megabytes:,.0f} MB"
            for r in (small, large)
        ]
        growth, memory = (
            large[step].processor_seconds / small[step].processor_seconds,
            large[step].peak_megabytes,
        )
        if step.startswith("Training"):  # the smaller run stands for the model's own memory
            memory -= small[step].peak_megabytes
        labels = f"{step}, {sizes[1]:,} articles", f"Itself, on {sizes[0]:,}"
        holds = growth <= 12 and memory <= 2000
        yield Row(*labels, cells[0], cells[1], f"{growth:.1f}x the time", "Linear, 2 GB", holds)
