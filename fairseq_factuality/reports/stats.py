"""What a file of records holds."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..augment.base import KEPT, YIELDS
from ..corpus.record import SPAN_LABELS, Record
from ..text.entities import EntityFinder

_REFERENCES_PARSED = 3000  # finding entities takes far longer than all the counting
_LOW_COVERAGE = 50


def describe(records: Iterable[Record], finder: EntityFinder) -> dict[str, Any]:
    """Shares are percentages, and lengths are in words."""
    lengths: dict[str, Counter[int]] = defaultdict(Counter)
    yields: dict[str, Counter[str]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    errors: dict[str, Counter[str]] = defaultdict(Counter)

    def references() -> Iterator[tuple[float, str]]:
        """Counts every record as it passes, and gives each reference a lot."""
        draw = random.Random(0)
        for record in records:
            lengths["articles"][len(record.source.split())] += 1
            for role, summary in record.summaries():
                kind = f"{role}/{summary.origin}" if summary.origin else role
                lengths[kind][len(summary.text.split())] += 1
            counts["contrast"] += bool(record.target and record.negatives)
            counts["paraphrased"] += bool(record.target and record.negatives and record.positives)
            for strategy, tally in record.extra.get(YIELDS, {}).items():
                yields[strategy].update(tally)
            for summary in (s for s in record.annotated if s.spans is not None):
                group = "/".join(str(summary.extra.get(k, "all")) for k in ("corpus", "system"))
                errors[group].update({"checked", *(span.label for span in summary.spans or ())})
            if record.target:
                yield draw.random(), record.target.text

    sample = [text for _, text in heapq.nsmallest(_REFERENCES_PARSED, references())]
    named, articles = sum(map(bool, finder.find(sample))), lengths["articles"].total()
    return {
        "texts": {name: _spread(counted) for name, counted in lengths.items()},
        "yields": {name: _with_yield(tally) for name, tally in yields.items()},
        "errors": {
            group: {label: _percent(tally[label], tally["checked"]) for label in SPAN_LABELS}
            for group, tally in errors.items()
        },
        "shares": {
            "references with an entity": _percent(named, len(sample)),
            "articles with a contrastive signal": _percent(counts["contrast"], articles),
            "the same with --no-second-view": _percent(counts["paraphrased"], articles),
        },
        "references_parsed": len(sample),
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
    errors = {f"annotated {k} with a span, %": v for k, v in description["errors"].items()}
    shares = {
        f"shares, % ({description['references_parsed']:,} references parsed)": description["shares"]
    }
    for heading, values in (description["yields"] | errors | shares).items():
        lines += ["", heading, *(f"  {v:>9,}  {k}" for k, v in values.items() if v is not None)]
    coverage = description["shares"]["references with an entity"]
    if coverage is not None and coverage < _LOW_COVERAGE:
        lines += ["", "Few references have an entity. Try another --spacy-model, or add --terms."]
    return "\n".join(lines)
