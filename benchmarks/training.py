"""Training updates through `fairseq-train`: ours, the CLIFF authors' and stock fairseq's.

Every system gets the same weights, and the same batches, shortest first.
"""

import random
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import torch
from peer_data import write_cliff_layout, write_translation_layout
from timing import Failed, Row, run, speed_up

from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.corpus.record import Record
from fairseq_factuality.data.binarize import binarize
from fairseq_factuality.models import kernels
from fairseq_factuality.models.checkpoint import Checkpoint
from fairseq_factuality.models.loading import MODEL_FILE, import_model

SHARED_FLAGS = """--optimizer adam --lr 3e-5 --weight-decay 0.01 --clip-norm 0.1
    --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 --required-batch-size-multiple 1
    --valid-subset train --disable-validation --no-save --distributed-world-size 1"""
WARM_UP_UPDATES = 2
GPU_EPOCHS = 3  # only the last is timed, when every kernel plan has been built
AUTHORS = "The CLIFF authors' plugin"
PLAIN = "--criterion label_smoothed_cross_entropy"


class Timing(NamedTuple):
    seconds: float  # for an update
    memory: int  # bytes
    batches: list[list[int]]

    @property
    def articles(self) -> list[int]:
        return [article for batch in self.batches for article in batch]

    @property
    def seconds_an_article(self) -> float:
        return self.seconds * len(self.batches) / len(self.articles)


