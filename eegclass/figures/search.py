"""The forward search: AUC against the number of channels, and which channels were chosen."""

import numpy as np

from eegclass.analysis.search import Search
from eegclass.figures.colours import row_colour
from eegclass.figures.marks import Axis, Band, Boxes, Figure, Line, Mark, Plot, Points

MOST_BARS = 12


def search_figure(search: Search, channels: int | None = None) -> Figure:
    """The bars count the folds that had a channel among their first `channels`, or `enough`."""
    channels = min(channels or search.enough, len(search.steps))
    plots = [_curve(search, channels), _chosen(search, channels)]
    return Figure(plots, "search", 2, search.summary)


def _curve(search: Search, marked: int) -> Plot:
    x, aucs = np.arange(1, len(search.steps) + 1), [step.auc for step in search.steps]
    ticks = tuple((size, str(size)) for size in range(1, search.most + 1))
    across = Axis("Channels", (0.6, search.most + 0.4), ticks)
    marks: list[Mark] = [Line(across.limits, (0.5, 0.5), "faint", dash=1)]
    if ends := search.intervals:
        marks.append(Band(x, *ends, "muted"))
    marks += [
        Line(x, aucs, width=2),
        Points([marked], [aucs[marked - 1]], "paper", "ink", 12, 1.5),
        Points(x, aucs),
    ]
    lowest = min(0.4, *(ends[0] if ends else aucs)) - 0.02
    title = "Held out, with 95% interval" if ends else "Held out"
    return Plot(marks, across, Axis("AUC", (lowest, 1.05)), title)


def _chosen(search: Search, channels: int) -> Plot:
    counts = search.counts(channels)
    names, folds = list(counts)[:MOST_BARS], len(search.orders)
    y, shares = np.arange(len(names)), [100 * counts[name] / folds for name in names]
    bars = Boxes(0, shares, y - 0.36, y + 0.36, [row_colour(name) for name in names], keys=names)
    down = Axis("", (max(len(names), 5) - 0.5, -0.5), tuple(enumerate(names)))
    title = "Chosen first" if channels == 1 else f"Among the first {channels}"
    return Plot([bars], Axis("Folds (%)", (0, 100)), down, title)
