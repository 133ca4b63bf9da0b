"""A figure as it will be printed, between rulers in millimetres; and the choice of its style."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QPlainTextEdit, QWidget

from eegclass.gui.theme import colour
from eegclass.gui.widgets import Choice, across, down, label
from eegclass.output.saving import printed_caption
from eegclass.plotting.panels import Printable
from eegclass.plotting.printing.style import (
    DOUBLE,
    FONT_SIZES,
    MM_PER_INCH,
    POINTS_PER_INCH,
    RESOLUTIONS,
    SINGLE,
    WIDTHS,
    Style,
)

TYPED = -1.0
COLUMNS = {None: "Automatic", SINGLE: "Single column", DOUBLE: "Double column", TYPED: "Other"}
MM_PER_POINT = MM_PER_INCH / POINTS_PER_INCH
TALLEST = 230  # mm: about what a journal's page holds
LARGEST = 2.5  # times the printed size
RULER = 34  # pixels
CAPTION_LINES = 3


@dataclass(frozen=True, eq=False)
class Printed:
    image: QImage
    size: tuple[float, float]  # mm
    panels: list[QRectF]  # mm
    caption: str
    dpi: int  # of the file to be

    @classmethod
    def of(cls, figure: Printable, style: Style, wide: float, high: float, dpi: float) -> "Printed":
        """For jobs. The image fits that many pixels, at no more than that resolution."""
        from eegclass.plotting.printing.drawing import draw, file_of

        drawing = draw(figure, style)
        inches = drawing.get_size_inches()
        png = file_of(drawing, "png", max(20, min(wide / inches[0], high / inches[1], dpi)))
        panels = [QRectF(*(side * MM_PER_POINT for side in box)) for box in drawing.page.panels]
        size = inches[0] * MM_PER_INCH, inches[1] * MM_PER_INCH
        return cls(QImage.fromData(png), size, panels, printed_caption(figure, style), style.dpi)

    def measures(self, format: str) -> str:
        text = "{:.0f} × {:.0f} mm".format(*self.size)
        if format == "png":
            wide, high = (int(side / MM_PER_INCH * self.dpi + 1e-6) for side in self.size)
            text += f", {wide:,} × {high:,} pixels"
        return text + (". That is taller than most pages." if self.size[1] > TALLEST else "")


class Proof(QWidget):
    resized = Signal()
    picked = Signal(int)  # a panel

    def __init__(self) -> None:
        super().__init__()
        self.paper = _Paper(self)
        self.caption = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.caption.setAccessibleName("Caption")
        self.caption.setToolTip("The caption is saved as a text file beside the figure.")
        self.caption.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.caption.setFixedHeight(CAPTION_LINES * self.fontMetrics().lineSpacing() + 12)
        self.caption.setPlaceholderText("This figure has no caption.")
        self.setLayout(down(self.paper, self.caption, grow=self.paper))

    @property
    def room(self) -> tuple[float, float, float]:
        """The last arguments of `Printed.of`."""
        ratio, size = self.devicePixelRatioF(), self.paper.size()
        wide, high = (ratio * (side - 1.5 * RULER) for side in (size.width(), size.height()))
        return wide, high, LARGEST * self.logicalDpiX() * ratio

    def show_printed(self, printed: Printed | None, message: str = "") -> None:
        self.paper.printed, self.paper.message = printed, message
        self.caption.setPlainText(printed.caption if printed else "")
        self.paper.update()

    def outline(self, panel: int) -> None:
        self.paper.outlined = panel
        self.paper.update()


class _Paper(QWidget):
    def __init__(self, proof: Proof) -> None:
        super().__init__()
        self._proof = proof
        self.printed: Printed | None = None
        self.message, self.outlined = "Drawing…", -1
        self.setAccessibleName("Preview")
        self.setMinimumSize(240, 160)

    def _place(self, printed: Printed) -> tuple[QRectF, float]:
        """Where the figure lies, and the pixels to a millimetre."""
        size = printed.image.size().toSizeF() / self.devicePixelRatioF()
        left = RULER + max(0, self.width() - 1.5 * RULER - size.width()) // 2
        top = RULER + max(0, self.height() - 1.5 * RULER - size.height()) // 2
        return QRectF(QPointF(left, top), size), size.width() / printed.size[0]

    def paintEvent(self, _: Any) -> None:
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            if not (printed := self.printed):
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), centred, self.message)
                return
            place, scale = self._place(printed)
            painter.drawImage(place, printed.image)
            _paint_rulers(painter, place, scale)
            painter.setPen(colour("faint"))
            painter.drawRect(place)
            if 0 <= self.outlined < len(printed.panels):
                box = printed.panels[self.outlined]
                box = QRectF(place.topLeft() + box.topLeft() * scale, box.size() * scale)
                painter.setPen(QPen(colour("accent"), 1, Qt.PenStyle.DashLine))
                painter.drawRect(box.adjusted(-2, -2, 2, 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.printed:
            place, scale = self._place(self.printed)
            for number, box in enumerate(self.printed.panels):
                if box.contains((event.position() - place.topLeft()) / scale):
                    self._proof.picked.emit(number)

    def resizeEvent(self, _: Any) -> None:
        self._proof.resized.emit()


def _paint_rulers(painter: QPainter, place: QRectF, scale: float) -> None:
    font = painter.font()
    font.setPointSizeF(0.8 * font.pointSizeF())
    painter.setFont(font)
    step = next((mm for mm in (10, 20, 50) if mm * scale > RULER), 100)
    flags = Qt.AlignmentFlag
    for mm in range(0, int(place.width() / scale + 0.5) + 1, step // 2):
        x, y = place.left() + mm * scale, place.top()
        painter.drawLine(QPointF(x, y - 2), QPointF(x, y - (4 if mm % step else 7)))
        if not mm % step:
            text = str(mm) if mm else "0 mm"
            painter.drawText(QRectF(x - 30, y - 24, 60, 16), flags.AlignCenter, text)
    for mm in range(step // 2, int(place.height() / scale + 0.5) + 1, step // 2):
        x, y = place.left(), place.top() + mm * scale
        painter.drawLine(QPointF(x - 2, y), QPointF(x - (4 if mm % step else 7), y))
        if not mm % step:
            box = QRectF(x - 40, y - 8, 30, 16)
            painter.drawText(box, flags.AlignRight | flags.AlignVCenter, str(mm))


class StyleBar(QWidget):
    changed = Signal()

    def __init__(self, style: Style) -> None:
        super().__init__()
        self.columns = Choice(lambda _: self.changed.emit(), COLUMNS, "Width")
        self.millimetres = self._number("Width in millimetres", WIDTHS, " mm", 1, 5)
        self.font_size = self._number("Font size", FONT_SIZES, " pt", 1, 0.5)
        self.dpi = self._number("Resolution", RESOLUTIONS, " dpi", 0, 100)
        self.grey = QCheckBox("&Greys and dashes")
        self.grey.clicked.connect(self.changed)
        width = label("Width", "muted"), self.columns, self.millimetres
        rest = label("Font", "muted"), self.font_size, label("Resolution", "muted"), self.dpi
        self.setLayout(across(*width, *rest, self.grey))
        self.show_style(style)

    def _number(
        self, name: str, limits: tuple[int, int], unit: str, decimals: int, step: float
    ) -> QDoubleSpinBox:
        box = QDoubleSpinBox(suffix=unit, decimals=decimals, singleStep=step)
        box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        box.setKeyboardTracking(False)
        box.setAccessibleName(name)
        box.setRange(*limits)
        box.valueChanged.connect(self._on_number)
        return box

    def _on_number(self) -> None:
        if self.sender() is self.millimetres:
            self.columns.choose(TYPED)
        self.changed.emit()

    @property
    def chosen(self) -> Style:
        return Style(
            width=self.millimetres.value() if self.columns.value == TYPED else self.columns.value,
            font_size=self.font_size.value(),
            dpi=round(self.dpi.value()),
            grey=self.grey.isChecked(),
        )

    def show_style(self, style: Style) -> None:
        self.columns.choose(style.width if style.width in COLUMNS else TYPED)
        self.grey.setChecked(style.grey)
        _set_quietly(self.millimetres, style.width or DOUBLE)
        _set_quietly(self.font_size, style.font_size)
        _set_quietly(self.dpi, style.dpi)

    def show_width(self, millimetres: float) -> None:
        """What a named width comes to."""
        if self.columns.value != TYPED and not self.millimetres.hasFocus():
            _set_quietly(self.millimetres, millimetres)


def _set_quietly(box: QDoubleSpinBox, value: float) -> None:
    with QSignalBlocker(box):
        box.setValue(value)
