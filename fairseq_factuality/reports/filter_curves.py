"""What a metric's filter selects, as it keeps fewer records (MSCL's figure 2)."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..augment.selection import best_places, stored_score
from ..corpus.reader import read_records
from ..corpus.record import Record
from ..metrics.rouge import rouge
from ..streams import chunked, with_progress
from ..text.entities import EntityFinder
from ..text.sentences import split_sentences

FEATURES = (
    "summary words",
    "summary entities",
    "article words",
    "article entities",
    "best sentence's ROUGE-L",
)
_CHUNK = 256


def filter_curves(
    scored: Mapping[str, Path], sizes: Sequence[int], finder: EntityFinder
) -> dict[str, dict[str, dict[int, float]]]:
    """Means by feature, stored score and number kept. Each record is parsed once."""
    known: dict[str, list[float]] = {}
    curves: dict[str, dict[str, dict[int, float]]] = {feature: {} for feature in FEATURES}
    for name, path in scored.items():
        keys, scores = zip(
            *((r.key, stored_score(r, name)) for r in read_records(path)), strict=True
        )
        wanted = {keys[place] for place in best_places(scores, max(sizes), None)} - known.keys()
        records = (record for record in read_records(path) if record.key in wanted)
        for chunk in chunked(with_progress(records, name), _CHUNK):
            known.update(zip((r.key for r in chunk), _features(chunk, finder), strict=True))
        for size in sizes:
            kept = best_places(scores, size, None)
            means = np.mean([known[keys[place]] for place in kept], axis=0).tolist()
            for feature, mean in zip(FEATURES, means, strict=True):
                curves[feature].setdefault(name, {})[len(kept)] = mean
    return curves


def _features(records: Sequence[Record], finder: EntityFinder) -> Iterator[list[float]]:
    pairs = [(record.reference().text, record.source) for record in records]
    found = finder.find(text for pair in pairs for text in pair)
    for summary, article in pairs:
        sizes = [n for text in (summary, article) for n in (len(text.split()), len(next(found)))]
        best = max(
            (rouge(sentence, summary)[2] for sentence in split_sentences(article)), default=0
        )
        yield [*sizes, best]
