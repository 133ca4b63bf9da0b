"""What the figures of several questions share: images, clusters, and each person by the mean."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eegclass.plotting.colours import PAPER, VERMILION, Scale
from eegclass.plotting.marks import Axis, Band, Boxes, Figure, Image, Line, Mark, Plot, Points
from eegclass.questions.arrays import Dimension, Index, Labelled
from eegclass.statistics.clusters import Clusters
from eegclass.statistics.estimates import LEVEL
from eegclass.words import counted, p_text

CURVES = "The mean with its 95% interval, and each participant as a thin line."
POINTS = "The mean with its 95% interval, and each participant as a small dot."


def chance_line(across: Axis, level: float = 0.5) -> Line:
    return Line(across.limits, (level, level), "muted", dash=1)


def image_plot(
    array: Labelled,
    scale: Scale,
    title: str = "",
    clusters: Clusters | None = None,
    marked: Index | None = None,
) -> Plot:
    """An array (rows, columns), with its significant clusters outlined and a cell marked."""
    rows, columns = array.dimensions
    order = rows.front_to_back
    rows = replace(rows, labels=tuple(rows.labels[row] for row in order))
    values, x, y = array.values[order], columns.drawn_edges, rows.drawn_edges
    image = Image(values, (x[0], x[-1]), (y[0], y[-1]), scale)
    marks: list[Mark] = [image]
    if scale.label == "AUC":  # strong colour is kept for what beats luck
        marks = [replace(image, scale=scale.paled())]
        if clusters:
            strong = np.where(clusters.significant[order], values, np.nan)
            marks.append(replace(image, values=strong))
    time_by_time = bool(rows.edges) and rows.edges == columns.edges
    if time_by_time:
        marks.append(Line(x[[0, -1]], y[[0, -1]], "muted", dash=1))
    if clusters:
        marks.append(_outline(clusters.significant[order], x, y))
    if marked:
        point = [columns.centres[marked[1]]], [rows.centres[order.index(marked[0])]]
        marks.append(Points(*point, PAPER["paper"], PAPER["ink"], 8, 2))
    aspect = 1 if time_by_time else None
    return Plot(marks, columns.axis(), rows.axis(downwards=True), title, aspect, scale=scale)


def channel_image(maps: Labelled, channel: int, scale: Scale, clusters: Clusters | None) -> Plot:
    """One channel of (channels, rows, columns), with its part of the clusters of all."""
    own = replace(clusters, member=clusters.member[channel]) if clusters else None
    return image_plot(maps.at(0, channel), scale, str(maps.dimensions[0].labels[channel]), own)


def _outline(inside: NDArray[np.bool_], x: NDArray, y: NDArray) -> Line:
    """Every side that parts a cell inside from one outside."""
    padded = np.pad(inside, 1)
    row, edge = np.nonzero(np.diff(padded[1:-1], axis=1))
    upright = np.array([[x[edge], x[edge]], [y[row], y[row + 1]]])
    edge, column = np.nonzero(np.diff(padded[:, 1:-1], axis=0))
    level = np.array([[x[column], x[column + 1]], [y[edge], y[edge]]])
    sides = np.concatenate([upright, level], 2)  # (x and y, ends, sides)
    lifted = np.pad(sides, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return Line(lifted[0].T.ravel(), lifted[1].T.ravel(), "ink")


def shading(significant: NDArray[np.bool_], across: Dimension, up: Axis) -> Boxes:
    """The stretches of a curve that lie in significant clusters."""
    ends = across.drawn_edges[np.flatnonzero(np.diff(np.pad(significant, 1)))]
    return Boxes(ends[::2], ends[1::2], *up.limits, VERMILION, alpha=0.13)


def clusters_caption(clusters: Clusters, shown_as: str, draw: str = "permutation") -> str:
    test = f"p ≤ {LEVEL} in {counted(clusters.permutations, draw)}"
    count = int((clusters.p <= LEVEL).sum())
    if not count:
        return f"No cluster has {test}."
    return f"{shown_as}: {counted(count, 'cluster')} with {test}. Their edges are not tested."


def cell_text(name: str, array: Labelled, clusters: Clusters | None, cell: Index) -> str:
    """What to say of the cell under the pointer."""
    text = f"{name}\n{array.title} {array.values[cell]:.2f}"
    if clusters and clusters.member[cell] >= 0:
        text += f"\nIts cluster has {p_text(clusters.p[clusters.member[cell]])}"
    return text


def strongest_row(people: Labelled) -> int:
    """Of maps (participants, rows, columns), by their total, so that few cannot stand for all."""
    totals = np.nansum(people.values - (people.chance or 0), 0)
    one_sided = people.chance and not people.two_sided
    return int((totals if one_sided else abs(totals)).max(1).argmax())


def strongest_channels(maps: Iterable[Labelled], question: str, prefix: str = "") -> Figure:
    """Everyone's own curves in the strongest row of each (participants, channels, features)."""
    plots = []
    for people in maps:
        row = strongest_row(people)
        plots.append(curves_plot(people.at(1, row), f"{prefix}{people.dimensions[1].labels[row]}"))
    return Figure(plots, f"{question}-participants", caption=f"The strongest channel. {CURVES}")


def curves_plot(
    people: Labelled, title: str, colour: str = "ink", significant: np.ndarray | None = None
) -> Plot:
    """An array (participants, points), as `CURVES` says."""
    across = people.dimensions[1]
    x, y = across.axis(), value_axis(people)
    marks: list[Mark] = [] if significant is None else [shading(significant, across, y)]
    if people.chance is not None:
        marks.append(chance_line(x, people.chance))
    return Plot([*marks, *curve_marks(people, colour)], x, y, title)


def curve_marks(people: Labelled, colour: str, label: str = "") -> list[Mark]:
    subjects, at = people.dimensions[0].labels, people.dimensions[1].centres
    alpha = float(np.clip(1 / np.sqrt(len(subjects)), 0.08, 0.35))
    marks: list[Mark] = [
        Line(at, own, colour, 0.8, alpha=alpha, key=str(subject))
        for subject, own in zip(subjects, people.values, strict=True)
    ]
    low, high = people.interval()
    known = np.isfinite(low)
    if known.any():
        marks.append(Band(at[known], low[known], high[known], colour, 0.2))
    return [*marks, Line(at, people.mean().values, colour, 2.2, label=label)]


def points_plot(people: Labelled, title: str) -> Plot:
    """An array (participants, names), as `POINTS` says, with a line for each name."""
    subjects, names = people.dimensions
    x, y = value_axis(people), names.axis(downwards=True)
    marks: list[Mark] = []
    if people.chance is not None:
        marks.append(Line((people.chance,) * 2, y.limits, "muted", dash=1))
    person, name = np.nonzero(np.isfinite(people.values))
    heights = name + np.linspace(0.12, 0.36, len(subjects))[person]
    keys = [str(subjects.labels[each]) for each in person]
    marks.append(Points(people.values[person, name], heights, "faint", size=4, keys=keys))
    for place, ends in enumerate(zip(*people.interval(), strict=True)):
        marks.append(Line(ends, (place, place), "ink", 2))
    marks.append(Points(people.mean().values, names.centres, size=8))
    return Plot(marks, x, y, title)


def spelled(people: Labelled, names: list[str]) -> Labelled:
    """An array (participants, names) with the names as a figure shows them."""
    subjects, old = people.dimensions
    return replace(people, dimensions=(subjects, Dimension(old.name, tuple(names), old.title)))


def value_axis(people: Labelled) -> Axis:
    return Axis.around(people.title, people.values, [] if people.chance is None else people.chance)
