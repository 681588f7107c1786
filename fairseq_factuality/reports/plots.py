"""Bars and curves, in one panel for each entry."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..files import atomic_path

Panels = Mapping[str, Mapping[str, Mapping[Any, float]]]  # by panel, series and place


@contextmanager
def _panels(titles: list[str], path: Path) -> Iterator[Any]:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(1.5 + 3.6 * len(titles), 3.6), layout="constrained")
        (row,) = figure.subplots(1, len(titles), squeeze=False)
        for axes, title in zip(row, titles, strict=True):
            axes.set_title(title)
        yield row
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside right center")
        with atomic_path(path) as draft:
            figure.savefig(draft, format=path.suffix[1:] or "png", dpi=160)


def plot_bars(panels: Panels, path: Path) -> None:
    with _panels(list(panels), path) as row:
        for axes, series in zip(row, panels.values(), strict=True):
            names, width = (
                list({n: None for own in series.values() for n in own}),
                0.8 / len(series),
            )
            for nth, (label, own) in enumerate(series.items()):
                places = [names.index(name) + (nth + 0.5) * width - 0.4 for name in own]
                axes.bar(places, own.values(), width, label=label)
            axes.set_xticks(range(len(names)), names, rotation=20, ha="right")


def plot_curves(panels: Panels, x_label: str, path: Path) -> None:
    with _panels(list(panels), path) as row:
        for axes, series in zip(row, panels.values(), strict=True):
            for label, points in series.items():
                axes.plot(points.keys(), points.values(), marker=".", label=label)
            axes.set_xlabel(x_label)
