"""Where everything goes on a page of fixed width: in points, from its top left corner.

matplotlib's own layouts fit plots into a given page. In print only the width is given, and the
height must follow from the plots' shapes and legends.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from eegclass.plotting.colours import Scale
from eegclass.plotting.marks import Axis, Figure, Plot
from eegclass.plotting.panels import Composite, Panel, Printable
from eegclass.plotting.printing.fonts import LEADING, elided, height_of, width_of, wrapped

Ticks = Sequence[tuple[float, str]]

MARGIN = 3
TICK, PAD = 2.5, 2
SMALL = 0.9  # the size of ticks and legends
PAGE_HEIGHT = 600  # what a journal's page leaves above a caption
# In font sizes:
GAP, BAR = 1.0, 0.8
HANDLE, HANDLE_GAP, LEGEND_GAP, LEGEND_ROW = 2.4, 0.5, 1.2, 1.38
NARROWEST_PLOT, NARROWEST_MAP, NARROWEST_PANEL, NARROWEST_BY_A_LEGEND = 8, 6, 22, 20
NARROWEST_BY_HAND, LARGEST_MAP = 13, 21
NAME_ROW = 1.05  # from one name on an axis to the next
SMALLEST_NAME = 5  # points: the least that journals accept
INSIDE = 0.75, 0.55  # a legend may cover this much of a plot's width and height


class Bar(NamedTuple):
    x: float
    y: float
    height: float
    scale: Scale


class Lettering(NamedTuple):
    """The ticks of an axis. With a `stagger`, every other name stands that much further out."""

    ticks: Ticks
    size: float
    upright: bool = False
    stagger: float = 0

    @property
    def widest(self) -> float:
        return self.stagger + _widest(self.ticks[1::2] if self.stagger else self.ticks, self.size)


def _names(axis: Axis, length: float, size: float, longest: float) -> Lettering:
    """Every name, if need be in smaller type and then in two tiers. Only then are some left out."""
    count, least = len(axis.ticks or ()), min(size, SMALLEST_NAME)
    places = sorted(at for at, _ in axis.ticks or ())
    span = abs(axis.limits[1] - axis.limits[0]) or 1
    pitch = min((b - a for a, b in pairwise(places)), default=span) / span * length / NAME_ROW
    tiers = 1 if pitch >= 0.999 * least else 2
    size = min(size, max(least, pitch * tiers))
    room = count if pitch * tiers >= 0.999 * least else int(tiers * length / (NAME_ROW * size))
    ticks = [(at, elided(text, size, longest)) for at, text in _with_kept(axis, room)]
    return Lettering(ticks, size, stagger=_widest(ticks[::2], size) + PAD if tiers > 1 else 0)


def _with_kept(axis: Axis, room: int) -> Ticks:
    """Kept names that are too close for a tick each share one, as in "combined, all"."""
    labels, shared = dict(axis.placed(room)), None
    for at, name in axis.ticks or ():
        if name not in axis.kept:
            shared = None
        elif at in labels:
            shared = at
        elif shared is not None:
            labels[shared] += f", {name}"
    return list(labels.items())


def _is_of_names(axis: Axis) -> bool:
    """Whether it has a name at each of 0, 1, 2 … Other ticks are a scale, which may be thinned."""
    return bool(axis.ticks) and all(at == n for n, (at, _) in enumerate(axis.ticks or ()))


@dataclass(eq=False)
class Frame:
    """A plotting area, with the room that its lettering takes on each side."""

    plot: Plot
    font: float
    cell: float  # the width that it may take in all
    alone: bool  # in its row
    x: float = 0
    y: float = 0

    def fit(self, width: float, height: float) -> None:
        plot, font = self.plot, self.font
        self.width, self.height = width, height
        self.title = wrapped(plot.title, font, self.cell)
        self.top = height_of(self.title, font) + 2 * PAD
        self.left = self.right = self.bottom = 0.0
        if plot.axes:
            self._fit_y_axis()
            self._fit_x_axis()
        if plot.scale:
            self.right = max(self.right, bar_width(plot.scale, font, height))
        if plot.legend:
            self._fit_legend()

    def _fit_y_axis(self) -> None:
        axis, small = self.plot.y, SMALL * self.font
        if _is_of_names(axis):
            self.y_ticks = _names(axis, self.height, small, 0.45 * self.cell)
        else:
            ticks = axis.placed(int(self.height / (small * (2.2 if axis.ticks is None else 1.1))))
            ticks = tuple((at, elided(text, small, 0.45 * self.cell)) for at, text in ticks)
            self.y_ticks = Lettering(ticks, small)
        self.y_label = wrapped(axis.label, self.font, self.height + 2 * self.font)
        self.left = self.y_ticks.widest + TICK + 2 * PAD + height_of(self.y_label, self.font)

    def _fit_x_axis(self) -> None:
        """Names that do not fit side by side stand upright, and numbers are thinned."""
        axis, small = self.plot.x, SMALL * self.font
        span = abs(axis.limits[1] - axis.limits[0]) or 1

        def apart(ticks: Ticks) -> bool:
            return all(
                abs(b - a) / span * self.width
                > (width_of(first, small) + width_of(second, small)) / 2 + 0.5 * small
                for (a, first), (b, second) in pairwise(ticks)
            )

        names = axis.ticks or ()
        worded = any(re.search(r"^[^\d(−]|–", text) for _, text in names[:-1])
        if worded and not apart(names):
            self.x_ticks = _names(axis, self.width, small, 12 * small)._replace(upright=True)
            depth = self.x_ticks.widest
        else:
            choices = map(axis.placed, range(max(2, int(self.width / small)), 1, -1))
            self.x_ticks = Lettering(next(filter(apart, choices), axis.placed(2)), small)
            depth = max((height_of(text, small) for _, text in self.x_ticks.ticks), default=0)
        for at, text in self.x_ticks.ticks:
            place = abs(at - axis.limits[0]) / span * self.width
            reach = self.x_ticks.size if self.x_ticks.upright else width_of(text, small) / 2
            self.left = max(self.left, reach - place)
            self.right = max(self.right, place + reach - self.width)
        self.x_label = wrapped(axis.label, self.font, self.width + 2 * self.right + PAD)
        self.bottom = TICK + 2 * PAD + depth + height_of(self.x_label, self.font)

    def _fit_legend(self) -> None:
        """Inside if it is wanted there and fits, else beside the plot, else in columns beneath."""
        small = SMALL * self.font
        handle, room = (HANDLE + HANDLE_GAP) * small, self.cell - self.left
        self.labels = [wrapped(line.label, small, room - handle) for line in self.plot.legend]
        self.heading = self.plot.legend_title
        widest = max(width_of(text, small) for text in [*self.labels, self.heading]) + handle
        lines = len(self.labels) + bool(self.heading) + "".join(self.labels).count("\n")
        fits = (
            widest < INSIDE[0] * self.width and lines * LEGEND_ROW * small < INSIDE[1] * self.height
        )
        self.legend_at: tuple[float, float] | None = None
        self.legend_columns = 1
        if self.plot.legend_inside and fits:
            return
        beside = widest + GAP * self.font
        self.beside = self.alone and room - self.right - beside > NARROWEST_BY_A_LEGEND * self.font
        fitting = int((room + LEGEND_GAP * small) / (widest + LEGEND_GAP * small))
        rows = len(self.labels) if self.beside else ceil(len(self.labels) / max(1, fitting))
        self.legend_columns = ceil(len(self.labels) / rows)
        breaks = sum(label.count("\n") for label in self.labels)
        height = small * (LEGEND_ROW * (rows + bool(self.heading)) + LEADING * breaks)
        if self.beside:
            self.legend_at = self.width + self.right + GAP * self.font, 0.0
            self.right += beside
            self.bottom = max(self.bottom, height - self.height)
        else:
            whole = self.legend_columns * (widest + LEGEND_GAP * small) - LEGEND_GAP * small
            self.legend_at = min(0, self.width - whole), self.height + self.bottom + PAD
            self.left = max(self.left, min(-self.legend_at[0], self.cell - self.width))
            self.bottom += height + PAD

    def wanted_height(self, width: float) -> float:
        """A plot of names grows so that all can be read, and shrinks if they are few."""
        if self.plot.aspect == 1 and not self.plot.axes:
            return min(width, LARGEST_MAP * self.font)
        if self.plot.aspect:
            return width / self.plot.aspect
        usual = width / (1.7 if width > 30 * self.font else 1.35)
        if not (names := len(self.plot.y.ticks or ())):
            return usual
        return min(max(usual, 1.05 * self.font * names), self.font * max(8, 3.5 * names))

    @property
    def least_height(self) -> float:
        """What its names need in the smallest type."""
        named = self.plot.axes and not self.plot.aspect and _is_of_names(self.plot.y)
        span = abs(self.plot.y.limits[1] - self.plot.y.limits[0])
        return NAME_ROW * SMALLEST_NAME * span if named else 0


@dataclass
class Page:
    width: float
    height: float = 0
    frames: list[Frame] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    panels: list[tuple[float, float, float, float]] = field(default_factory=list)  # x, y, w, h


def lay_out(figure: Printable, width: float, font: float) -> Page:
    page, inner = Page(width), width - 2 * MARGIN
    if isinstance(figure, Figure):
        bottom = _place(page, figure, font, MARGIN, MARGIN, inner, max(PAGE_HEIGHT, width))
    else:
        bottom = _place_panels(page, figure, font, inner)
    page.height = max(bottom + MARGIN, 4 * font)
    return page


def _place_panels(page: Page, composite: Composite, font: float, width: float) -> float:
    """Panels that would be too narrow side by side stand one above the other."""
    top, gap = float(MARGIN), 2 * GAP * font
    narrowest = font * (NARROWEST_BY_HAND if composite.by_hand else NARROWEST_PANEL)
    for panels in composite.rows:
        stacked = min(panel.width for panel in panels) * width < narrowest
        for row in [[replace(panel, width=1)] for panel in panels] if stacked else [panels]:
            rooms = [panel.width * (width + gap) - gap for panel in row]
            tallest = [panel.height * max(width, 50 * font) for panel in row]
            level = _level(row, font, rooms, tallest) if len(row) > 1 else 0
            left, bottoms = float(MARGIN), []
            for panel, room, most in zip(row, rooms, tallest, strict=True):
                below = top + 1.3 * font  # under its letter
                bottoms.append(_place(page, panel.figure, font, left, below, room, most, level))
                page.panels.append((left, top, room, bottoms[-1] - top))
                left += room + gap
            top = max(bottoms) + GAP * font
    return top - GAP * font


def _level(row: Sequence[Panel], font: float, rooms: list[float], tallest: list[float]) -> float:
    """The height of the row's tallest single plot. The others stretch to it, so that axes align."""
    return max(
        (
            _grid(panel.figure, font, room, most)[0][0].height
            for panel, room, most in zip(row, rooms, tallest, strict=True)
            if len(panel.figure.plots) == 1
        ),
        default=0,
    )


