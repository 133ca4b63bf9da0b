"""A figure as plain data. The window and the exporter both draw exactly this.

Colours are "#rrggbb" or a role that the renderer fills in: "ink", "muted", "faint" or "paper".
Widths and sizes are in pixels of an ordinary screen. All text is plain text. A key names what a
mark stands for, such as a row of the table, so that the window can answer a hover or a click.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.plotting.colours import Scale
from eegclass.words import with_minus

# Lengths of ink and gap, in line widths.
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.6), (5, 1.5, 1, 1.5), (8, 2))


@dataclass(frozen=True, eq=False)
class Line:
    x: ArrayLike
    y: ArrayLike  # NaN lifts the pen
    colour: str = "ink"
    width: float = 1
    dash: int = 0  # index into DASHES
    alpha: float = 1
    label: str = ""  # if given, the line enters the legend
    key: str = ""


@dataclass(frozen=True, eq=False)
class Band:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str = "ink"
    alpha: float = 0.14

    @classmethod
    def about(cls, x: ArrayLike, mean: NDArray, reach: NDArray, colour: str) -> "Band":
        """mean ± reach, for a rate or an AUC, which stays between 0 and 1."""
        return cls(x, np.maximum(mean - reach, 0), np.minimum(mean + reach, 1), colour, 0.12)


@dataclass(frozen=True, eq=False)
class Points:
    x: ArrayLike
    y: ArrayLike
    fill: str | Sequence[str] | None = "ink"  # one colour, or one for each point
    edge: str | None = None
    size: float = 6
    edge_width: float = 1
    keys: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Boxes:
    """Bars, cells and shaded spans. The four sides broadcast against each other."""

    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    fill: str | Sequence[str] | None = "muted"
    edge: str | None = None
    alpha: float = 1
    keys: Sequence[str] = ()

    def sides(self) -> NDArray[np.float64]:
        """(boxes, 4): left, right, bottom, top."""
        sides = np.broadcast_arrays(self.left, self.right, self.bottom, self.top)
        return np.array(sides, float).reshape(4, -1).T


@dataclass(frozen=True, eq=False)
class Image:
    """Values (rows, columns); the first row lies at y[0], and NaN is transparent."""

    values: NDArray[np.floating]
    x: tuple[float, float]
    y: tuple[float, float]
    scale: Scale
    disc: bool = False  # smoothed, and cut to the circle inside its edges


@dataclass(frozen=True, eq=False)
class Texts:
    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    colour: str | Sequence[str] = "ink"
    size: float = 1  # relative to the figure's font
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True, eq=False)
class Span:
    """A shaded stretch of the x axis, which the window lets the user drag."""

    start: float
    stop: float
    key: str


Mark = Line | Band | Points | Boxes | Image | Texts | Span


def _multiples(step: float, low: float, high: float) -> NDArray[np.float64]:
    """Adding 0 turns −0 into 0."""
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] = (0, 1)  # may fall, to put the first row on top
    ticks: tuple[tuple[float, str], ...] | None = None  # None: round numbers
    kept: tuple[str, ...] = ()  # names that stay when others must be left out

    @classmethod
    def around(cls, label: str, *values: ArrayLike, margin: float = 0.05) -> "Axis":
        flat = np.concatenate([np.ravel(part) for part in values])
        flat = flat[np.isfinite(flat)]
        low, high = (float(flat.min()), float(flat.max())) if flat.size else (0.0, 1.0)
        room = margin * (high - low) if high > low else 0.5
        return cls(label, (low - room, high + room))

    @classmethod
    def named(
        cls, label: str, names: Sequence[str], downwards: bool = False, kept: Iterable[str] = ()
    ) -> "Axis":
        """An axis with one name at each of 0, 1, 2 … Renderers thin names that do not fit."""
        limits = (len(names) - 0.5, -0.5) if downwards else (-0.5, len(names) - 0.5)
        return cls(label, limits, tuple(enumerate(names)), tuple(kept))

    def placed(self, room: int) -> tuple[tuple[float, str], ...]:
        """The ticks to draw where `room` labels fit."""
        room = max(room, 2)
        if self.ticks is not None:
            return self._thinned(self.ticks, max(1, ceil(len(self.ticks) / room)))
        low, high = sorted(self.limits)
        least = (high - low) / min(room, 7)
        steps = 10 ** np.floor(np.log10(least)) * np.r_[0.5, 1, 2, 5, 10]
        values = _multiples(steps[steps >= least][0], low, high)
        if len(values) < 2:  # one number gives no scale
            finer = _multiples(steps[steps < least][-1], low, high)
            values = finer[:: max(1, len(finer) // 2)]
        return tuple((value, with_minus(f"{value:g}")) for value in values.tolist())

    def _thinned(
        self, ticks: tuple[tuple[float, str], ...], every: int
    ) -> tuple[tuple[float, str], ...]:
        """The kept names first, and then the others wherever `every` places are free."""
        places = {name: place for place, (_, name) in enumerate(ticks)}
        shown: list[int] = []
        for place in [*(places[n] for n in self.kept if n in places), *range(len(ticks))]:
            if every == 1 or all(abs(place - other) >= every for other in shown):
                shown.append(place)
        return tuple(ticks[place] for place in sorted(set(shown)))


@dataclass(frozen=True, eq=False)
class Plot:
    marks: Sequence[Mark]  # drawn in this order
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    aspect: float | None = None  # width over height of the plotting area; None fills the room
    axes: bool = True
    scale: Scale | None = None  # a colour bar beside the plot
    legend_title: str = ""  # says what the numbers in the legend are
    legend_inside: bool = False  # in the lower right corner, if it fits there

    @property
    def legend(self) -> list[Line]:
        return [mark for mark in self.marks if isinstance(mark, Line) and mark.label]


@dataclass(frozen=True, eq=False)
class Figure:
    plots: Sequence[Plot]  # row by row
    name: str  # for a file name, such as "roc"
    columns: int | None = None  # None: as many as suit the room
    caption: str = ""
    scale: Scale | None = None  # one colour bar for all the plots

    def grid(self, shape: float) -> tuple[int, int]:
        """The rows and columns that make the plots largest in a room of this width over height."""
        count = max(1, len(self.plots))
        aspect = (self.plots[0].aspect if self.plots else None) or 1.5
        columns = self.columns or max(
            range(1, count + 1), key=lambda n: min(shape / n / aspect, 1 / ceil(count / n))
        )
        return ceil(count / columns), columns
