"""How well low confidence points to annotated errors (CLIFF, section 4 and appendices A and B)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..augment.syslowcon import runs_in
from ..corpus.record import Record, Span, Summary
from ..errors import InputError
from ..files import atomic_path
from ..generation.articles import Articles
from ..generation.confidence import Hypothesis
from ..generation.forcing import force
from ..models.summarizer import Summarizer
from ..streams import chunked
from ..text.pipeline import Pipeline

_CHUNK, _MAX_TOKENS = 64, 4096
_TAGS = {"PROPN": "proper nouns", "NUM": "numbers", "NOUN": "nouns", "VERB": "verbs"}
_KINDS = ("extrinsic", "intrinsic", "world_knowledge", "unverified", "correct")


class Threshold(NamedTuple):
    """Percentages, for telling the summaries with an error from the others."""

    threshold: float
    precision: float
    recall: float
    f1: float


@dataclass
class Confidences:
    lowest: list[float] = field(default_factory=list)  # of each summary's names and numbers
    has_error: list[bool] = field(default_factory=list)
    # By part of speech, whether the token is the first of its run, and kind of error.
    tokens: dict[tuple[str, bool, str], list[float]] = field(
        default_factory=lambda: defaultdict(list)
    )
    counts: Counter[str] = field(default_factory=Counter)

    def at(self, threshold: float) -> Threshold:
        flagged = [
            error for p, error in zip(self.lowest, self.has_error, strict=True) if p < threshold
        ]
        hits, errors = sum(flagged), sum(self.has_error)
        f1 = 200 * hits / (len(flagged) + errors)
        return Threshold(threshold, 100 * hits / max(len(flagged), 1), 100 * hits / errors, f1)

    def best(self) -> Threshold:
        """In steps of 0.01. Among equals, the lowest."""
        return max((self.at(step / 100) for step in range(1, 101)), key=lambda found: found.f1)

    def add(self, summary: Summary, hypothesis: Hypothesis, document: Any) -> None:
        self.has_error.append(bool(summary.has_error))
        self.lowest.append(min((run.prob for run in runs_in(hypothesis, document)), default=1.0))
        if summary.spans is None:
            self.counts["summaries whose errors have no place, left out of the plot"] += 1
            return
        for tag, group in groupby(document, key=lambda word: word.pos_):
            words = list(group)
            start, end = words[0].idx, words[-1].idx + len(words[-1])
            tokens = [
                token for token in hypothesis.tokens if start < token.end and token.start < end
            ]
            for nth, token in enumerate(tokens if tag in _TAGS else ()):
                self.tokens[tag, nth == 0, _kind(token.start, summary.spans)].append(token.prob)


def _kind(offset: int, spans: Sequence[Span]) -> str:
    return next((span.label for span in spans if span.start <= offset < span.end), "correct")


def measure(records: Iterable[Record], model: Summarizer, pipeline: Pipeline) -> Confidences:
    found = Confidences()
    for chunk in chunked(records, _CHUNK):
        groups = []
        for record in chunk:
            judged = [summary for summary in record.annotated if summary.has_error is not None]
            found.counts["unchecked summaries, left out"] += len(record.annotated) - len(judged)
            groups += [(record, judged)] if judged else []
        articles = Articles([record.source for record, _ in groups], model)
        found.counts["articles cut to fit the model"] += sum(articles.is_cut)
        forced = force(articles, [[s.text for s in judged] for _, judged in groups], _MAX_TOKENS)
        summaries = [summary for _, judged in groups for summary in judged]
        documents = pipeline.documents([summary.text for summary in summaries], syntax=True)
        for parts in zip(summaries, (h for group in forced for h in group), documents, strict=True):
            found.add(*parts)
    if not any(found.has_error):
        raise InputError(
            'no "annotated" summary has an error span, so there is nothing to tune on. Import an '
            "annotation set with `import-data`."
        )
    return found


def plot(confidences: Confidences, path: Path) -> None:
    """The top row is CLIFF's figures 3 and 6, and the bottom row its figure 7."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, 6.5), layout="constrained")
    for row, first in zip(figure.subplots(2, len(_TAGS), sharey=True), (True, False), strict=True):
        row[0].set_ylabel("probability")
        for axes, (tag, name) in zip(row, _TAGS.items(), strict=True):
            groups = {kind: v for kind in _KINDS if (v := confidences.tokens[tag, first, kind])}
            labels = [f"{kind.replace('_', chr(10))}\n{len(v):,}" for kind, v in groups.items()]
            axes.set_title(f"{name}: {'first' if first else 'later'} tokens")
            if groups:
                axes.boxplot(list(groups.values()), tick_labels=labels, showfliers=False)
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise InputError(f"{path} is not a kind of picture. End its name with .png, .svg or .pdf.")
    with atomic_path(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower())
