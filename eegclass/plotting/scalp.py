"""Values on the scalp, seen from above with the nose up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison import ResultTable, Scored
from eegclass.plotting.colours import PAPER, Scale, auc_fills, row_colours
from eegclass.plotting.marks import Axis, Boxes, Figure, Image, Line, Mark, Plot, Points, Texts
from eegclass.recordings import Channel
from eegclass.statistics.estimates import LEVEL

FEWEST_TO_INTERPOLATE = 12  # between fewer electrodes a smooth map would be invention
FURTHEST = 0.55  # of the head's radius: the map ends this far from an electrode
ROOM_FOR_A_NAME, ROOM_FOR_A_LINE = 0.5, 0.25  # of the head's radius
PIXELS = 96

Position = tuple[float, float, float]


class _Values(NamedTuple):
    by_channel: Mapping[str, float]
    scale: Scale
    selected: Collection[str]
    marked: Collection[str]  # these beat luck


def cell_fills(table: ResultTable, results: Sequence[Scored]) -> list[str]:
    return auc_fills([result.auc for result in results], list(map(table.significant, results)))


def auc_maps(
    table: ResultTable, selected: Collection[str] = (), features: Sequence[str] = ()
) -> Figure:
    """A map for each of these columns of the table, or of all, on one colour scale."""
    columns = {
        name: [result for result in table.column(name).values() if result.row.single]
        for name in features or table.features
    }
    values = {name: {r.row.name: r.auc for r in results} for name, results in columns.items()}
    marked = {
        name: {r.row.name for r in results if table.significant(r)}
        for name, results in columns.items()
    }
    every = [result for results in columns.values() for result in results]
    scale = Scale.of_auc([result.auc for result in every], list(map(table.significant, every)))
    figure = scalp_figure(table.channels, values, scale, selected, marked)
    return replace(figure, caption=luck_caption(table))


def luck_caption(table: ResultTable) -> str:
    if not table.tested or table.no_claim:
        return table.luck_text
    return f"○ corrected p ≤ {LEVEL}{table.threshold_text}. {table.luck_text}".strip()


def scalp_figure(
    channels: Sequence[Channel],
    values: Mapping[str, Mapping[str, float]],
    scale: Scale,
    selected: Collection[str] = (),
    marked: Mapping[str, Collection[str]] | None = None,
) -> Figure:
    """Title → channel → value, as maps. Channels without a position get a row of bar charts."""
    placed = [channel for channel in channels if channel.position is not None]
    others = [channel for channel in channels if channel.position is None]
    maps, bars = [], []
    for title, own in values.items():
        shown = _Values(own, scale, selected, (marked or {}).get(title, ()))
        if placed:
            maps.append(replace(_map(placed, shown), title=title))
        if others:
            bars.append(replace(_bars(others, shown), title="" if placed else title))
    return Figure(maps + bars, "scalp-maps", columns=len(values), scale=scale)


@lru_cache(8)
def _flattened(positions: tuple[Position, ...]) -> tuple[NDArray, float, NDArray | None]:
    """Points (channels, 2), the map's radius, and weights (pixels², channels) that interpolate.

    A point's distance from the centre is its angle from the vertex; the head's outline is 90°.
    """
    right, front, up = np.transpose(positions)
    points = (
        np.arctan2(np.hypot(right, front), up) / (np.pi / 2) * np.exp(1j * np.arctan2(front, right))
    )
    radius = max(1.0, float(abs(points).max()) * 1.06)
    weights = None
    if len(points) >= FEWEST_TO_INTERPOLATE:
        line = ((np.arange(PIXELS) + 0.5) / PIXELS * 2 - 1) * radius
        distance = abs((line + 1j * line[:, None]).reshape(-1, 1) - points)
        # Radial basis functions of plain distance pass through each value and barely overshoot.
        system = np.pad(abs(points - points[:, None]), (0, 1), constant_values=1)
        system[-1, -1] = 0
        system -= 1e-6 * np.eye(len(system))
        basis = np.pad(distance, ((0, 0), (0, 1)), constant_values=1)
        weights = (basis @ np.linalg.inv(system)[:, :-1]).astype(np.float32)
        weights[distance.min(1) > FURTHEST] = np.nan
    return np.c_[points.real, points.imag], radius, weights


def _head() -> Line:
    turn = np.exp(1j * np.linspace(0, 2 * np.pi, 73))
    ear = 1.0 + 0.075 * turn[:37].imag + 0.16j * turn[:37].real - 0.012
    nose = np.array([-0.14 + 0.99j, 1.13j, 0.14 + 0.99j])
    gap = complex(np.nan, np.nan)
    outline = np.r_[turn, gap, nose, gap, ear, gap, -ear]
    return Line(outline.real, outline.imag, "muted")


def _map(channels: Sequence[Channel], values: _Values) -> Plot:
    """A smooth map under small electrodes or, if they are few, large electrodes in colour."""
    names, scale = [channel.name for channel in channels], values.scale
    points, radius, weights = _flattened(tuple(channel.position for channel in channels))
    heights = np.array([values.by_channel.get(name, np.nan) for name in names], np.float32)
    x, y = points.T
    chosen = [i for i, name in enumerate(names) if name in values.selected]
    ringed = [i for i, name in enumerate(names) if name in values.marked]
    palette = row_colours(values.selected)
    colours = [palette[names[i]] for i in chosen]
    marks: list[Mark]
    if weights is None:
        size = 17.0 if len(names) <= 6 else 12.0
        fills = scale.fills(np.nan_to_num(heights, nan=(scale.low + scale.high) / 2))
        marks = [_head(), Points(x, y, fills, "muted", size, keys=names)]
        marks += _names(x, y, [f"{name}*" if name in values.marked else name for name in names])
        for place, colour in zip(chosen, colours, strict=True):
            marks.append(Points(x[[place]], y[[place]], None, colour, size + 4, 2))
        marks.append(Points(x[ringed], y[ringed], None, "ink", size, 1.5))
    else:
        size = 3.0 if len(names) <= 80 else 1.8
        # einsum wakes no BLAS threads.
        image = np.einsum("pc,c->p", weights, heights).reshape(PIXELS, PIXELS)
        marks = [
            Image(image, (-radius, radius), (-radius, radius), scale, disc=True),
            _head(),
            Points(x, y, PAPER["muted"], size=size, keys=names),
            Points(x[chosen], y[chosen], colours, PAPER["ink"], size * 2 + 4),
            Points(x[ringed], y[ringed], PAPER["paper"], PAPER["ink"], size * 1.7),
        ]
    reach = max(radius + 0.08, 1.15)
    return Plot(marks, Axis("", (-reach, reach)), Axis("", (-reach, reach)), aspect=1, axes=False)


def _names(x: NDArray, y: NDArray, names: Sequence[str]) -> list[Texts]:
    """Above or below their electrodes, or else beside them, or none if they would overprint.

    Empty lines set a name off from its electrode by the same room at any size.
    """
    itself = np.eye(len(names))
    across, up = abs(x - x[:, None]), abs(y - y[:, None])
    if (np.hypot(across, up) + itself).min() > ROOM_FOR_A_NAME:
        texts = [f"\n\n{n}" if at > 0 else f"{n}\n\n" for n, at in zip(names, y, strict=True)]
        return [Texts(np.clip(x, -0.72, 0.72), y - 0.06 * np.sign(y), texts, size=0.8)]
    if (up + itself).min() > ROOM_FOR_A_LINE and x.max() < ROOM_FOR_A_NAME:  # as on the midline
        return [Texts(x + ROOM_FOR_A_LINE, y, names, size=0.8, align="left")]
    return []


def _bars(channels: Sequence[Channel], values: _Values) -> Plot:
    names, scale = [channel.name for channel in channels], values.scale
    middle = (scale.low + scale.high) / 2
    heights = np.array([values.by_channel.get(name, middle) for name in names])
    at = np.arange(len(names))
    chosen, ringed = (
        np.array([n in group for n in names]) for group in (values.selected, values.marked)
    )
    marks: list[Mark] = [
        Boxes(middle, heights, at - 0.38, at + 0.38, scale.fills(heights), "faint", keys=names),
        Boxes(middle, heights[chosen], at[chosen] - 0.38, at[chosen] + 0.38, None, "ink"),
        Line((middle, middle), (-0.5, len(names) - 0.5), "muted"),
        Points(heights[ringed], at[ringed], PAPER["paper"], PAPER["ink"], 5),
    ]
    x = Axis("", (scale.low, scale.high), scale.ticks)
    return Plot(marks, x, Axis.named("", names, downwards=True, kept=values.selected))