def _place(
    page: Page,
    figure: Figure,
    font: float,
    left: float,
    top: float,
    width: float,
    tallest: float,
    level: float = 0,
) -> float:
    """Add a figure to the page, and give its lower edge."""
    if not figure.plots:
        return top
    room = width - (bar_width(figure.scale, font, 9 * font) if figure.scale else 0)
    rows = _grid(figure, font, room, tallest, level)
    edge, bottom = _position(rows, font, left, top, room)
    for frame in (frame for row in rows for frame in row):
        page.frames.append(frame)
        if frame.plot.scale:
            page.bars.append(_bar(frame.plot.scale, font, frame.x + frame.width, frame, frame))
    if figure.scale:
        page.bars.append(_bar(figure.scale, font, edge, rows[0][0], rows[-1][0]))
    return bottom


def _grid(
    figure: Figure, font: float, width: float, tallest: float, level: float = 0
) -> list[list[Frame]]:
    """Rows of fitted frames, in fewer columns than the figure asks for if those are too narrow."""
    most = min(figure.grid(1.2)[1], len(figure.plots))
    least = font * (NARROWEST_PLOT if figure.plots[0].axes else NARROWEST_MAP)
    for columns in range(most, 0, -1):
        if figure.columns and most % columns:
            continue
        cell = (width - GAP * font * (columns - 1)) / columns
        frames = [Frame(plot, font, cell, columns == 1) for plot in figure.plots]
        rows = [frames[start : start + columns] for start in range(0, len(frames), columns)]
        each = 0.8 * cell
        for _ in range(3):  # the lettering depends on the size, and the size on the lettering
            _fit(rows, each, max(tallest / len(rows) - 4 * font, 1.1 * least), level)
            lefts, rights = _sides(rows)
            each, fitted = max(font, cell - (sum(lefts) + sum(rights)) / columns), each
        if each >= least or columns == 1:
            break
    for frame in frames:  # whatever the last round's lettering took beyond the one before
        shrink = min(1, each / frame.width) if each < fitted else 1
        frame.width *= shrink
        frame.height *= shrink if frame.plot.aspect else 1
    return rows


