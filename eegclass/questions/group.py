"""Participants' answers side by side, and the usual rule for summing them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eegclass.comparison import Cell
from eegclass.plotting.colours import Scale, row_colour
from eegclass.plotting.marks import Figure
from eegclass.questions.answer import MOST_SHOWN, Answer
from eegclass.questions.arrays import Dimension, Index, Labelled, cluster_columns, long_table
from eegclass.questions.plots import (
    CURVES,
    POINTS,
    cell_text,
    channel_image,
    clusters_caption,
    curves_plot,
    image_plot,
    points_plot,
    strongest_row,
)
from eegclass.statistics.clusters import Clusters, group_clusters
from eegclass.statistics.estimates import LEVEL
from eegclass.table import Cells, Table, printed
from eegclass.words import counted

AVERAGED = "Results were averaged over participants, who all counted the same."


@dataclass(frozen=True, eq=False)
class Group:
    """What a group rule is given."""

    question: str  # its name, which its files take
    subjects: tuple[str, ...]
    arrays: Mapping[str, Labelled]  # those of the answers, with the participant as first dimension
    classes: tuple[str, ...]
    row: str  # that the answers are about, if there is one
    selected: tuple[str, ...]  # the rows that should stand out
    features: str
    classifier: str
    target: str  # the class that is set against the others
    seed: int = 0
    no_test: str = ""  # why the group cannot be tested, if it cannot
    notes: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # the channels of the first selected row, the best first

    @property
    def title(self) -> str:
        contrast = f"{' vs '.join(self.classes)}, {counted(len(self.subjects), 'participant')}"
        return f"{self.row}: {contrast}" if self.row else contrast

    @property
    def cell(self) -> Cell:
        return Cell(self.row, self.features, self.classifier)

    def by_kind(self, score: str) -> dict[str, Labelled]:
        """The arrays named such as "r waveform" and "r spectrum", by their kind of feature."""
        own = (name for name in self.arrays if name.startswith(f"{score} "))
        return {name.removeprefix(f"{score} "): self.arrays[name] for name in own}

    def caption(self, *sentences: str) -> str:
        return " ".join(filter(None, [*sentences, *self.notes]))

    def clusters(self, people: Labelled) -> Clusters | None:
        """Where the group's mean differs from chance, if that can be tested."""
        if people.chance is None or self.no_test:
            return None
        neighbours = [dimension.neighbours for dimension in people.dimensions[1:]]
        effects = people.values.astype(float) - people.chance
        return group_clusters(effects, neighbours, self.seed, two_sided=people.two_sided)

    def on_test(self, clusters: Clusters | None, shown_as: str) -> str:
        return clusters_caption(clusters, shown_as, "sign flip") if clusters else self.no_test

    def shown_channels(self, channels: Dimension) -> list[int]:
        """The selected ones, or else the best of the selected combination."""
        for names in self.selected, self.members:
            if places := [channels.labels.index(n) for n in names if n in channels.labels]:
                return places[:MOST_SHOWN]
        return list(range(len(channels)))[:MOST_SHOWN]

    def each_table(self, *columns: str) -> Table:
        """Everyone's own numbers, from arrays of the same dimensions, without their gaps."""
        arrays = [self.arrays[name] for name in columns]
        names = [dimension.name for dimension in arrays[0].dimensions]
        return Table(f"{self.question}-participants", (*names, *columns), _Rows(arrays))


class _Rows(Sequence[Cells]):
    """The cells that have a value. Everyone's maps would be large as tuples, so none is kept."""

    def __init__(self, arrays: Sequence[Labelled]) -> None:
        self._arrays, self._known = arrays, np.flatnonzero(np.isfinite(arrays[0].values))

    def __len__(self) -> int:
        return len(self._known)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        cell = tuple(map(int, np.unravel_index(self._known[index], self._arrays[0].values.shape)))
        return *self._arrays[0].labels_at(cell), *(a.values.item(cell) for a in self._arrays)


