"""Paints a laid-out page with matplotlib."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure as Drawing
from matplotlib.patches import Circle
from matplotlib.text import Text

from eegclass import work
from eegclass.plotting import marks
from eegclass.plotting.colours import PAPER
from eegclass.plotting.printing import layout
from eegclass.plotting.printing.fonts import font_for, height_of, printable, width_of
from eegclass.plotting.printing.layout import PAD, SMALL, TICK, Bar, Frame, Lettering, Page

POINTS_PER_PIXEL = 0.6  # with a font of 8 points
LETTER = 1.35  # the size of a panel's letter, in font sizes
LEAST_SHRINK = 0.5  # of texts that would run into each other


def paint(drawing: Drawing, page: Page, font: float) -> None:
    def add_axes(x: float, y: float, width: float, height: float) -> Axes:
        work.checkpoint()
        bottom = 1 - (y + height) / page.height
        return drawing.add_axes((x / page.width, bottom, width / page.width, height / page.height))

    for frame in page.frames:
        _plot(add_axes(frame.x, frame.y, frame.width, frame.height), frame, page.width)
    for bar in page.bars:
        _colour_bar(drawing, add_axes(bar.x, bar.y, layout.BAR * font, bar.height), bar, font)
    for letter, (x, y, _, _) in zip(ascii_uppercase, page.panels, strict=False):
        artist = drawing.text(x / page.width, 1 - y / page.height, "", va="top")
        _write(artist, letter, LETTER * font, bold=True)


def _write(artist: Text, text: str, size: float, bold: bool = False) -> None:
    artist.set_text(text := printable(text))
    artist.set_fontproperties(font_for(text, size, bold))


def _colour(colour: str | Sequence[str] | None) -> Any:
    if isinstance(colour, str | None):
        return PAPER.get(colour, colour) if colour else "none"
    return [_colour(each) for each in colour]


def _plot(axes: Axes, frame: Frame, page_width: float) -> None:
    plot, font = frame.plot, frame.font
    axes.set_autoscale_on(False)
    drawn = {}
    for order, mark in enumerate(plot.marks):
        work.checkpoint()
        drawn[mark] = _mark(axes, frame, mark, 1 + order / len(plot.marks))
    if plot.axes:
        _axis(axes.xaxis, frame.x_ticks, frame.x_label, font)
        _axis(axes.yaxis, frame.y_ticks, frame.y_label, font)
    else:
        axes.set_axis_off()
    axes.set(xlim=plot.x.limits, ylim=plot.y.limits, aspect="auto")
    half = width_of(frame.title, font) / 2
    middle = min(frame.width / 2, max(frame.width + frame.right, frame.cell - frame.left) - half)
    middle = min(middle, page_width - layout.MARGIN - frame.x - half)
    _write(axes.set_title("", x=middle / frame.width, y=1, pad=2 * PAD), frame.title, font)
    if plot.legend:
        _legend(axes, frame, [drawn[line] for line in plot.legend])


def _axis(axis: Axis, lettering: Lettering, label: str, font: float) -> None:
    """The outer of two tiers of names hangs on long, faint ticks."""
    ticks, tiers = lettering.ticks, 2 if lettering.stagger else 1
    axis.remove_overlapping_locs = False
    for tier in range(tiers):
        texts = [printable(text) for _, text in ticks[tier::tiers]]
        axis.set_ticks(
            [at for at, _ in ticks[tier::tiers]],
            texts,
            minor=bool(tier),
            fontproperties=font_for("".join(texts), lettering.size),
            rotation=90 if lettering.upright else 0,
        )
    if lettering.stagger:
        length = TICK + lettering.stagger
        axis.set_tick_params("minor", length=length, width=0.2, color=PAPER["faint"], pad=PAD)
    _write(axis.label, label, font)


def _legend(axes: Axes, frame: Frame, lines: list[Any]) -> None:
    labels = list(map(printable, frame.labels))
    place: dict[str, Any]
    if frame.legend_at:
        corner = frame.legend_at[0] / frame.width, 1 - frame.legend_at[1] / frame.height
        place = {"loc": "upper left", "bbox_to_anchor": corner, "borderaxespad": 0, "borderpad": 0}
    else:  # ROC curves keep away from the lower right
        loc = "lower right" if frame.plot.aspect == 1 else "best"
        place = {"loc": loc, "borderaxespad": 0.3, "borderpad": 0.3}
    legend = axes.legend(
        lines,
        labels,
        **place,
        ncols=frame.legend_columns,
        prop=font_for("".join(labels), SMALL * frame.font),
        title=frame.heading,
        alignment="left",
        frameon=False,  # it would hide the curves beneath
        labelspacing=0.35,
        handlelength=layout.HANDLE,
        handletextpad=layout.HANDLE_GAP,
        columnspacing=layout.LEGEND_GAP,
    )
    _write(legend.get_title(), frame.heading, SMALL * frame.font)


def _mark(axes: Axes, frame: Frame, mark: marks.Mark, order: float) -> Any:
    x, y = np.ravel(getattr(mark, "x", ())), np.ravel(getattr(mark, "y", ()))
    pixel = POINTS_PER_PIXEL * (frame.font / 8) ** 0.5
    match mark:
        case marks.Line():
            style = (0, marks.DASHES[mark.dash]) if mark.dash else "-"
            pen = {"c": _colour(mark.colour), "lw": mark.width * pixel, "ls": style}
            return axes.plot(x, y, alpha=mark.alpha, zorder=order, **pen)[0]
        case marks.Band():
            colour = _colour(mark.colour)
            axes.fill_between(x, mark.low, mark.high, fc=colour, alpha=mark.alpha, zorder=order)
        case marks.Points() if len(x):
            # Electrodes keep their share of a small map, so that they do not hide it.
            pixel *= 1 if frame.plot.axes else min(1.2, frame.width / 110)
            fill, edge = _colour(mark.fill), _colour(mark.edge)
            area, width = (mark.size * pixel) ** 2, mark.edge_width * pixel
            axes.scatter(x, y, area, facecolors=fill, edgecolors=edge, lw=width, zorder=order)
        case marks.Boxes():
            corners = mark.sides()[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]
            fill, edge = _colour(mark.fill), _colour(mark.edge)
            boxes = PolyCollection(list(corners), fc=fill, ec=edge, lw=0.5, alpha=mark.alpha)
            axes.add_collection(boxes, autolim=False).set_zorder(order)
        case marks.Image():
            image = axes.imshow(
                mark.scale.rgba(mark.values),
                extent=(*mark.x, *mark.y),
                origin="lower",
                interpolation="bilinear" if mark.disc else "nearest",
                zorder=order,
            )
            if mark.disc:
                image.set_clip_path(Circle((0, 0), mark.x[1], transform=axes.transData))
        case marks.Texts() if len(x):
            size = mark.size * frame.font * _shrink(frame, mark, x, y)
            colours = np.broadcast_to(_colour(mark.colour), len(x))
            for left, top, text, colour in zip(x, y, mark.texts, colours, strict=True):
                artist = axes.text(left, top, "", c=colour, ha=mark.align, va="center_baseline")
                if "\n" in text:
                    artist.set_verticalalignment("center")
                artist.set(zorder=order, clip_on=frame.plot.axes)
                _write(artist, text, size)
        case marks.Span():
            axes.axvspan(mark.start, mark.stop, fc=PAPER["faint"], alpha=0.2, zorder=order)
    return None


def _shrink(frame: Frame, mark: marks.Texts, x: np.ndarray, y: np.ndarray) -> float:
    """By how much the texts must shrink to keep clear of each other."""
    size = mark.size * frame.font
    wide = np.array([width_of(text, size) + 0.4 * size for text in mark.texts])
    high = np.array([height_of(text or " ", size) * 0.85 for text in mark.texts])
    across = (x[:, None] - x) * frame.width / np.ptp(frame.plot.x.limits)
    down = abs(y[:, None] - y) * frame.height / np.ptp(frame.plot.y.limits)
    after = {"left": 1, "center": 0.5, "right": 0}[mark.align]
    needed = after * wide + (1 - after) * wide[:, None]  # by the text of a row, right of a column's
    clear = np.maximum(across / needed, 2 * down / (high + high[:, None]))
    return float(np.clip(clear[(across >= 0) & (clear > 0)].min(initial=1), LEAST_SHRINK, 1))


def _colour_bar(drawing: Drawing, axes: Axes, bar: Bar, font: float) -> None:
    scale = bar.scale
    colours = LinearSegmentedColormap.from_list("", scale.colours)
    drawing.colorbar(ScalarMappable(Normalize(scale.low, scale.high), colours), axes)
    _axis(axes.yaxis, Lettering(scale.ticks, SMALL * font), "", font)
    _write(axes.yaxis.label, layout.bar_label(scale, font, bar.height), SMALL * font)
