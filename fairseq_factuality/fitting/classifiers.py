"""Fine-tuning an encoder as FactCC or as DAE."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F

from ..errors import InputError
from ..files import atomic_folder
from ..metrics.base import MetricOptions
from ..metrics.dae import arcs_of
from ..metrics.engines.arcs import HEAD, HEAD_FILE, ArcClassifier
from ..metrics.engines.base import Engine
from ..metrics.engines.pairs import PairClassifier
from ..models.hub import transformers_for
from ..streams import chunked, with_progress
from ..text.parsers import SpacyParser
from .examples import Example

_MARKER = "fitted.txt"
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", HEAD_FILE)
_BATCHES_SORTED_TOGETHER = 16


class Schedule(NamedTuple):
    epochs: int
    lr: float
    batch_size: int
    seed: int


def fit_factcc(
    examples: Sequence[Example], base: str, schedule: Schedule, options: MetricOptions, output: Path
) -> None:
    labels = {"id2label": {0: "CORRECT", 1: "INCORRECT"}, "ignore_mismatched_sizes": True}
    engine = _trainable(PairClassifier, base, schedule, options, **labels)

    def loss(batch: list[Example]) -> torch.Tensor:
        texts = [e.article for e in batch], [e.summary.text for e in batch]
        logits = engine.model(**engine.encode(*texts, window=engine.window())).logits
        return F.cross_entropy(logits, logits.new_tensor([e.is_wrong for e in batch]).long())

    with atomic_folder(output, marker=_MARKER, contents=_FILES) as folder:
        _train(engine, engine.model, examples, loss, schedule)
        _save(engine, folder, f"FactCC, fitted from {base} on {len(examples):,} summaries")


def fit_dae(
    examples: Sequence[Example],
    base: str,
    schedule: Schedule,
    options: MetricOptions,
    output: Path,
    counts: Counter[str],
) -> None:
    """An arc is wrong if either of its words is in an error span."""
    placed = [e for e in examples if e.summary.error_spans or not e.is_wrong]
    parsed = SpacyParser(options.entities.spacy).parse([e.summary.text for e in placed])
    items = [
        (e.article, e.summary, arcs)
        for e, arcs in zip(placed, map(arcs_of, parsed), strict=True)
        if arcs
    ]
    counts["summaries with no placed error or no arc, left out"] += len(examples) - len(items)
    if not any(summary.error_spans for _, summary, _ in items):
        raise InputError("DAE learns from error spans, and no summary has one. Add some.")
    engine = _trainable(ArcClassifier, base, schedule, options)
    engine.head = torch.nn.Linear(2 * engine.config.hidden_size, 2, device=engine.device.name)

    def loss(batch: list[Any]) -> torch.Tensor:
        logits = engine.logits([(article, summary.text, arcs) for article, summary, arcs in batch])
        factual = [
            not any(span.start < end <= span.end for span in summary.error_spans for end in arc)
            for _, summary, arcs in batch
            for arc in arcs
        ]
        return F.cross_entropy(logits, logits.new_tensor(factual).long())

    with atomic_folder(output, marker=_MARKER, contents=_FILES) as folder:
        _train(engine, torch.nn.ModuleList([engine.model, engine.head]), items, loss, schedule)
        _save(engine, folder, f"DAE, fitted from {base} on {len(items):,} summaries")
        torch.save(engine.head.state_dict(prefix=f"{HEAD}."), folder / HEAD_FILE)


def _trainable(
    kind: type[Engine], base: str, schedule: Schedule, options: MetricOptions, **settings: Any
) -> Any:
    torch.manual_seed(schedule.seed)
    engine = options.engine(kind, base)
    with transformers_for(base) as transformers:
        engine.model = getattr(transformers, kind.auto_class).from_pretrained(
            base, dtype=torch.float32, trust_remote_code=False, **settings
        )
    engine.model.to(engine.device.name).train()
    return engine


def _train(
    engine: Engine,
    model: torch.nn.Module,
    items: Sequence[Any],
    loss_of: Callable[[list[Any]], torch.Tensor],
    schedule: Schedule,
) -> None:
    """An item's first element is its article."""
    from transformers import get_linear_schedule_with_warmup

    draw, size, batches = random.Random(schedule.seed), schedule.batch_size, []
    for _ in range(schedule.epochs):
        for pool in chunked(draw.sample(items, len(items)), size * _BATCHES_SORTED_TOGETHER):
            by_length = list(chunked(sorted(pool, key=lambda item: len(item[0])), size))
            batches += draw.sample(by_length, len(by_length))
    optimizer = torch.optim.AdamW(model.parameters(), schedule.lr, fused=True)
    rates = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
    device, dtype = torch.device(engine.device.name).type, engine.device.dtype()
    scaler = torch.amp.GradScaler(device, enabled=dtype == torch.float16)
    for batch in with_progress(batches, "fit-metric", "batches"):
        with torch.autocast(device, dtype, enabled=dtype != torch.float32):
            loss = loss_of(batch)
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimizer)
        scaler.update()
        rates.step()
        optimizer.zero_grad()


def _save(engine: Engine, folder: Path, description: str) -> None:
    engine.model.save_pretrained(folder)
    engine.tokenizer.save_pretrained(folder)
    (folder / _MARKER).write_text(f"{description}\n", encoding="utf-8")
