"""What a file of records holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from ..augment.base import KEPT, YIELDS
from ..corpus.record import Record
from ..streams import chunked
from ..text.entities import EntityFinder

_CHUNK = 512
_LOW_COVERAGE = 50


def describe(records: Iterable[Record], finder: EntityFinder) -> dict[str, Any]:
    """Shares are percentages, and lengths are in words."""
    lengths: dict[str, Counter[int]] = defaultdict(Counter)
    yields: dict[str, Counter[str]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    for chunk in chunked(records, _CHUNK):
        references = [record.target.text for record in chunk if record.target]
        counts.update(references=len(references), named=sum(map(bool, finder.find(references))))
        for record in chunk:
            lengths["articles"][len(record.source.split())] += 1
            for role, summary in record.summaries():
                lengths[f"{role}/{summary.origin}" if summary.origin else role][
                    len(summary.text.split())
                ] += 1
            counts["contrast"] += bool(record.target and record.negatives)
            counts["paraphrased"] += bool(record.target and record.negatives and record.positives)
            for strategy, tally in record.extra.get(YIELDS, {}).items():
                yields[strategy].update(tally)
    articles = lengths["articles"].total()
    return {
        "texts": {name: _spread(counted) for name, counted in lengths.items()},
        "yields": {name: _with_yield(tally) for name, tally in yields.items()},
        "shares": {
            "references with an entity": _percent(counts["named"], counts["references"]),
            "articles with a contrastive signal": _percent(counts["contrast"], articles),
            "the same with --no-second-view": _percent(counts["paraphrased"], articles),
        },
    }


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def _spread(lengths: Counter[int]) -> dict[str, float]:
    mean = sum(length * count for length, count in lengths.items()) / lengths.total()
    return {
        "count": lengths.total(),
        "min": min(lengths),
        "mean": round(mean, 1),
        "max": max(lengths),
    }


def _with_yield(tally: Counter[str]) -> dict[str, float | None]:
    tried = tally[KEPT] + sum(n for name, n in tally.items() if name.startswith("dropped"))
    return dict(sorted(tally.items())) | (
        {"yield, %": _percent(tally[KEPT], tried)} if tried else {}
    )


def as_text(description: dict[str, Any]) -> str:
    lines = [f"{'texts':<34}{'count':>10}  words: min, mean, max"]
    for name, row in description["texts"].items():
        lines.append(f"{name:<34}{row['count']:>10,}  {row['min']}, {row['mean']}, {row['max']}")
    for heading, values in (*description["yields"].items(), ("shares, %", description["shares"])):
        lines += ["", heading, *(f"  {v:>9,}  {k}" for k, v in values.items() if v is not None)]
    coverage = description["shares"]["references with an entity"]
    if coverage is not None and coverage < _LOW_COVERAGE:
        lines += ["", "Few references have an entity. Try another --spacy-model, or add --terms."]
    return "\n".join(lines)
