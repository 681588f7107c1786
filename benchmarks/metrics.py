"""Times ROUGE beside `rouge-score`, and SummaC-ZS beside the `summac` package.

Both peers must be importable. Each side gets the same texts, model, sentence splits and precision.
"""

import argparse
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from fairseq_factuality.corpus.outputs import read_outputs, read_references
from fairseq_factuality.corpus.reader import read_records
from fairseq_factuality.metrics import build_metric
from fairseq_factuality.metrics.base import MetricOptions
from fairseq_factuality.metrics.engines.pairs import PairClassifier
from fairseq_factuality.models.devices import Device
from fairseq_factuality.text.sentences import split_sentences


def side_by_side(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
    seconds, values = [], []
    for run in (theirs, ours):
        started = time.perf_counter()
        values.append(run())
        seconds.append(time.perf_counter() - started)
    gap = max(abs(a - b) for a, b in zip(*values, strict=True))
    peer, own = seconds
    print(f"| {name} | {peer:.1f} | {own:.1f} | {peer / own:.1f}x | {gap:.2g} |", flush=True)


def time_rouge(hypotheses: Path, references: Path) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    records = read_references(references)
    summaries = read_outputs(hypotheses, records)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
    pairs = [(r.reference().text, summary) for r, summary in zip(records, summaries, strict=True)]
    side_by_side(
        f"ROUGE, {len(pairs):,} pairs",
        lambda: build_metric("rouge").score(summaries, records)["rouge1"],
        lambda: [100 * scorer.score(*pair)["rouge1"].fmeasure for pair in pairs],
    )


def time_summac(data: Path, model: str, count: int) -> None:
    import nltk
    from summac import model_summac

    records = list(islice(read_records(data), count))
    summaries = [record.reference().text for record in records]
    on_gpu = Device().name != "cpu"
    options = MetricOptions(
        device=Device(precision="fp16" if on_gpu else "fp32"), models={"": model}
    )
    engine = options.engine(PairClassifier, model)
    entails, contradicts = engine.classes()
    _ = engine.model  # loading is not timed, on either side
    model_summac.model_map["given"] = {
        "model_card": model,
        "entailment_idx": entails,
        "contradiction_idx": contradicts,
    }
    nltk.tokenize.sent_tokenize = split_sentences
    peer = model_summac.SummaCZS("given", "sentence", imager_load_cache=False, device=Device().name)
    peer.imager.load_nli()
    # Transformers 5 has no batch_encode_plus.
    peer.imager.tokenizer.batch_encode_plus = lambda pairs, truncation_strategy, **settings: (
        peer.imager.tokenizer(pairs, **settings)
    )
    side_by_side(
        f"SummaC-ZS, {len(records)} articles of {data.parent.name}",
        lambda: build_metric("summac_zs", options).score(summaries, records)["summac_zs"],
        lambda: [100 * s for s in peer.score([r.source for r in records], summaries)["scores"]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rouge", type=Path, nargs=2, metavar=("HYPOTHESES", "REFERENCES"))
    parser.add_argument("--data", type=Path, nargs="*", default=[], help="records, for SummaC")
    parser.add_argument("--model", default="cross-encoder/nli-MiniLM2-L6-H768")
    parser.add_argument("--articles", type=int, default=15)
    args = parser.parse_args()
    print("| Step | Peer, s | Ours, s | Speed-up | Largest gap, of 100 |\n|---|---|---|---|---|")
    if args.rouge:
        time_rouge(*args.rouge)
    for data in args.data:
        time_summac(data, args.model, args.articles)


if __name__ == "__main__":
    main()
