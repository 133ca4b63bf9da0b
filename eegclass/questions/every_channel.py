"""A small ROC plot for each channel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison import Comparison, Row
from eegclass.plotting.colours import row_colours
from eegclass.plotting.marks import Axis, Band, Figure, Line, Mark, Plot, Texts
from eegclass.plotting.roc import title_of
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled
from eegclass.questions.group import Group
from eegclass.questions.plots import POINTS, points_plot

WIDE, HIGH = 1.14, 1.38  # a tile with its title, in sides of its plot
ROOM = 2  # the width over the height that the tiles should fill
GRID = np.arange(0.005, 1, 0.01)  # the false positive rates at which a group's curves are averaged
FRAME = np.array([[0, 1, 1, 0, 0, 1, np.nan], [0, 0, 1, 1, 0, 1, np.nan]])  # with its diagonal


class Tile(NamedTuple):
    channel: str
    auc: float
    fpr: NDArray[np.floating]
    tpr: NDArray[np.floating]


def every_channel(focus: Focus) -> Iterator[Answer]:
    channels = focus.table.design.trials.channels
    results = [focus.result(Row(channel.name, (channel.name,))) for channel in channels]
    tiles = [Tile(result.row.name, result.auc, *result.points) for result in results]
    title = title_of(focus.table.design, focus.features, focus.classifier)
    names, rates = Dimension.of_channels(channels), Dimension.of_samples("fpr", GRID, "")
    arrays = {
        "auc": Labelled(np.array([tile.auc for tile in tiles]), (names,), "AUC", chance=0.5),
        "tpr": Labelled(np.array([np.interp(GRID, t.fpr, t.tpr) for t in tiles]), (names, rates)),
    }
    figure = _tiled(tiles, title, [row.name for row in focus.rows])
    yield Answer([figure], of_rows=True, arrays=arrays)


def every_channel_figure(table: Comparison, features: str) -> Figure:
    results = table.column(features).values()
    tiles = [Tile(r.row.name, r.auc, *r.points) for r in results if r.row.single]
    return _tiled(tiles, title_of(table.design, features, table.classifiers[0]), ())


def _tiled(tiles: Sequence[Tile], title: str, selected: Sequence[str]) -> Figure:
    count = max(1, len(tiles))
    columns = max(
        range(1, count + 1), key=lambda n: min(ROOM / n / WIDE, 1 / ceil(count / n) / HIGH)
    )
    rows = ceil(count / columns)
    row, column = np.divmod(np.arange(len(tiles)), columns)
    left, bottom = column * WIDE, row * -HIGH
    frames = (left[:, None] + FRAME[0]).ravel(), (bottom[:, None] + FRAME[1]).ravel()
    marks: list[Mark] = [Line(*frames, "faint", alpha=0.6)]
    colours = row_colours(selected)
    for (name, _, fpr, tpr), x, y in zip(tiles, left, bottom, strict=True):
        colour, width = (colours[name], 2) if name in selected else ("muted", 1)
        if name in selected:
            marks.append(Band(x + fpr, np.full(len(fpr), y), y + tpr, colour, 0.25))
        marks.append(Line(x + fpr, y + tpr, colour, width, key=name))
    size = float(np.clip(12 / columns, 0.55, 1))
    names, aucs = [tile.channel for tile in tiles], [f"{tile.auc:.2f}" for tile in tiles]
    marks.append(Texts(left, bottom + 1.16, names, size=size, align="left"))
    marks.append(Texts(left + 0.95, bottom + 0.17, aucs, size=size, align="right"))
    across, up = Axis("", (-0.07, columns * WIDE)), Axis("", (-(rows - 1) * HIGH - 0.05, 1.33))
    aspect = (columns * WIDE + 0.07) / (rows * HIGH)
    return Figure([Plot(marks, across, up, title, aspect, axes=False)], "every-channel")


def of_group(group: Group) -> Answer:
    auc, fpr = group.arrays["auc"].mean(), np.r_[0, GRID, 1]
    curves = zip(
        auc.dimensions[0].labels, auc.values, group.arrays["tpr"].mean().values, strict=True
    )
    tiles = [Tile(str(name), area, fpr, np.r_[0, tpr, 1]) for name, area, tpr in curves]
    means = replace(
        _tiled(tiles, group.title, group.selected), caption=group.caption("Mean curves.")
    )
    each = Figure(
        [points_plot(group.arrays["auc"], "")], "every-channel-participants", caption=POINTS
    )
    return Answer([means, each], [group.each_table("auc")], of_rows=True)