class Corpus:
    """Some articles in every system's layout. Other articles' references stand in as positives
    and negatives, for their real lengths."""

    def __init__(self, args: Namespace, name: str, negatives: int, model: Checkpoint) -> None:
        self.args, self.negatives, self.model, self.folder = (
            args,
            negatives,
            model,
            args.work / name,
        )
        records, draw = (
            list(read_records(args.data / name / "train.jsonl")),
            random.Random(args.seed),
        )
        self.records: list[Record] = []
        for record in draw.sample(records, round(args.size * (16 if name == "xsum" else 8))):
            others = draw.sample([other for other in records if other is not record], 1 + negatives)
            positive, *rest = (other.reference() for other in others)
            self.records.append(replace(record, positives=[positive], negatives=rest))
        binarize({"train": self.records}, model.profile, self.folder / "ours")
        write_cliff_layout(self.records, model.profile, self.folder / "contrastive")
        unpaired = [replace(record, positives=[]) for record in self.records]
        write_cliff_layout(unpaired, model.profile, self.folder / "unlikelihood")
        write_translation_layout(self.records, model.profile, self.folder / "stock")

    def ours(self, flags: str) -> list[Timing]:
        task = f"--user-dir fairseq_factuality --task factual_summarization {flags}"
        shape = self.model.architecture.flags()
        return self._time("ours", f"{task} {shape} --negatives-per-article {self.negatives}")

    def stock(self) -> list[Timing]:
        return self._time("stock", f"--task translation --arch bart_large {self._shape} {PLAIN}")

    def authors(self, loss: str) -> list[Timing]:
        flags = f"""--task {loss}_translation --criterion {loss}_loss --arch contrastive_bart_large
            {self._shape} --max-neg-samples {self.negatives}"""
        flags += f" --mlp {self.model.architecture.decoder_embed_dim}" * (loss == "contrastive")
        return self._time(loss, flags, "--user-dir", self.args.cliff_plugin.resolve())

    @property
    def _shape(self) -> str:
        sizes = asdict(self.model.architecture).items()
        flags = [f"--{k.replace('_', '-')} {v}" for k, v in sizes if "coder_" in k]
        return " ".join([*flags, "--source-lang source --target-lang target"])

    def _time(self, data: str, flags: str, *more: str | Path) -> list[Timing]:
        """At each --max-tokens, from when each update ends, so that start-up is not counted."""
        args, timings = self.args, list[Timing]()
        command = ["train.py", self.folder / data, *f"{flags} {SHARED_FLAGS}".split(), *more]
        command += ["--finetune-from-model", args.work / "model" / MODEL_FILE]
        command += ["--save-dir", args.work / "unused", "--fp16" if args.fp16 else "--cpu"]
        epochs = GPU_EPOCHS if args.fp16 else 1
        command += ["--max-epoch", epochs, "--curriculum", epochs]
        for tokens in args.max_tokens:
            batches_each = max(args.update_tokens // tokens, 1)
            try:
                lines = run(*command, "--max-tokens", tokens, "--update-freq", batches_each).lines
            except Failed as error:
                if timings and "out of memory" in str(error):
                    break
                raise
            updates = [(at, line.split()[1:]) for at, line in lines if line.startswith("update ")]
            last_epoch = updates[-len(updates) // epochs :]
            (began, _), *timed = last_epoch[WARM_UP_UPDATES - 1 :]
            batches = [[*map(int, ids)] for _, (_, *ids) in timed]
            timings.append(
                Timing((timed[-1][0] - began) / len(timed), int(timed[-1][1][0]), batches)
            )
        return timings

    def products(self, article: int) -> float:
        """The floating-point operations that the products of a contrastive update must do."""
        record, profile, shape = self.records[article], self.model.profile, self.model.architecture
        texts = [record.source, *(summary.text for _, summary in record.summaries())]
        source, *summaries = (
            min(len(t) + 2, profile.positions) for t in profile.subwords.encode(texts)
        )
        width, wide = shape.encoder_embed_dim, shape.encoder_ffn_embed_dim
        encoder = source * width * (4 * width + 2 * wide + 2 * source)
        decoder = 2 * source * width**2
        decoder += sum(n * width * (6 * width + 2 * wide + 2 * source + n) for n in summaries)
        heads = summaries[0] * width * profile.vocabulary_size + 2 * sum(summaries) * width**2
        return 6.0 * (shape.encoder_layers * encoder + shape.decoder_layers * decoder + heads)


def peak_products(fp16: bool) -> float:
    """Operations a second in the fastest of several large matrix products."""
    device, dtype, size = ("cuda", torch.half, 8192) if fp16 else ("cpu", torch.float, 2048)
    x, seconds = torch.randn(size, size, device=device, dtype=dtype), []
    for product in (kernels.linear, torch.mm) * 5:
        began = time.perf_counter()
        product(x, x)[0, 0].item()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds)


def _versus(
    step: str, peer: str, theirs: list[Timing], ours: list[Timing], least: float = 0
) -> Iterator[Row]:
    if sorted(theirs[0].batches) != sorted(ours[0].batches):  # equal lengths come in any order
        raise Failed(f"{step}: {peer} did not get our batches")
    yield speed_up(step, peer, theirs[0].seconds, ours[0].seconds, least)
    if len(ours) > 1:
        best = [1000 * min(timing.seconds_an_article for timing in own) for own in (theirs, ours)]
        yield speed_up("1,000 articles, each at its best batch size", peer, *best)


def _contrastive(corpus: Corpus, name: str, ours: list[Timing], least: float) -> Iterator[Row]:
    theirs = corpus.authors("contrastive")
    step = f"`contrastive_ce` update, {name}, 2 + {corpus.negatives} summaries"
    yield from _versus(step, AUTHORS, theirs, ours, least)
    sizes = [f"{own[0].memory / 1e6:,.0f} MB" for own in (theirs, ours)]
    share = ours[0].memory / theirs[0].memory
    shown = AUTHORS, sizes[0], sizes[1], f"{share:.0%}"
    if corpus.args.fp16:
        yield Row("Its GPU memory", *shown)
    else:
        yield Row("Its activations", *shown, "60%", share <= 0.6)


def rows(args: Namespace) -> Iterator[Row]:
    model = import_model(args.model, args.work / "model")
    xsum, cnndm = Corpus(args, "xsum", 5, model), Corpus(args, "cnndm", 4, model)
    contrastive = xsum.ours("--criterion contrastive_ce")
    yield from _contrastive(xsum, "XSum", contrastive, 2.5)
    articles = contrastive[0].articles
    rate = sum(map(xsum.products, articles)) / len(articles) / contrastive[0].seconds_an_article
    peak = peak_products(args.fp16)
    rates = [f"{value / 1e9:,.0f} GFLOPS" for value in (peak, rate)]
    yield Row("Its matrix products", "The machine's peak", rates[0], rates[1], f"{rate / peak:.0%}")
    stock, plain = xsum.stock(), xsum.ours(PLAIN)
    yield from _versus("The same update", "Stock fairseq's cross-entropy", stock, contrastive)
    yield from _contrastive(cnndm, "CNN/DM", cnndm.ours("--criterion contrastive_ce"), 2)
    every_token = xsum.ours("--criterion unlikelihood --unlikelihood-tokens all")
    theirs = xsum.authors("unlikelihood")
    yield from _versus("`unlikelihood` update, on every token", AUTHORS, theirs, every_token, 2)
    yield from _versus("Cross-entropy update", "Stock fairseq", stock, plain, 1.15)
    gold = xsum.ours("--criterion gold_factual --gold-summaries target")
    yield from _versus("`gold_factual` update", "Our cross-entropy", plain, gold, 0.91)
