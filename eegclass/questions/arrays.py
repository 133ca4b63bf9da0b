"""The numbers of an answer as labelled arrays, so that participants can be set side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.errors import InputError
from eegclass.features import Recipe
from eegclass.plotting.marks import Axis
from eegclass.recordings import Channel
from eegclass.recordings.positions import Position
from eegclass.settings.catalogue import BOTH
from eegclass.statistics.clusters import Clusters, in_sequence, on_scalp
from eegclass.statistics.group import mean_and_sd, t_test
from eegclass.statistics.roc import Floats
from eegclass.table import Table

Label = str | int | float
Index = tuple[int, ...]  # of one cell of an array
ROW_ANGLE = 18  # degrees between the rows of the 10-10 system, such as F, FC and C


@dataclass(frozen=True)
class Dimension:
    """Participants are matched by its labels or, if it has edges, by where its bins lie."""

    name: str  # its column in a table
    labels: tuple[Label, ...]
    title: str = ""  # on an axis
    edges: tuple[float, ...] = ()  # of bins of time or frequency: one more than the labels
    positions: tuple[Position | None, ...] = ()  # of channels
    evenly: bool = False  # its bins are drawn equally wide, as bands are

    @classmethod
    def of_channels(cls, channels: Sequence[Channel], name: str = "channel") -> "Dimension":
        names = tuple(channel.name for channel in channels)
        return cls(name, names, positions=tuple(channel.position for channel in channels))

    @classmethod
    def of_samples(cls, name: str, points: ArrayLike, title: str) -> "Dimension":
        """Rising times or frequencies. Each stands for the bin that reaches halfway to the next."""
        x = np.asarray(points, float)
        padded = np.pad(x, 1, "reflect", reflect_type="odd")
        edges = (padded[1:] + padded[:-1]) / 2
        return cls(name, tuple(x.tolist()), title, tuple(edges.tolist()))

    @classmethod
    def of_features(cls, recipe: Recipe, kind: str, name: str = "feature") -> "Dimension":
        bins = recipe.kinds[kind]
        return cls(name, bins.names(), bins.axis, bins.edges, evenly=kind != "waveform")

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def channels(self) -> list[Channel]:
        placed = zip(self.labels, self.positions, strict=True)
        return [Channel(str(name), position=position) for name, position in placed]

    @property
    def drawn_edges(self) -> NDArray[np.floating]:
        """In a figure, labels without bins stand at 0, 1, 2 …"""
        if self.edges and not self.evenly:
            return np.array(self.edges)
        return np.arange(len(self) + 1) - 0.5

    @property
    def centres(self) -> NDArray[np.floating]:
        return (self.drawn_edges[1:] + self.drawn_edges[:-1]) / 2

    @property
    def neighbours(self) -> NDArray[np.intp]:
        """(pairs, 2): the entries that touch, as bins or as channels on the scalp."""
        if not self.positions:
            return in_sequence(len(self) if self.edges else 1)
        return on_scalp(np.array([position or (np.nan,) * 3 for position in self.positions]))

    @property
    def front_to_back(self) -> list[int]:
        """Its entries in the order of an image's rows. Only channels with a position move.

        They run from the front to the back of the head, and in each row from left to right.
        """
        places = {}
        for entry, position in enumerate(self.positions):
            if position:
                right, front, up = position
                forwards = np.degrees(np.arctan2(front, np.hypot(right, up)))
                places[entry] = -round(forwards / ROW_ANGLE), right
        others = [entry for entry in range(len(self)) if entry not in places]
        return sorted(places, key=places.__getitem__) + others

    def axis(self, downwards: bool = False) -> Axis:
        if not self.edges:
            return Axis.named(self.title, [str(label) for label in self.labels], downwards)
        places = self.drawn_edges.tolist()
        ticks = tuple((x, f"{edge:.3g}") for x, edge in zip(places, self.edges, strict=True))
        return Axis(self.title, (places[0], places[-1]), ticks if self.evenly else None)

    def index_at(self, place: float) -> int:
        """The entry nearest to a place on its axis."""
        return int(np.searchsorted(self.drawn_edges[1:-1], place, "right"))


@dataclass(frozen=True, eq=False)
class Labelled:
    values: NDArray[np.floating]  # one axis for each dimension; NaN is a gap
    dimensions: tuple[Dimension, ...]
    title: str = ""  # of the values on an axis, such as "AUC" or "µV"
    chance: float | None = None  # their value without an effect; a group is tested against it
    two_sided: bool = False  # an effect may lie below chance too

    def at(self, axis: int, index: int) -> "Labelled":
        """One entry of a dimension, without that dimension."""
        others = self.dimensions[:axis] + self.dimensions[axis + 1 :]
        return replace(self, values=self.values.take(index, axis), dimensions=others)

    def cell_at(self, x: float, y: float) -> Index:
        """The row and the column nearest to a point of its image."""
        rows, columns = self.dimensions
        return rows.front_to_back[rows.index_at(y)], columns.index_at(x)

    def labels_at(self, cell: Index) -> list[Label]:
        return [each.labels[place] for each, place in zip(self.dimensions, cell, strict=True)]

    def mean(self) -> "Labelled":
        """Over the participants in the first dimension, who all count the same."""
        values = mean_and_sd(self._by_cell)[0].reshape(self.values.shape[1:])
        return replace(self, values=values, dimensions=self.dimensions[1:])

    def sd(self) -> Floats:
        return mean_and_sd(self._by_cell)[1].reshape(self.values.shape[1:])

    def interval(self) -> tuple[Floats, Floats]:
        """The ends of the mean's 95% t interval."""
        low, high, _ = t_test(self._by_cell)
        return low.reshape(self.values.shape[1:]), high.reshape(self.values.shape[1:])

    @property
    def _by_cell(self) -> Floats:
        return self.values.reshape(len(self.values), -1).T


