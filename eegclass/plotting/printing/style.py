"""How a figure is to be printed."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from eegclass.settings.model import Frozen

if TYPE_CHECKING:  # a project holds a style, and must open before NumPy has loaded
    from eegclass.plotting.panels import Printable

FORMATS = "pdf", "svg", "png"
CAPTION = ".caption.txt"  # after the name of a figure
MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
SINGLE, DOUBLE = 85.0, 180.0  # mm: columns that most journals take
WIDTHS, FONT_SIZES, RESOLUTIONS = (40, 400), (5, 24), (72, 1200)


class Style(Frozen):
    width: float | None = Field(default=None, ge=WIDTHS[0], le=WIDTHS[1])  # mm
    font_size: float = Field(default=8, ge=FONT_SIZES[0], le=FONT_SIZES[1])  # points
    dpi: int = Field(default=300, ge=RESOLUTIONS[0], le=RESOLUTIONS[1])
    grey: bool = False

    def width_of(self, figure: "Printable") -> float:
        """Unless a width is given, one plot of a fixed shape gets one column, and others two."""
        if self.width:
            return self.width
        plots: Any = getattr(figure, "plots", ())
        return SINGLE if len(plots) == 1 and plots[0].axes and plots[0].aspect else DOUBLE
