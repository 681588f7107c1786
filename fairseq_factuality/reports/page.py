"""One offline HTML page: the table, a plot, and each article beside its summaries."""

import base64
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from ..corpus.record import Record
from ..generation.confidence import Token
from ..metrics.guards import GUARDS
from ..text.entities import EntityFinder
from ..text.matching import Evidence, unsupported_entities
from .comparison import Comparison
from .tables import cell


class Shown(NamedTuple):
    summaries: Sequence[str]
    tokens: Sequence[Sequence[Token]] | None = None  # with the model's probabilities


def render(
    comparison: Comparison,
    records: Sequence[Record],
    systems: Mapping[str, Shown],
    finder: EntityFinder,
    *,
    by: str,
    most: int,
    doubt: float,
) -> str:
    """The `most` articles on which some system is worst `by` that score."""
    import jinja2

    scores = {name: own.per_example for name, own in comparison.scores.items()}
    ranked = [name for name in scores[comparison.baseline] if name not in GUARDS] or [by]

    def worst(index: int) -> float:
        values = (own[by][index] for own in scores.values())
        return min((value for value in values if not math.isnan(value)), default=math.inf)

    chosen = sorted(range(len(records)), key=worst)[:most]
    entities = {n: [*finder.find([own.summaries[i] for i in chosen])] for n, own in systems.items()}

    def article(place: int, index: int) -> dict[str, Any]:
        evidence, summaries = Evidence(records[index].source), []
        for name, (texts, tokens) in systems.items():
            lacking = [e[:2] for e in unsupported_entities(entities[name][place], evidence)]
            doubted = [token for token in tokens[index] if token.prob < doubt] if tokens else []
            values = {score: cell(scores[name][score][index], 1) for score in ranked}
            summaries.append((name, [*marked_pieces(texts[index], lacking, doubted)], values))
        return {"index": index, "record": records[index], "summaries": summaries}

    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        zip=zip,
        comparison=comparison,
        plot=_plot(comparison, by),
        articles=[article(*pair) for pair in enumerate(chosen)],
        total=len(records),
        ranked=ranked,
        by=by,
        doubt=doubt if any(own.tokens for own in systems.values()) else None,
    )


def marked_pieces(
    text: str, unsupported: Sequence[tuple[int, int]], doubted: Sequence[Token]
) -> Iterator[tuple[str, bool, float | None]]:
    """The text in pieces, each with whether it is unsupported, and its probability if doubted."""
    edges = {0, len(text), *(edge for span in (*unsupported, *doubted) for edge in span[:2])}
    for start, end in pairwise(sorted(map(int, edges))):
        probs = [token.prob for token in doubted if token.start <= start < token.end]
        yield text[start:end], any(a <= start < b for a, b in unsupported), min(probs, default=None)


def _plot(comparison: Comparison, by: str) -> str | None:
    """As a data URL, which holds no markup that a system's name could reach."""
    from matplotlib.figure import Figure

    if "rougeL" not in comparison.signatures or by.startswith("rouge"):
        return None
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "ROUGE-L", "ylabel": by})
    for name, row in comparison.results.items():
        x, y = row["rougeL"], row[by]
        yerr, xerr = ([[abs(r.mean - r.low)], [abs(r.high - r.mean)]] for r in (y, x))
        axes.errorbar(x.mean, y.mean, yerr, xerr, fmt="o", capsize=3)
        axes.annotate(name, (x.mean, y.mean), (6, 6), textcoords="offset points", parse_math=False)
    axes.margins(0.2)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=160)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
