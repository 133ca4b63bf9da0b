"""A figure on screen, which answers the mouse."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPolygonF, QTransform
from PySide6.QtWidgets import QGraphicsView, QToolTip

from eegclass.errors import InputError
from eegclass.gui.plots.painting import CENTRE, paint, pen, pixels
from eegclass.gui.plots.panel import Panel, line_up, paint_scale, scale_width
from eegclass.gui.theme import colour
from eegclass.gui.widgets import in_window_words, tip
from eegclass.plotting.marks import Boxes, Figure, Line, Mark, Plot, Points, Span

WRAPPED = CENTRE | Qt.TextFlag.TextWordWrap
REACH = 9  # pixels


class PlotView(pg.GraphicsView):
    hovered = Signal(str)  # a key, or "" for none
    picked = Signal(list, bool)  # the keys clicked or lassoed, and whether Ctrl or Shift was held
    pointed = Signal(int, float, float)  # a click: which plot, and where in its own units
    spanned = Signal(str, float, float)  # a span's key and its new ends
    resized = Signal()

    def __init__(self, name: str, lasso: bool = False, titled: bool = True) -> None:
        self.kept: Sequence[str] = ()  # names that no axis leaves out
        self._titled = titled  # a plot on the screen needs no title that the page has already
        self.figure: Figure | None = None
        self.message = ""
        self.describe: Callable[[str, float, float], str] = lambda key, x, y: ""
        self._panels: list[Panel] = []
        self._lasso = lasso
        self._key = ""
        self._drag: list[QPointF] = []
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(120, 110)

    def show_figure(self, figure: Figure | None, message: str = "") -> None:
        self.figure, self.message = figure, in_window_words(message)
        self._arrange()

    def show_problem(self, problem: InputError) -> None:
        self.show_figure(None, str(problem))

    def highlight(self, key: str) -> None:
        if key != self._key:
            self._key = key
            self.viewport().update()

    @property
    def panels(self) -> list[Panel]:
        return self._panels[: len(self.figure.plots) if self.figure else 0]

    def _arrange(self) -> None:
        plots = self.figure.plots if self.figure else ()
        self._panels += [Panel(self.scene()) for _ in plots[len(self._panels) :]]
        for panel in self._panels[len(plots) :]:
            panel.hide()
        if self.figure and plots:
            room = QRectF(self.rect()).adjusted(2, 2, -2, -2 - self._caption_place().height())
            if self.figure.scale:
                room.adjust(0, 0, -scale_width(self.figure.scale, QFontMetricsF(self.font())), 0)
            rows, columns = self.figure.grid(room.width() / max(1, room.height()))
            width, height = room.width() / columns, room.height() / rows
            for number, (panel, plot) in enumerate(zip(self._panels, plots, strict=False)):
                row, column = divmod(number, columns)
                x, y = room.left() + column * width, room.top() + row * height
                cell = QRectF(x, y, width, height - (4 if rows > 1 else 0))
                panel.arrange(self._on_screen(plot), cell, self.font())
            for first in range(0, len(plots), columns):
                line_up(self.panels[first : first + columns])
            for panel in self.panels:
                panel.show(self.font())
        self.viewport().update()

    def _on_screen(self, plot: Plot) -> Plot:
        x, y = (replace(axis, kept=(*axis.kept, *self.kept)) for axis in (plot.x, plot.y))
        return replace(plot, x=x, y=y, title=plot.title if self._titled else "")

    def _caption_place(self) -> QRectF:
        room = self.rect().adjusted(6, 0, -6, 0)
        text = self.figure.caption if self.figure else ""
        height = self.fontMetrics().boundingRect(room, WRAPPED, text).height() + 2 if text else 0
        return QRectF(room.left(), room.bottom() - height, room.width(), height)

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, colour("paper"))

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(painter.RenderHint.Antialiasing)
        painter.setPen(pen("muted"))
        if not self.figure:
            painter.drawText(QRectF(self.rect()).adjusted(20, 0, -20, 0), WRAPPED, self.message)
            return
        painter.drawText(self._caption_place(), WRAPPED, self.figure.caption)
        everything = QRectF()
        for panel in self.panels:
            everything |= panel.area
            panel.paint_around(painter)
            painter.setClipRect(panel.area)
            extra = emphasis(panel.plot, self._key) if self._key else []
            for mark in [*extra, *filter(None, [self._dragged_span(panel)])]:
                paint(painter, mark, panel.to_screen, panel.area)
            painter.setClipping(False)
        if self.figure.scale:
            paint_scale(painter, self.figure.scale, everything)
        if self._lasso and self._dragging:
            painter.setPen(pen("ink", dash=1))
            painter.setBrush(colour("accent", 0.15))
            painter.drawPolygon(QPolygonF(self._drag))

    def _panel_at(self, point: QPointF) -> Panel | None:
        return next((panel for panel in self.panels if panel.cell.contains(point)), None)

    def _key_at(self, panel: Panel, point: QPointF) -> str:
        for line, place in zip(panel.plot.legend, panel.legend, strict=False):
            if place.contains(point):
                return line.key
        return key_at(panel.plot, panel.to_screen, point)

    @property
    def _dragging(self) -> bool:
        return any((point - self._drag[0]).manhattanLength() > 6 for point in self._drag)

    def _dragged_span(self, panel: Panel) -> Span | None:
        """A drag that starts on an edge moves that edge. Any other draws a new span."""
        span = next((mark for mark in panel.plot.marks if isinstance(mark, Span)), None)
        if not span or not self._dragging or not panel.cell.contains(self._drag[0]):
            return None
        to_data = panel.to_screen.inverted()[0]
        first, last = (to_data.map(self._drag[i]).x() for i in (0, -1))
        near, far = sorted([span.start, span.stop], key=lambda edge: abs(edge - first))
        anchor = far if abs(near - first) < REACH * to_data.m11() else first
        low, high = panel.plot.x.limits
        start, stop = sorted(min(max(end, low), high) for end in (anchor, last))
        return replace(span, start=start, stop=stop)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._drag:
            self._drag.append(point)
            self.viewport().update()
            return
        key = text = ""
        if panel := self._panel_at(point):
            key = self._key_at(panel, point)
            where, inside = panel.to_screen.inverted()[0].map(point), panel.area.contains(point)
            text = self.describe(key, where.x(), where.y()) if key or inside else ""
        QToolTip.showText(event.globalPosition().toPoint(), tip(text).replace("-wrap", ""), self)
        self.highlight(key)
        self.hovered.emit(key)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            return
        start, dragged, path = self._drag[0], self._dragging, QPolygonF(self._drag)
        panel = self._panel_at(start)
        span = panel and self._dragged_span(panel)
        self._drag = []
        self.viewport().update()
        held = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        adding = bool(event.modifiers() & held)
        if span:
            self.spanned.emit(span.key, span.start, span.stop)
        elif panel and dragged and self._lasso:
            self.picked.emit(keys_inside(panel.plot, panel.to_screen, path), adding)
        elif panel and not dragged:
            self.picked.emit([key] if (key := self._key_at(panel, start)) else [], adding)
            if panel.area.contains(start):
                where = panel.to_screen.inverted()[0].map(start)
                self.pointed.emit(self._panels.index(panel), where.x(), where.y())

    def viewportEvent(self, event: QEvent) -> bool:
        """When the pointer rests, Qt would replace our tooltip with the scene's empty one."""
        return event.type() == QEvent.Type.ToolTip or super().viewportEvent(event)

    def leaveEvent(self, _: QEvent) -> None:
        self.highlight("")
        self.hovered.emit("")

    def wheelEvent(self, event: Any) -> None:
        event.ignore()

    def keyPressEvent(self, event: Any) -> None:
        event.ignore()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self.figure:
            self._arrange()
        self.resized.emit()

    def changeEvent(self, event: QEvent) -> None:
        QGraphicsView.changeEvent(self, event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self.figure:
            self._arrange()


def key_at(plot: Plot, to_screen: QTransform, pointer: QPointF) -> str:
    """The key of the nearest mark. Of two about as near, the one on top wins."""
    best, nearest = "", float(REACH)
    spot = complex(pointer.x(), pointer.y())
    for mark in plot.marks:
        if isinstance(mark, Line) and mark.key:
            keys, distances = [mark.key], _to_line(mark, to_screen, spot)
        elif isinstance(mark, Points | Boxes) and len(mark.keys):
            keys, distances = list(mark.keys), _to_each(mark, to_screen, spot)
        else:
            continue
        if distances.min() <= nearest + 0.3:
            best, nearest = keys[distances.argmin()], min(nearest, distances.min())
    return best


def _to_line(line: Line, to_screen: QTransform, spot: complex) -> np.ndarray:
    x, y = pixels(to_screen, line.x, line.y)
    points = x + 1j * y
    step, offset = np.diff(points), spot - points[:-1]
    along = np.clip((offset * step.conj()).real / (abs(step) ** 2 + 1e-12), 0, 1)
    return np.array([np.nanmin(abs(offset - along * step), initial=np.inf)])


def _to_each(mark: Points | Boxes, to_screen: QTransform, spot: complex) -> np.ndarray:
    if isinstance(mark, Points):
        x, y = pixels(to_screen, mark.x, mark.y)
        return abs(x + 1j * y - spot) - mark.size / 2
    sides = mark.sides()
    x, y = (np.sort(p.reshape(-1, 2)) for p in pixels(to_screen, sides[:, :2], sides[:, 2:]))
    return abs(np.clip(spot.real, *x.T) + 1j * np.clip(spot.imag, *y.T) - spot)


def keys_inside(plot: Plot, to_screen: QTransform, lasso: QPolygonF) -> list[str]:
    keys = []
    for mark in plot.marks:
        if isinstance(mark, Points) and len(mark.keys):
            for key, x, y in zip(mark.keys, *pixels(to_screen, mark.x, mark.y), strict=True):
                if lasso.containsPoint(QPointF(x, y), Qt.FillRule.WindingFill):
                    keys.append(key)
    return keys


def emphasis(plot: Plot, key: str) -> list[Mark]:
    """Marks that make those with this key stand out."""
    found: list[Mark] = []
    for mark in plot.marks:
        if isinstance(mark, Line) and mark.key == key:
            colour = "ink" if mark.colour in ("faint", "muted") else mark.colour
            width = mark.width + 1.5 if np.size(mark.x) < 500 else mark.width  # wide pens are slow
            found.append(Line(mark.x, mark.y, colour, width))
        elif isinstance(mark, Points) and key in mark.keys:
            at = [mark.keys.index(key)]
            found.append(
                Points(np.take(mark.x, at), np.take(mark.y, at), None, "ink", mark.size + 9, 2)
            )
        elif isinstance(mark, Boxes) and key in mark.keys:
            left, right, bottom, top = mark.sides()[mark.keys.index(key)]
            found.append(Boxes(left, right, bottom, top, None, "ink"))
    return found
