"""Colours that colour-blind readers can tell apart, on white and on dark ground."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.words import with_minus

PAPER = {"ink": "#1c2430", "muted": "#667085", "faint": "#aeb6c2", "paper": "#ffffff"}

# For classes: Okabe and Ito's palette, without black and yellow, and with an olive and a violet.
VERMILION = "#d55e00"
SERIES = ("#1f7fc4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#999933", "#8f63d2")
# For channels: one colour of each hue, all clearly apart from those of the first four classes.
CHANNELS = ("#00b8c8", "#80621f", "#9470f5", "#b82a8c", "#66aa00", "#ff8877")
COMBINED = ("#d0264f", "#5f7296")  # so that none takes the colour of its channels
ALIKE = 70  # a distance in red, green and blue, under which two thin lines look the same
DIVERGING = ("#2166ac", "#6bacd1", "#c9e0ee", "#f6f6f4", "#fbd3b8", "#e5825f", "#b2182b")
SEQUENTIAL = ("#f6f6f4", "#fde0a8", "#f59b4c", "#cf4a35", "#6e1237")

STRONG = SEQUENTIAL[3]  # stands for whatever beats luck
# On a dark ground, what is weak must be dark and what is strong must be bright.
ON_DARK = {
    DIVERGING: ("#8cc4f2", "#4a86bd", "#2b4762", "#262c35", "#654035", "#c25b3c", "#ff9873"),
    SEQUENTIAL: ("#262c35", "#57482c", "#a3642e", "#ea7550", "#ffc2a8"),
}
# Shares of a scale's full strength: the most for what luck explains, and the least for the rest.
PALE, VIVID = 0.15, 0.36
PALE_MAP = 0.3  # a little more, so that the pattern of a map can still be made out
FULL_AT = 0.95  # the AUC that has the strongest colour

# With this start value the channels most often seen together (C3, Cz and C4; Fz, Cz, Pz and Oz;
# O1, Oz and O2; the four of a Muse; pairs such as F7 and F8) all differ in colour.
_HASH_START = 381
_FIXED = {
    "combined": "ink",
    "best channel": COMBINED[0],
    "all decorrelated": COMBINED[1],
    "all": VERMILION,
}


def row_colour(name: str) -> str:
    """It follows from the name alone, so a channel keeps it in every view, recording and export."""
    palette = COMBINED if re.search(r"[+ ]|^[a-z]{4,}$", name) else CHANNELS
    return (
        _FIXED.get(name) or palette[zlib.crc32(name.lower().encode(), _HASH_START) % len(palette)]
    )


def row_colours(names: Iterable[str]) -> dict[str, str]:
    """For rows that are drawn together. One whose own colour is taken by an earlier gets a spare.

    So does a combination that would look like a channel. More rows than there are colours are grey.
    """
    usual = {name: row_colour(name) for name in names}
    of_channels = [colour for colour in usual.values() if colour in CHANNELS]
    colours: dict[str, str] = {}
    for name, own in usual.items():
        taken = list(colours.values())
        if own in COMBINED and any(_distance(own, other) < ALIKE for other in of_channels):
            colours[name] = _spare([*taken, *of_channels])
        else:
            colours[name] = _spare(taken) if own in taken else own
    return colours


def _spare(taken: list[str]) -> str:
    """The free colour that lies furthest from its nearest neighbour among those taken."""

    def distance(colour: str) -> float:
        return min(_distance(colour, other) for other in taken)

    for palette in CHANNELS, SERIES[2:], SERIES[:2]:  # the usual two classes' colours go last
        if free := [colour for colour in palette if colour not in taken]:
            return max(free, key=distance)
    return "muted"


def _distance(first: str, second: str) -> float:
    return math.dist(_rgb(first), _rgb(second))


def _rgb(colour: str) -> bytes:
    return bytes.fromhex(PAPER.get(colour, colour)[1:])


def series_colour(number: int) -> str:
    """For classes, pins and whatever else is numbered."""
    return SERIES[number % len(SERIES)]


def dashes(colours: Iterable[str]) -> list[int]:
    """A dash pattern for each line, so that lines which share a colour still differ."""
    seen: Counter[str] = Counter()
    patterns = []
    for colour in colours:
        patterns.append(seen[colour] % 5)
        seen[colour] += 1
    return patterns


@dataclass(frozen=True)
class Scale:
    label: str
    low: float
    high: float
    colours: tuple[str, ...] = DIVERGING

    @classmethod
    def of_auc(cls, values: ArrayLike, beats_luck: ArrayLike | None = None) -> "Scale":
        """Centred on chance. Below the lowest of the values that beat luck, it stays pale.

        Without `beats_luck` the colour grows evenly.
        """
        aucs = np.asarray(values, float)
        furthest = np.nanmax(np.abs(aucs - 0.5), initial=0.3)
        reach = min(0.5, float(np.ceil(furthest * 10 - 1e-6)) / 10)
        if beats_luck is None:
            return cls("AUC", 0.5 - reach, 0.5 + reach)
        steps = np.linspace(0.5 - reach, 0.5 + reach, 255)
        least = np.min(aucs[np.asarray(beats_luck, bool)], initial=np.inf) - reach / 254
        return cls("AUC", 0.5 - reach, 0.5 + reach, tuple(auc_fills(steps, steps >= least)))

    @classmethod
    def about_zero(cls, label: str, reach: float) -> "Scale":
        reach = float(f"{reach:.2g}") or 1.0
        return cls(label, -reach, reach)

    def paled(self) -> "Scale":
        """For the parts of a map that luck explains."""
        steps = np.linspace(-PALE_MAP, PALE_MAP, 255)
        return replace(self, colours=tuple(Scale("", -1, 1, self.colours).fills(steps)))

    @property
    def ticks(self) -> tuple[tuple[float, str], ...]:
        values = self.low, (self.low + self.high) / 2, self.high
        return tuple((value, with_minus(f"{value:.3g}")) for value in values)

    def rgba(self, values: ArrayLike) -> NDArray[np.uint8]:
        """(...) → (..., 4). NaN is transparent."""
        level = np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), 0, 1)
        return _levels(self.colours)[np.nan_to_num(np.rint(level * 254), nan=255).astype(np.uint8)]

    def fills(self, values: ArrayLike) -> list[str]:
        digits = self.rgba(np.ravel(values)).tobytes().hex()
        return ["#" + digits[start : start + 6] for start in range(0, len(digits), 8)]


def auc_fills(aucs: ArrayLike, beats_luck: ArrayLike) -> list[str]:
    """An AUC has one strong colour and one pale one, whatever table it stands in."""
    lead = np.clip((np.asarray(aucs, float) - 0.5) / (FULL_AT - 0.5), -1, 1)
    pale = PALE * np.clip(1.5 * lead, -1, 1)
    return Scale("", -1, 1).fills(np.where(beats_luck, VIVID + (1 - VIVID) * lead**2, pale))


@cache
def fills_on_dark() -> dict[str, str]:
    """For each colour of the scales, the one that takes its place on a dark ground."""
    steps, found = np.linspace(0, 1, 255), dict[str, str]()
    for light, dark in ON_DARK.items():
        found |= zip(*(Scale("", 0, 1, each).fills(steps) for each in (light, dark)), strict=True)
        found |= zip(light, dark, strict=True)
    return found


@lru_cache(64)
def _levels(colours: tuple[str, ...]) -> NDArray[np.uint8]:
    """255 steps through the colours, then transparency: (256, 4)."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    steps = np.linspace(0, len(stops) - 1, 255)
    table = np.zeros((256, 4), np.uint8)
    table[:255, :3] = np.transpose([np.interp(steps, range(len(stops)), c) for c in stops.T])
    table[:255, 3] = 255
    return table


def lightness(colour: str) -> float:
    """From 0 to 255."""
    red, green, blue = _rgb(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def ink_on(fill: str, themed: Callable[[str], str] = str) -> str:
    """The colour of text that is easier to read on this fill, as a theme shows the two."""
    return max("ink", "paper", key=lambda text: contrast(themed(text), themed(fill)))


@lru_cache(2048)
def contrast(first: str, second: str) -> float:
    """The ratio of the Web Content Accessibility Guidelines, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    parts = np.array(list(_rgb(colour))) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return float(linear @ (0.2126, 0.7152, 0.0722))
