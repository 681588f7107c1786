"""Times training updates through `fairseq-train`: ours, the CLIFF authors' and stock fairseq's.

Every system gets the same weights and the same batches. Run it on an otherwise idle machine.
"""

import argparse
import json
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from peer_data import write_cliff_layout, write_translation_layout

from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.corpus.record import Record
from fairseq_factuality.data.binarize import binarize
from fairseq_factuality.models.loading import MODEL_FILE, import_model

TRAIN = "from fairseq_cli.train import cli_main; cli_main()"
WITHOUT_ONEDNN = "import torch; torch.backends.mkldnn.enabled = False; "
SHARED_FLAGS = """--optimizer adam --lr 3e-5 --weight-decay 0.01 --clip-norm 0.1
    --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 --required-batch-size-multiple 1
    --max-epoch 1 --disable-validation --no-save --log-format json --log-interval 1"""
WARM_UP_UPDATES = 2
PEER = "CLIFF authors' plugin"


class Timing(NamedTuple):
    seconds_per_update: float
    peak_megabytes: float
    batches: list[tuple[str, str]]  # articles and reference tokens in each update


def grouped_records(args: argparse.Namespace) -> list[Record]:
    """Other articles' references stand in as positives and negatives, for their real lengths."""
    records = list(read_records(args.data / "train.jsonl"))
    draw = random.Random(args.seed)
    groups = []
    for record in draw.sample(records, args.articles):
        others = draw.sample(
            [other for other in records if other is not record], 1 + args.negatives
        )
        positive, *negatives = (other.reference() for other in others)
        groups.append(replace(record, positives=[positive], negatives=negatives))
    return groups


def time_training(program: str, flags: list[str], log: Path) -> Timing:
    """From when each update's log line arrives, so start-up and loading are not counted."""
    command = [sys.executable, "-u", "-c", program, *flags]
    arrivals, batches = [], []
    with log.open("w") as errors:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        for line in process.stdout or ():
            if "| train_inner |" in line:
                arrivals.append(time.perf_counter())
                stats = json.loads(line[line.index("{") :])
                batches.append((stats["bsz"], stats["wpb"]))
        _, status, usage = os.wait4(process.pid, 0)
    timed = arrivals[WARM_UP_UPDATES - 1 :]
    if status or len(timed) < 2:
        sys.exit(f"fairseq-train failed, or made too few updates:\n{log.read_text()[-3000:]}")
    return Timing((timed[-1] - timed[0]) / (len(timed) - 1), usage.ru_maxrss / 1024, batches)


def systems(args: argparse.Namespace, work: Path) -> dict[str, tuple[str, list[str]]]:
    """Write each system's data, and return its program and flags."""
    checkpoint = import_model(args.model, work / "model")
    records, profile, shape = grouped_records(args), checkpoint.profile, checkpoint.architecture
    binarize({"train": records, "valid": records[:1]}, profile, work / "ours")
    write_cliff_layout(records, profile, work / "cliff")
    write_translation_layout(records, profile, work / "stock")
    sizes = " ".join(
        f"--{name.replace('_', '-')} {value}"
        for name, value in asdict(shape).items()
        if name.startswith(("encoder_", "decoder_")) and not isinstance(value, bool)
    )
    ours = f"--user-dir fairseq_factuality --task factual_summarization {shape.flags()}"
    contrastive = f"{ours} --criterion contrastive_ce --negatives-per-article {args.negatives}"
    plain = "--criterion label_smoothed_cross_entropy"
    languages = "--source-lang source --target-lang target"
    cliff = f"""--task contrastive_translation --arch contrastive_bart_large {sizes} {languages}
        --criterion contrastive_loss --mlp {shape.decoder_embed_dim}
        --max-neg-samples {args.negatives}"""
    stock = f"--task translation --arch bart_large {sizes} {languages} {plain}"
    shared = [
        *SHARED_FLAGS.split(),
        *("--finetune-from-model", str(work / "model" / MODEL_FILE), "--save-dir", str(work)),
        *("--max-tokens", str(args.max_tokens), "--update-freq", str(args.update_freq)),
        *["--fp16"] * args.fp16,
    ]

    def flags(data: str, own: str, *more: str) -> list[str]:
        return [str(work / data), *own.split(), *more, *shared]

    chosen = {
        PEER: (TRAIN, flags("cliff", cliff, "--user-dir", str(args.cliff_plugin.resolve()))),
        "contrastive_ce": (TRAIN, flags("ours", contrastive)),
        "stock fairseq, plain cross-entropy": (TRAIN, flags("stock", stock)),
        "our task, plain cross-entropy": (TRAIN, flags("ours", f"{ours} {plain}")),
    }
    if not args.fp16:
        chosen["contrastive_ce, oneDNN off"] = (WITHOUT_ONEDNN + TRAIN, flags("ours", contrastive))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with train.jsonl")
    parser.add_argument(
        "--cliff-plugin",
        type=Path,
        required=True,
        help="new_fairseq_implementation/model in a checkout of ShuyangCao/cliff_summ",
    )
    parser.add_argument("--model", default="facebook/bart-base")
    parser.add_argument("--articles", type=int, default=32)
    parser.add_argument("--negatives", type=int, default=5)
    parser.add_argument("--max-tokens", type=int, default=1024)
    parser.add_argument("--update-freq", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1, help="chooses the articles")
    parser.add_argument("--fp16", action="store_true", help="on a GPU")
    args = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, force=True)  # fairseq sends all logs to stdout
    print("| System | Seconds an update | Speed-up | Peak host memory, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        timings: dict[str, Timing] = {}
        for name, (program, flags) in systems(args, Path(folder)).items():
            timing = timings[name] = time_training(program, flags, Path(folder, "errors.log"))
            if sorted(timing.batches) != sorted(timings[PEER].batches):
                sys.exit(f"{name} did not get the same batches as the {PEER}")
            seconds, megabytes, _ = timing
            ratio = timings[PEER].seconds_per_update / seconds
            print(f"| {name} | {seconds:.2f} | {ratio:.2f}x | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