def by_kind(
    values: NDArray, channels: Sequence[Channel], recipe: Recipe, features: str
) -> dict[str, Labelled]:
    """Values (channels, features) as one array for each kind of feature, titled by its unit."""
    arrays = {}
    for kind in recipe.kinds if features == BOTH else [features]:
        part = values[:, recipe.columns(kind)] if features == BOTH else values
        dimensions = Dimension.of_channels(channels), Dimension.of_features(recipe, kind)
        arrays[kind] = Labelled(part, dimensions, recipe.kinds[kind].unit)
    return arrays


def cluster_columns(clusters: Clusters | None, shape: Index) -> dict[str, NDArray]:
    """Each cell's cluster, counted from 1, and that cluster's p. Other cells have neither."""
    member = clusters.member if clusters else np.full(shape, -1)
    p = clusters.p.tolist() if clusters else []
    numbers = np.array([*range(1, len(p) + 1), None])
    return {"cluster": numbers[member], "p_cluster": np.array([*p, None])[member]}


def long_table(
    name: str,
    dimensions: Iterable[Dimension],
    columns: Mapping[str, ArrayLike],
    head: Mapping[str, Any] | None = None,
) -> Table:
    """A row for each cell: the `head` that all share, the cell's labels, and its `columns`."""
    dimensions, head = list(dimensions), head or {}
    places = product(*(dimension.labels for dimension in dimensions))
    numbers = zip(*(np.ravel(values).tolist() for values in columns.values()), strict=True)
    rows = [
        (*head.values(), *labels, *(None if n != n else n for n in own))
        for labels, own in zip(places, numbers, strict=True)
    ]
    return Table(name, (*head, *(dimension.name for dimension in dimensions), *columns), rows)


def side_by_side(arrays: Mapping[str, Labelled]) -> tuple[Labelled, list[str]]:
    """Each participant's array as one, and notes on what it took. What someone lacks is NaN."""
    first, notes, shared = next(iter(arrays.values())), [], []
    for versions in zip(*(array.dimensions for array in arrays.values()), strict=True):
        common = _common_bins(versions) if versions[0].edges else _all_labels(versions)
        shared.append(common)
        if any(each.edges != common.edges for each in versions):
            notes.append(
                "Participants differ in their bins, so all were averaged into the coarsest, over "
                "the range that everyone has."
            )
        elif any(len(each) < len(common) for each in versions) and common.positions:
            notes.append("A channel's numbers come from those who have it.")
    values = np.empty((len(arrays), *map(len, shared)), first.values.dtype)
    for number, array in enumerate(arrays.values()):
        own = array.values
        for axis, (source, common) in enumerate(zip(array.dimensions, shared, strict=True)):
            own = np.moveaxis(_moved(np.moveaxis(own, axis, -1), source, common), -1, axis)
        values[number] = own
    dimensions = Dimension("subject", tuple(arrays)), *shared
    return replace(first, values=values, dimensions=dimensions), notes


def _common_bins(versions: Sequence[Dimension]) -> Dimension:
    """Of the bins that lie where everyone has some, those of whoever has the fewest."""
    start, end = max(each.edges[0] for each in versions), min(each.edges[-1] for each in versions)

    def shared_part(dimension: Dimension) -> Dimension:
        middles = np.add(dimension.edges[1:], dimension.edges[:-1]) / 2
        first, stop = np.searchsorted(middles, (start, end))
        labels, edges = dimension.labels[first:stop], dimension.edges[first : stop + 1]
        return replace(dimension, labels=labels, edges=edges)

    common = min(map(shared_part, versions), key=len)
    if not common.labels:
        raise InputError(f"The participants have no {common.name} in common.")
    return common


def _all_labels(versions: Sequence[Dimension]) -> Dimension:
    """Those that anyone has, in the order of whoever has the most."""
    labels, positions = {}, {}
    for dimension in sorted(versions, key=len, reverse=True):
        for place, key in enumerate(_keys(dimension)):
            if key not in labels:
                labels[key] = dimension.labels[place]
                if dimension.positions:
                    positions[key] = dimension.positions[place]
    return replace(versions[0], labels=tuple(labels.values()), positions=tuple(positions.values()))


def _keys(dimension: Dimension) -> Sequence[Label]:
    """Letter case does not tell channels apart."""
    if dimension.positions:
        return [str(label).casefold() for label in dimension.labels]
    return dimension.labels


def _moved(values: NDArray, source: Dimension, common: Dimension) -> NDArray:
    """Values (…, source) as (…, common). A new bin is the mean of the old by their overlap."""
    if source == common:
        return values
    if common.edges:
        known = np.isfinite(values)
        total, covered = (_integrals(v, source, common) for v in (np.nan_to_num(values), known))
        return total / np.where(covered >= np.diff(common.edges) / 2, covered, np.nan)
    place = {key: number for number, key in enumerate(_keys(common))}
    moved = np.full((*values.shape[:-1], len(common)), np.nan)
    moved[..., [place[key] for key in _keys(source)]] = values
    return moved


def _integrals(values: NDArray, source: Dimension, common: Dimension) -> NDArray:
    """Over each common bin: the differences of the running integral at their edges."""
    old = np.array(source.edges)
    new = np.clip(common.edges, old[0], old[-1])
    inside = np.searchsorted(old[1:-1], new)  # the old bin that each new edge lies in
    up_to_ends = np.cumsum(values * np.diff(old), -1)
    return np.diff(up_to_ends[..., inside] - values[..., inside] * (old[inside + 1] - new))
