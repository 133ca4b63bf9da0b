"""The rows of the table: single channels and combinations of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eegclass.errors import InputError
from eegclass.recordings import Channel
from eegclass.settings.catalogue import BEST_CHANNEL, COMBINERS, CONCATENATED
from eegclass.words import listed

# The letters that begin a 10-20 name. Intermediate rows go with the lobe that they are named for.
_LOBES = {
    "frontal": "fp afp af aff f ffc",
    "central": "fc fcc c ccp cp",
    "parietal": "cpp p ppo",
    "occipital": "po poo o oi i",
    "temporal": "fft ft ftt t ttp tp tpp",
}
_TEN_TWENTY = re.compile(r"([a-z]+?)(z|\d+h?)")
MIDLINE = 0.008  # m: an electrode this close to the midline is on neither side
# Other names go by position, in radii of the head: how far to the side, or else to the front.
TEMPORAL_FROM = 0.85
FRONT_TO_BACK = ("frontal", 0.5), ("central", -0.5), ("parietal", -0.8)


@dataclass(frozen=True)
class Row:
    name: str
    channels: tuple[str, ...]
    combiner: str = CONCATENATED

    @property
    def single(self) -> bool:
        return self.channels == (self.name,)

    @property
    def plain(self) -> bool:
        """Whether it is a classifier of its channels' features, and no model of its own."""
        return not COMBINERS[self.combiner].model

    def has(self, features: str, classifier: str) -> bool:
        """Whether the table has this cell."""
        combiner = COMBINERS[self.combiner]
        in_column = not combiner.columns or features in combiner.columns
        return in_column and (not combiner.classifiers or classifier in combiner.classifiers)


def table_rows(channels: Sequence[Channel], combine: Sequence[str]) -> tuple[Row, ...]:
    names = tuple(channel.name for channel in channels)
    rows = [Row(combiner.row, names, name) for name, combiner in COMBINERS.items()]
    rows = [row for row in rows if len(names) > 1 or row.combiner != BEST_CHANNEL]
    singles = [Row(name, (name,)) for name in names]
    for text in combine:
        row = combination(text, channels)
        if row not in rows + singles:
            if any(row.name == other.name for other in rows + singles):
                raise InputError(f'"{row.name}" already names a row. Give "{text}" another name.')
            rows.append(row)
    return (*rows, *singles)


def combination(text: str, channels: Sequence[Channel]) -> Row:
    """The row for "C3+C4", "motor=C3+Cz+C4" or a region such as "central"."""
    known = {_typed(c.label): c.name for c in channels if c.label}
    known |= {_typed(c.name): c.name for c in channels}
    if _typed(text) not in known and (members := regions(channels).get(_typed(text))):
        return Row(_typed(text), members)
    name, _, rest = text.partition("=")
    for title, parts in ("", text), (name.strip(), rest):
        if members := _members(parts.split("+"), known):
            members = tuple(dict.fromkeys(members))
            return Row(title or "+".join(members), members)
    unknown = [part.strip() for part in (rest or text).split("+") if _typed(part) not in known]
    raise InputError(
        f'Cannot combine "{text}": no usable channel or region is named "{unknown[0]}". '
        f"The channels are {listed(channel.name for channel in channels)}."
    )


def _typed(name: str) -> str:
    return name.strip().casefold()


def _members(parts: list[str], known: dict[str, str]) -> tuple[str, ...] | None:
    """The channels that the parts spell, where a channel's own name may hold a plus sign."""
    members: list[str] = []
    start = 0
    for stop in range(1, len(parts) + 1):
        if name := known.get(_typed("+".join(parts[start:stop]))):
            members.append(name)
            start = stop
    return tuple(members) if start == len(parts) else None


def regions(channels: Sequence[Channel]) -> dict[str, tuple[str, ...]]:
    """The usual regions of the scalp that hold any of these channels."""
    found: dict[str, list[str]] = {name: [] for name in [*_LOBES, "left", "right"]}
    for channel in channels:
        if channel.position is not None:
            found[_lobe(channel.name, *channel.position)].append(channel.name)
            if abs(channel.position[0]) > MIDLINE:
                found["right" if channel.position[0] > 0 else "left"].append(channel.name)
    return {name: tuple(members) for name, members in found.items() if members}


def _lobe(name: str, right: float, front: float, up: float) -> str:
    if match := _TEN_TWENTY.fullmatch(name.casefold()):
        for lobe, rows in _LOBES.items():
            if match[1] in rows.split() and match[2] in {"z", *map(str, range(1, 11))}:
                return lobe
    radius = (right**2 + front**2 + up**2) ** 0.5 or 1.0
    if abs(right) > TEMPORAL_FROM * radius:
        return "temporal"
    return next((lobe for lobe, edge in FRONT_TO_BACK if front > edge * radius), "occipital")


def combinable(texts: Sequence[str], channels: Sequence[Channel]) -> tuple[list[str], list[str]]:
    """The combinations that these channels allow, and a note for each of the others."""
    kept, notes = [], []
    for text in texts:
        try:
            combination(text, channels)
            kept.append(text)
        except InputError:
            notes.append(f'"{text}" is left out, as a channel of it is absent or unusable.')
    return kept, notes
