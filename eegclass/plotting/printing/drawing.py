"""Figures for print: of an exact width, with editable text, and the same bytes every time."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.text import Text

from eegclass import __version__, work
from eegclass.errors import InputError
from eegclass.plotting.panels import Printable
from eegclass.plotting.printing.fonts import with_fonts
from eegclass.plotting.printing.greys import in_greys
from eegclass.plotting.printing.layout import PAD, TICK, Page, lay_out
from eegclass.plotting.printing.painting import paint
from eegclass.plotting.printing.style import FORMATS, MM_PER_INCH, POINTS_PER_INCH, Style
from eegclass.words import listed

MOST_PIXELS = 150_000_000
_MAKER = f"eegclass {__version__}"
_METADATA: dict[str, dict[str, Any]] = {  # without dates
    "pdf": {"Creator": _MAKER, "CreationDate": None},
    "svg": {"Creator": _MAKER, "Date": None},
    "png": {"Software": _MAKER},
}
_RC: dict[Any, Any] = {
    "axes.labelpad": PAD,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "lines.solid_capstyle": "butt",
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "eegclass",
    "text.hinting": "no_hinting",  # so that text is as wide at any resolution as it was measured
    "text.parse_math": False,
    **{
        f"{axis}tick.major.{name}": value
        for axis in "xy"
        for name, value in {"size": TICK, "pad": PAD, "width": 0.6}.items()
    },
}
_lock = threading.RLock()  # matplotlib's settings are global
_files: WeakKeyDictionary[Printable, dict[tuple[Style, str], bytes]] = WeakKeyDictionary()


@contextmanager
def _own_settings() -> Iterator[None]:
    with _lock, mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_RC)
        yield


class Drawing(MatplotlibFigure):
    """A matplotlib figure that keeps its settings when saved, and shows in a notebook."""

    page: Page

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _own_settings():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png", dpi=150)
        return stream.getvalue()


def draw(figure: Printable, style: Style | None = None) -> Drawing:
    style = style or Style()
    width = style.width_of(figure) / MM_PER_INCH * POINTS_PER_INCH
    with _own_settings():
        page = lay_out(in_greys(figure) if style.grey else figure, width, style.font_size)
        drawing = Drawing((width / POINTS_PER_INCH, page.height / POINTS_PER_INCH))
        drawing.page = page
        paint(drawing, page, style.font_size)
    return drawing


def file_of(drawing: Drawing, format: str, dpi: float) -> bytes:
    if format not in FORMATS:
        raise InputError(f'A figure cannot be saved as "{format}". Choose from {listed(FORMATS)}.')
    if (pixels := drawing.get_size_inches().prod() * dpi**2) > MOST_PIXELS:
        raise InputError(
            f"The figure would have {pixels / 1e6:,.0f} million pixels, and the limit is "
            f"{MOST_PIXELS / 1e6:.0f} million. Choose a lower resolution or a smaller width."
        )
    work.checkpoint()
    drawing.savefig(stream := io.BytesIO(), format=format, dpi=dpi, metadata=_METADATA[format])
    if format != "svg":
        return stream.getvalue()
    with _own_settings():
        return with_fonts(stream.getvalue(), drawing.findobj(Text))


def figure_files(
    figure: Printable, formats: Sequence[str], style: Style | None = None
) -> dict[str, bytes]:
    """The figure in each of these formats, drawn once. The files last as long as the figure."""
    style = style or Style()
    known = _files.setdefault(figure, {})
    if missing := [format for format in formats if (style, format) not in known]:
        drawing = draw(figure, style)
        known |= {(style, format): file_of(drawing, format, style.dpi) for format in missing}
    return {format: known[style, format] for format in formats}


def figure_bytes(figure: Printable, format: str, style: Style | None = None) -> bytes:
    """The figure as a "pdf", "svg" or "png" file."""
    return figure_files(figure, [format], style)[format]