def _fit(rows: list[list[Frame]], width: float, tallest: float, level: float) -> None:
    for row in rows:
        height = min(max(frame.wanted_height(width) for frame in row), tallest)
        for_names = min(max(frame.least_height for frame in row), PAGE_HEIGHT / len(rows))
        stretched = max(height, for_names, level if len(rows) == 1 else 0)
        for frame in row:
            aspect = frame.plot.aspect
            own = min(height, width / aspect) if aspect else stretched
            frame.fit(own * aspect if aspect else width, own)


def _sides(rows: list[list[Frame]]) -> tuple[list[float], list[float]]:
    """The room to the left and to the right of each column."""
    columns = [[row[n] for row in rows if n < len(row)] for n in range(len(rows[0]))]
    return [max(f.left for f in c) for c in columns], [max(f.right for f in c) for c in columns]


def _position(
    rows: list[list[Frame]], font: float, left: float, top: float, width: float
) -> tuple[float, float]:
    """Centre the grid. Gives its right and lower edges."""
    lefts, rights = _sides(rows)
    each, gap = max(frame.width for row in rows for frame in row), GAP * font
    whole = sum(lefts) + sum(rights) + len(lefts) * (each + gap) - gap
    start = left + max(0, width - whole) / 2
    for row in rows:
        x, y = start, top + max(frame.top for frame in row)
        for frame, before, after in zip(row, lefts, rights, strict=False):
            frame.x, frame.y = x + before + (each - frame.width) / 2, y
            x += before + each + after + gap
        top = y + max(frame.height + frame.bottom for frame in row) + gap
    return start + whole, top - gap


def _bar(scale: Scale, font: float, x: float, first: Frame, last: Frame) -> Bar:
    reach = last.y + last.height - first.y
    height = min(0.85 * reach, 14 * font)
    return Bar(x + BAR * font, first.y + (reach - height) / 2, height, scale)


def bar_label(scale: Scale, font: float, beside: float) -> str:
    return wrapped(scale.label, SMALL * font, max(beside, 9 * font))


def bar_width(scale: Scale, font: float, height: float) -> float:
    label = height_of(bar_label(scale, font, min(0.85 * height, 14 * font)), SMALL * font)
    return 2 * BAR * font + TICK + 2 * PAD + _widest(scale.ticks, SMALL * font) + label


def _widest(ticks: Ticks, size: float) -> float:
    return max((width_of(text, size) for _, text in ticks), default=0)
