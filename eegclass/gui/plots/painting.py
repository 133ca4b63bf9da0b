"""Paints marks. It works in pixels, so that pens, points and letters keep their size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QFont, QImage, QPainter, QPainterPath, QPen, QTransform

from eegclass.gui.theme import colour, resolved
from eegclass.plotting import marks
from eegclass.plotting.colours import Scale

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def pixels(to_screen: QTransform, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
    across, up = np.asarray(x, float).ravel(), np.asarray(y, float).ravel()
    return across * to_screen.m11() + to_screen.dx(), up * to_screen.m22() + to_screen.dy()


def pen(name: str | None, width: float = 1, dash: int = 0, alpha: float = 1) -> QPen:
    return _pen(name and resolved(name), width, dash, alpha)


@lru_cache(512)
def _pen(name: str | None, width: float, dash: int, alpha: float) -> QPen:
    if name is None:
        return QPen(Qt.PenStyle.NoPen)
    made = QPen(colour(name, alpha), width)
    made.setCosmetic(width <= 1)  # Qt has a much faster way to draw those
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dash:
        made.setDashPattern(marks.DASHES[dash])
    return made


def _each(colours: str | Sequence[str] | None, count: int) -> Sequence[str | None]:
    return [colours] * count if isinstance(colours, str | None) else colours


def _brush(name: str | None, alpha: float = 1) -> QBrush:
    return QBrush(colour(name, alpha)) if name else QBrush()


def _path(x: NDArray, y: NDArray) -> QPainterPath:
    if len(x) > 300:  # points that fall on one pixel only cost time
        moved = np.r_[True, (np.diff(np.rint(x)) != 0) | (np.diff(np.rint(y)) != 0)]
        x, y = x[moved], y[moved]
    known = np.isfinite(x + y)
    joined = (known & np.r_[known[1:], False])[known]
    return pg.arrayToQPath(x[known], y[known], "all" if known.all() else joined, finiteCheck=False)


def _merged(described: Sequence[marks.Mark]) -> Iterator[marks.Mark]:
    """Thin lines of one look, one after the other, as one line: each has a cost of its own."""

    def look(mark: marks.Mark) -> object:
        if isinstance(mark, marks.Line) and mark.width <= 1:
            return mark.colour, mark.width, mark.dash, mark.alpha
        return mark

    for _, group in groupby(described, look):
        first, *rest = group
        if isinstance(first, marks.Line) and rest:
            lines = cast(list[marks.Line], [first, *rest])
            x = np.concatenate([part for line in lines for part in (line.x, [np.nan])])
            y = np.concatenate([part for line in lines for part in (line.y, [np.nan])])
            first = replace(first, x=x, y=y)
        yield first


def picture(scale: Scale, values: NDArray) -> QImage:
    rgba = replace(scale, colours=tuple(map(resolved, scale.colours))).rgba(values)
    rows, columns, _ = rgba.shape
    return QImage(rgba.tobytes(), columns, rows, QImage.Format.Format_RGBA8888).copy()


def paint(painter: QPainter, mark: marks.Mark, to_screen: QTransform, area: QRectF) -> None:
    match mark:
        case marks.Line():
            line_pen = pen(mark.colour, mark.width, mark.dash, mark.alpha)
            painter.strokePath(_path(*pixels(to_screen, mark.x, mark.y)), line_pen)
        case marks.Band():
            x, y = np.r_[mark.x, np.flip(mark.x)], np.r_[mark.low, np.flip(mark.high)]
            painter.fillPath(_path(*pixels(to_screen, x, y)), _brush(mark.colour, mark.alpha))
        case marks.Points():
            x, y = pixels(to_screen, mark.x, mark.y)
            painter.setPen(pen(mark.edge, mark.edge_width))
            points = zip(_each(mark.fill, len(x)), x.tolist(), y.tolist(), strict=True)
            for fill, alike in groupby(points, lambda point: point[0]):
                painter.setBrush(_brush(fill))
                for _, left, top in alike:
                    painter.drawEllipse(QPointF(left, top), mark.size / 2, mark.size / 2)
        case marks.Boxes():
            sides = mark.sides().tolist()
            painter.setPen(pen(mark.edge))
            for (x0, x1, y0, y1), fill in zip(sides, _each(mark.fill, len(sides)), strict=True):
                painter.setBrush(_brush(fill, mark.alpha))
                painter.drawRect(to_screen.mapRect(QRectF(x0, y0, x1 - x0, y1 - y0)))
        case marks.Image():
            _image(painter, mark, to_screen)
        case marks.Texts():
            _texts(painter, mark, to_screen)
        case marks.Span():
            left, right = pixels(to_screen, (mark.start, mark.stop), 0)[0].tolist()
            painter.setPen(pen("accent", alpha=0.6))
            painter.setBrush(_brush("accent", 0.08))
            painter.drawRect(QRectF(left, area.top() - 2, right - left, area.height() + 4))


def _image(painter: QPainter, mark: marks.Image, to_screen: QTransform) -> None:
    (x0, x1), (y0, y1) = mark.x, mark.y
    image = picture(mark.scale, mark.values)
    # Cells narrower than a pixel are averaged, but only along the axis that is crowded.
    room = to_screen.mapRect(QRectF(x0, y0, x1 - x0, y1 - y0)).size().toSize()
    fitting = image.size().boundedTo(room).expandedTo(QSize(1, 1))
    image = image.scaled(fitting, mode=Qt.TransformationMode.SmoothTransformation)
    rows, columns = image.height(), image.width()
    place = QTransform((x1 - x0) / columns, 0, 0, (y1 - y0) / rows, x0, y0) * to_screen
    painter.save()
    painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform, mark.disc)
    if mark.disc:
        brush = QBrush(image)
        brush.setTransform(place)
        painter.setBrush(brush)
        painter.setPen(pen(None))
        painter.drawEllipse(place.mapRect(QRectF(0.5, 0.5, columns - 1, rows - 1)))
    else:
        painter.setTransform(place, combine=True)
        painter.drawImage(0, 0, image)
    painter.restore()


def _texts(painter: QPainter, mark: marks.Texts, to_screen: QTransform) -> None:
    x, y = pixels(to_screen, mark.x, mark.y)
    flags, shift = {"left": (LEFT, 0), "center": (CENTRE, 1000), "right": (RIGHT, 2000)}[mark.align]
    painter.save()
    font = QFont(painter.font())
    font.setPointSizeF(font.pointSizeF() * mark.size)
    painter.setFont(font)
    for left, top, text, ink in zip(x, y, mark.texts, _each(mark.colour, len(x)), strict=True):
        painter.setPen(pen(ink))
        painter.drawText(QRectF(left - shift, top - 200, 2000, 400), flags, text)
    painter.restore()


class MarksItem(pg.GraphicsObject):
    """All the marks of one plot, as one item: hundreds of items would take too long to make."""

    def __init__(self) -> None:
        super().__init__()
        self._marks: Sequence[marks.Mark] = ()
        self._area = QRectF()
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    def show_plot(self, plot: marks.Plot) -> None:
        self.prepareGeometryChange()
        corners = map(QPointF, plot.x.limits, plot.y.limits)
        self._marks, self._area = list(_merged(plot.marks)), QRectF(*corners).normalized()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_screen = painter.worldTransform()
        painter.resetTransform()
        painter.setFont(self.getViewWidget().font())
        painter.setRenderHint(painter.RenderHint.Antialiasing)
        for mark in self._marks:
            paint(painter, mark, to_screen, to_screen.mapRect(self._area))
