"""AUC over time and frequency. A point of these figures is what `AucMap.cell_at` takes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.time_maps import AucMap
from eegclass.figures.colours import PAPER, Scale, row_colour
from eegclass.figures.marks import Axis, Band, Boxes, Figure, Image, Line, Mark, Plot, Points
from eegclass.figures.relevance import channel_map
from eegclass.inference import LEVEL
from eegclass.words import counted, p_text


def map_figure(found: AucMap, selected: tuple[int, int] | None = None) -> Figure:
    """`selected` is the row and the column of a cell to mark."""
    plot = _course(found, selected) if found.kind == "course" else _image(found, selected)
    contrast = " vs ".join(found.design.trials.classes)
    title = f"{found.row.name}: {contrast}" if found.row else contrast
    caption = " ".join([*found.notes, _on_clusters(found)]).strip()
    return Figure([replace(plot, title=title)], found.stem, caption=caption)


def cell_text(found: AucMap, x: float, y: float) -> str:
    """What to say of the cell under the pointer."""
    cell = found.cell_at(x, y)
    cluster = "" if (p := found.p(*cell)) is None else f"\nIts cluster has {p_text(p)}"
    return f"{found.name(*cell)}\nAUC {found.auc[cell]:.2f}{cluster}"


def _on_clusters(found: AucMap) -> str:
    if found.design.folds.confounded:
        return "Class and time are confounded, so there is no cluster test."
    if found.clusters is None:
        return ""
    test = f"p ≤ {LEVEL} in {counted(found.clusters.permutations, 'permutation')}"
    if not (count := int((found.clusters.p <= LEVEL).sum())):
        return f"No cluster has {test}."
    how = "Shaded" if found.kind == "course" else "Outlined"
    return f"{how}: {counted(count, 'cluster')} with {test}. The test does not date their edges."


def _image(found: AucMap, selected: tuple[int, int] | None) -> Plot:
    x, scale = np.array(found.x), Scale.of_auc(found.auc)
    span = found.x[0], found.x[-1]
    if found.kind == "generalisation":
        y = x
        marks: list[Mark] = [Image(found.auc, span, span, scale), Line(span, span, "muted", dash=1)]
        axes = Axis("Tested at (s)", span), Axis("Trained at (s)", span)
        plot = Plot(marks, *axes, aspect=1, scale=scale)
    else:
        y = np.arange(len(found.rows) + 1) - 0.5
        axis = Axis("Time (s)", span)
        if found.kind == "channel-band":
            axis = Axis.named("Band (Hz)", [name.removesuffix(" Hz") for name in found.columns])
        plot = channel_map(found.auc, found.rows, axis, scale)
    marks = list(plot.marks)
    if found.clusters:
        marks.append(_outline(found.clusters.significant, x, y))
    if selected:
        row, column = selected
        marks.append(
            Points(
                [x[column : column + 2].mean()],
                [y[row : row + 2].mean()],
                PAPER["paper"],
                PAPER["ink"],
                8,
                2,
            )
        )
    return replace(plot, marks=marks)


def _outline(inside: NDArray[np.bool_], x: NDArray, y: NDArray) -> Line:
    """Every side that parts a cell inside from one outside."""
    padded = np.pad(inside, 1)
    row, edge = np.nonzero(np.diff(padded[1:-1], axis=1))
    upright = np.array([[x[edge], x[edge]], [y[row], y[row + 1]]])
    edge, column = np.nonzero(np.diff(padded[:, 1:-1], axis=0))
    level = np.array([[x[column], x[column + 1]], [y[edge], y[edge]]])
    sides = np.concatenate([upright, level], 2)  # (x and y, ends, sides)
    lifted = np.pad(sides, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return Line(lifted[0].T.ravel(), lifted[1].T.ravel(), PAPER["ink"])


def _course(found: AucMap, selected: tuple[int, int] | None) -> Plot:
    edges, auc, sd = np.array(found.x), found.auc[0], found.sd[0]
    times, colour = (edges[1:] + edges[:-1]) / 2, row_colour(found.rows[0])
    y = Axis("AUC", (max(0, min(0.3, float((auc - sd).min()))), 1.01))
    marks: list[Mark] = []
    if found.clusters:
        turns = edges[np.flatnonzero(np.diff(np.pad(found.clusters.significant[0], 1)))]
        marks.append(Boxes(turns[::2], turns[1::2], *y.limits, row_colour("all"), alpha=0.13))
    marks += [
        Line(edges[[0, -1]], (0.5, 0.5), "muted", dash=1),
        Band.about(times, auc, sd, colour),
        Line(times, auc, colour, 2),
    ]
    if selected:
        marks.append(Points(times[[selected[1]]], auc[[selected[1]]], "paper", colour, 8, 2))
    return Plot(marks, Axis("Time (s)", (edges[0], edges[-1])), y)
