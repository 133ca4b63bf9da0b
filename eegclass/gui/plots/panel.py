"""One plot on screen: its axes and marks, and the title, legend and colour bar around them."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTransform

from eegclass.gui.plots.painting import CENTRE, LEFT, RIGHT, MarksItem, pen, picture
from eegclass.gui.theme import colour
from eegclass.plotting.colours import Scale
from eegclass.plotting.marks import Axis, Plot

SWATCH = 30  # the width of a legend's line, with its gaps
LONGEST_UPRIGHT = 110  # pixels of a name that stands upright under a plot
LEGEND_SHARE = 0.62  # of a plot's width and of its height, which a legend inside may take
SMALLEST_PLOT = 40  # pixels of plot that a legend must leave
SMALLEST_TYPE = 0.78  # of the usual type
TIGHTEST = 0.82  # of a line's height, as names are mostly capitals and digits
GAP = 5  # pixels


class Panel:
    def __init__(self, scene: pg.GraphicsScene) -> None:
        self.plot = Plot(())
        self.area = self.cell = QRectF()
        self.legend: list[QRectF] = []
        self._names: dict[str, Names] = {}  # of each axis whose names are crowded
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._marks = MarksItem()
        self._box.addItem(self._marks, ignoreBounds=True)
        self._axes = [pg.AxisItem(side, maxTickLength=4) for side in ("bottom", "left")]
        for item in self._box, *self._axes:
            scene.addItem(item)
        for axis in self._axes:
            axis.linkToView(self._box)
            axis.setStyle(
                hideOverlappingLabels=False, autoExpandTextSpace=False, autoReduceTextSpace=False
            )

    def hide(self) -> None:
        for item in self._box, *self._axes:
            item.hide()

    @property
    def to_screen(self) -> QTransform:
        (x0, x1), (y0, y1), area = self.plot.x.limits, self.plot.y.limits, self.area
        across, up = area.width() / (x1 - x0), -area.height() / (y1 - y0)
        return QTransform(across, 0, 0, up, area.left() - x0 * across, area.bottom() - y0 * up)

    def arrange(self, plot: Plot, cell: QRectF, font: QFont) -> None:
        """Find the plot's area in its cell. Nothing moves until `show`."""
        self.plot, self.cell = plot, cell
        metrics = QFontMetricsF(font)
        line = metrics.height() + 2
        left = below = 0.0
        right = scale_width(plot.scale, metrics) if plot.scale else 12.0 if plot.axes else 0.0
        top = line * len(plot.title.splitlines()) + 4 if plot.title else 6 if plot.axes else 0
        self._names = {}
        if plot.axes:
            left, below = self._margins(cell.adjusted(0, top, -right, 0), font)
        room = cell.adjusted(left, top, -right, -below)
        self.area, self.legend = self._inside(room, metrics) or self._share(
            room, metrics, below, right
        )
        self._left, self._below = left, below

    def show(self, font: QFont) -> None:
        plot, left, metrics = self.plot, self._left, QFontMetricsF(font)
        line = metrics.height() + 2
        self._box.show()
        self._box.invertY(plot.y.limits[0] > plot.y.limits[1])
        self._box.setGeometry(self.area)
        self._box.setRange(xRange=plot.x.limits, yRange=sorted(plot.y.limits), padding=0)
        self._marks.show_plot(plot)
        x, y, width, height = self.area.x(), self.area.y(), self.area.width(), self.area.height()
        places = QRectF(x, y + height, width, line + 6), QRectF(x - left, y, left, height)
        rooms = width / (_widest(plot.x, metrics) + 10), height / (1.8 * line)
        self._axes[0].setHeight(line + 6)
        self._axes[1].setWidth(left)
        for item, side, place, fits in zip(self._axes, "xy", places, rooms, strict=True):
            item.setVisible(plot.axes)
            if plot.axes:
                item.setPen(pen("faint"))
                item.setTextPen(pen("muted"))
                ticks = [] if side in self._names else getattr(plot, side).placed(int(fits))
                item.setTicks([list(ticks)])
                item.setGeometry(place)

    def _margins(self, room: QRectF, font: QFont) -> tuple[float, float]:
        """To the left and below. Names that are crowded take more room rather than give way."""
        plot, metrics = self.plot, QFontMetricsF(font)
        line = metrics.height() + 2
        beside, under = _widest(plot.y, metrics), line
        if plot.y.ticks:
            self._names["y"] = Names(plot.y, font, room.height() - 2 * line, room.width() / 2)
            beside = self._names["y"].depth
        left = beside + 12 + (line if plot.y.label else 0)
        ticks, width = plot.x.ticks or (), room.width() - left
        worded = any(text[:1].isalpha() for _, text in ticks)
        if worded and len(ticks) * (_widest(plot.x, metrics) + 10) > width:
            self._names["x"] = Names(plot.x, font, width, min(LONGEST_UPRIGHT, room.height() / 3))
            under = self._names["x"].depth
        return left, under + 6 + (line if plot.x.label else 0)

    def _inside(self, room: QRectF, metrics: QFontMetricsF) -> tuple[QRectF, list[QRectF]] | None:
        """The plot as large as fits, with its legend in the lower right corner."""
        labels, line = [mark.label for mark in self.plot.legend], metrics.height() + 1
        width, height = self._fitted(room.width(), room.height())
        entry = max(map(metrics.horizontalAdvance, labels), default=0) + SWATCH + 4
        fits = entry <= LEGEND_SHARE * width and len(labels) * line <= LEGEND_SHARE * height
        if not (self.plot.legend_inside and fits):
            return None
        x, y = room.center().x() - width / 2, room.center().y() - height / 2
        area = QRectF(round(x), round(y), round(width), round(height))
        left, top = area.right() - entry - 4, area.bottom() - len(labels) * line - 8
        return area, [QRectF(left, top + n * line, entry, line) for n in range(len(labels))]

    def _share(
        self, room: QRectF, metrics: QFontMetricsF, below: float, right: float
    ) -> tuple[QRectF, list[QRectF]]:
        """Put the legend beside or under the plot, whichever leaves the plot larger."""
        labels = [line.label for line in self.plot.legend]
        line = metrics.height() + 3
        entry = max(map(metrics.horizontalAdvance, labels), default=-SWATCH - 8) + SWATCH + 8
        entry = min(entry, room.width() + right)
        columns = int((room.width() + right) // max(entry, 1)) or 1
        # In a small room the plot matters more than the end of its legend.
        fits_beside = room.width() - entry > SMALLEST_PLOT
        in_a_column = int((room.height() + below) // line) if fits_beside else 0
        labels = labels[
            : max(in_a_column, columns * int((room.height() - SMALLEST_PLOT) // line), 0)
        ]
        if not labels:
            entry = 0
        under = ceil(len(labels) / columns) * line
        side_by_side = self._fitted(room.width() - entry, room.height())
        stacked = self._fitted(room.width(), room.height() - under)
        beside = np.prod(side_by_side) > np.prod(stacked) and len(labels) <= in_a_column
        width, height = side_by_side if beside else stacked
        x = room.left() + max(0, room.width() - width - (entry if beside else 0)) / 2
        y = room.top() + max(0, room.height() - height - (0 if beside else under)) / 2
        if beside:
            corners = [(x + width + right, y + i * line) for i in range(len(labels))]
        else:
            start = max(
                room.left(), min(x, room.right() + right - entry * min(columns, len(labels)))
            )
            top = y + height + below + 2
            corners = [
                (start + i % columns * entry, top + i // columns * line) for i in range(len(labels))
            ]
        area = QRectF(round(x), round(y), round(width), round(height))
        return area, [QRectF(*corner, entry, line) for corner in corners]

    def _fitted(self, width: float, height: float) -> tuple[float, float]:
        width, height, aspect = max(width, 20), max(height, 20), self.plot.aspect
        if not aspect:
            return width, height
        return min(width, height * aspect), min(height, width / aspect)

    def paint_around(self, painter: QPainter) -> None:
        plot, area = self.plot, self.area
        line = painter.fontMetrics().height() + 2
        painter.setPen(pen("ink"))
        for above, text in enumerate(reversed(plot.title.splitlines()), 1):
            wide = min(painter.fontMetrics().horizontalAdvance(text) + 4, self.cell.width())
            left = min(
                max(area.center().x() - wide / 2, self.cell.left()), self.cell.right() - wide
            )
            write(painter, QRectF(left, area.top() - above * line - 4, wide, line), text)
        if plot.axes:
            painter.setPen(pen("muted"))
            place = QRectF(
                area.left() - 30, area.bottom() + self._below - line - 2, area.width() + 60, line
            )
            write(painter, place, plot.x.label)
            for side, names in self._names.items():
                names.paint(painter, area, under=side == "x")
            middle = QPointF(area.left() - self._left + line / 2, area.center().y())
            upright(painter, middle, plot.y.label)
        for mark, place in zip(plot.legend, self.legend, strict=False):
            painter.fillRect(place & area, colour("paper", 0.8))
            painter.setPen(pen(mark.colour, max(2, mark.width), mark.dash))
            start = QPointF(place.left() + 4, place.center().y())
            painter.drawLine(start, start + QPointF(SWATCH - 10, 0))
            painter.setPen(pen("ink"))
            write(painter, place.adjusted(SWATCH, 0, 0, 0), mark.label, LEFT)
        if plot.scale:
            paint_scale(painter, plot.scale, area)


def line_up(row: Sequence[Panel]) -> None:
    """Give plots side by side one top and one bottom, whichever has a title or a legend.

    Otherwise the same voltage would be drawn at two heights.
    """
    free = [p for p in row if p.plot.axes and not p.plot.aspect and not p.plot.legend_inside]
    if not free:
        return
    top = max(panel.area.top() for panel in free)
    bottom = min(panel.area.bottom() for panel in free)
    if bottom - top >= SMALLEST_PLOT:
        for panel in free:
            panel.area.setTop(top)
            panel.area.setBottom(bottom)


def _widest(axis: Axis, metrics: QFontMetricsF) -> float:
    return max((metrics.horizontalAdvance(text) for _, text in axis.placed(64)), default=0)


def write(painter: QPainter, place: QRectF, text: str, flags: Qt.AlignmentFlag = CENTRE) -> None:
    fitted = painter.fontMetrics().elidedText(
        text, Qt.TextElideMode.ElideMiddle, int(place.width())
    )
    painter.drawText(place, flags, fitted)


def upright(painter: QPainter, centre: QPointF, text: str) -> None:
    painter.save()
    painter.translate(centre)
    painter.rotate(-90)
    painter.drawText(QRectF(-1000, -50, 2000, 100), CENTRE, text)
    painter.restore()


def scale_width(scale: Scale, metrics: QFontMetricsF) -> float:
    """Of a colour bar with its numbers and its label."""
    return 30 + max(metrics.horizontalAdvance(text) for _, text in scale.ticks) + metrics.height()


def paint_scale(painter: QPainter, scale: Scale, beside: QRectF) -> None:
    height = min(beside.height() - 16, 170)
    bar = QRectF(beside.right() + 10, beside.center().y() - height / 2, 9, height)
    painter.drawImage(bar, picture(scale, np.linspace(scale.high, scale.low, 128)[:, None]))
    painter.setPen(pen("muted"))
    for value, text in scale.ticks:
        y = bar.bottom() - height * (value - scale.low) / (scale.high - scale.low)
        painter.drawText(QRectF(bar.right() + 4, y - 10, 100, 20), LEFT, text)
    metrics = QFontMetricsF(painter.font())
    middle = beside.right() + scale_width(scale, metrics) - metrics.height() / 2 - 3
    upright(painter, QPointF(middle, bar.center().y()), scale.label)


class Names:
    """Names along an axis. When crowded they shrink, then take two lanes, and then thin out."""

    def __init__(self, axis: Axis, font: QFont, length: float, deepest: float) -> None:
        self._axis, self._font = axis, QFont(font)
        count, pitch = len(axis.ticks or ()), TIGHTEST * QFontMetricsF(font).height()
        scale = length / (count * pitch)
        self._lanes = 1 if scale >= SMALLEST_TYPE else 2
        scale = min(1, max(SMALLEST_TYPE, self._lanes * scale))
        self._font.setPointSizeF(font.pointSizeF() * scale)
        metrics = QFontMetricsF(self._font)
        ticks = axis.placed(int(self._lanes * length / (pitch * scale) + 1e-6))
        widths = [metrics.horizontalAdvance(text) + 1 for _, text in ticks]
        self._widths = [min(max(widths[n :: self._lanes]), deepest) for n in range(self._lanes)]
        self.ticks = [
            (at, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, deepest))
            for at, text in ticks
        ]
        self.depth = sum(self._widths) + GAP * (self._lanes - 1)

    def paint(self, painter: QPainter, area: QRectF, under: bool) -> None:
        """Left of the plot, or upright under it."""
        low, high = self._axis.limits
        painter.save()
        painter.translate(area.bottomLeft())
        if under:
            painter.rotate(-90)
        length = area.width() if under else -area.height()
        for number, (at, text) in enumerate(self.ticks):
            place = length * (at - low) / (high - low)
            edge = -GAP - (self._widths[0] + GAP if number % self._lanes else 0)
            painter.setPen(pen("faint"))
            painter.drawLine(QLineF(-3, place, 0, place))
            painter.setFont(self._font)
            painter.setPen(pen("ink" if text in self._axis.kept else "muted"))
            painter.drawText(QRectF(edge - 1000, place - 50, 1000, 100), RIGHT, text)
        painter.restore()