def mean(group: Group) -> Answer:
    """For an answer whose first array is a curve, named values, a map, or a map for each channel.

    If the array states its value by chance, it gets a cluster test.
    """
    column, people = next(iter(group.arrays.items()))
    average, clusters = people.mean(), group.clusters(people)
    numbers = {column: average.values, "sd": people.sd()}
    if people.chance is not None:
        numbers |= cluster_columns(clusters, average.values.shape)
    tables = long_table(group.question, average.dimensions, numbers), group.each_table(column)
    answer = Answer([], tables, method=method_of(people, clusters))
    if average.values.ndim == 3:
        return replace(answer, figures=_map_of_each_channel(group, people, clusters))
    if average.values.ndim == 2 and len(average.values) > 1:
        return _as_map(group, people, clusters, answer)
    if average.values.ndim == 2:
        people = people.at(1, 0)
    if people.dimensions[1].edges:
        significant = clusters.significant.ravel() if clusters else None
        plot = curves_plot(people, group.title, row_colour(group.row or "all"), significant)
        caption = group.caption(CURVES, group.on_test(clusters, "Shaded"))
    else:
        plot, caption = points_plot(people, group.title), group.caption(POINTS)
    return replace(answer, figures=[Figure([plot], group.question, caption=caption)])


def _as_map(group: Group, people: Labelled, clusters: Clusters | None, answer: Answer) -> Answer:
    """The mean as an image, and beside it everyone's own values along one of its rows."""
    average = people.mean()
    caption = group.caption("The mean over participants.", group.on_test(clusters, "Outlined"))

    def figures(row: int, marked: Index | None = None) -> list[Figure]:
        image = image_plot(average, _scale(average), group.title, clusters, marked)
        rows = average.dimensions[0]
        name = f"{rows.name.capitalize()} {rows.labels[row]}" if rows.edges else rows.labels[row]
        significant = clusters.significant[row] if clusters else None
        each = curves_plot(people.at(1, row), str(name), row_colour(str(name)), significant)
        return [
            Figure([image], group.question, caption=caption),
            Figure([each], f"{group.question}-participants", caption=f"One row. {CURVES}"),
        ]

    def at(x: float, y: float) -> Answer:
        cell = average.cell_at(x, y)
        return replace(whole, figures=figures(cell[0], cell))

    def describe(_: str, x: float, y: float) -> str:
        cell = average.cell_at(x, y)
        return cell_text(", ".join(map(str, average.labels_at(cell))), average, clusters, cell)

    whole = replace(answer, figures=figures(strongest_row(people)), describe=describe, at=at)
    return whole


def _map_of_each_channel(group: Group, people: Labelled, clusters: Clusters | None) -> list[Figure]:
    average, maps, curves = people.mean(), [], []
    for channel in group.shown_channels(average.dimensions[0]):
        own, name = people.at(1, channel), str(average.dimensions[0].labels[channel])
        maps.append(channel_image(average, channel, _scale(average), clusters))
        row = strongest_row(own)
        rows = own.dimensions[1]
        title = f"{name}, {rows.title or rows.name}: {printed(rows.labels[row], rows.name)}"
        curves.append(curves_plot(own.at(1, row), title, row_colour(name)))
    caption = group.caption(f"The mean of {group.title}.", group.on_test(clusters, "Outlined"))
    return [
        Figure(maps, group.question, caption=caption),
        Figure(curves, f"{group.question}-participants", caption=f"One row. {CURVES}"),
    ]


def method_of(people: Labelled, clusters: Clusters | None) -> str:
    if not clusters:
        return AVERAGED
    what = "Differences between classes" if people.two_sided else f"Maps of {people.title}"
    sides = "two" if people.two_sided else "one"
    return (
        f"{AVERAGED} {what} were tested against {people.chance:g} with a cluster permutation test "
        f"over participants (Maris and Oostenveld, 2007): neighbouring cells with a {sides}-sided "
        f"p < {LEVEL} in a one-sample t-test formed clusters, whose sums of t were compared with "
        f"the largest in each of {counted(clusters.permutations, 'sign flip')} of participants."
    )


def _scale(average: Labelled) -> Scale:
    """A mean holds less noise than one recording, so its AUCs may fill a narrower scale."""
    middle = average.chance or 0
    reach = float(np.nanmax(abs(average.values - middle)))
    if average.title == "AUC":
        reach = max(0.1, float(np.ceil(reach * 20)) / 20)
        return Scale("AUC", middle - reach, middle + reach)
    return Scale.about_zero(average.title, reach)
