"""What the questions about the signal itself share: its trials, class means and their plots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline
from eegclass.errors import InputError
from eegclass.features import spectra
from eegclass.plotting.colours import series_colour
from eegclass.plotting.marks import Axis, Band, Line, Mark, Plot
from eegclass.questions.arrays import Dimension, Labelled, cluster_columns, long_table
from eegclass.questions.group import Group
from eegclass.statistics.clusters import Clusters
from eegclass.statistics.estimates import LEVEL
from eegclass.statistics.roc import Floats
from eegclass.table import Table
from eegclass.trials import Trials

BEFORE = 0.2  # seconds before the event that are shown, where the recordings have them
HIGHEST_SHOWN = 60  # Hz, unless the band reaches further; it takes in the mains
LEAST_POWER = 1e-12  # µV²/Hz; keeps the logarithm finite
LEAST_SHARE = 0.75  # of each class's trials, which another way of cutting them must keep


def cut_again(pipeline: Pipeline, **changes: object) -> Trials | None:
    """The analysed trials and channels under other settings, if the recordings allow that."""
    trials = pipeline.design.trials
    try:
        other = pipeline.but(reject=None, **changes).trials
    except InputError:
        return None
    analysed = set(zip(trials.file.tolist(), trials.onset.tolist(), strict=True))
    places = zip(other.file.tolist(), other.onset.tolist(), strict=True)
    keep = np.array([place in analysed for place in places])
    sizes = np.bincount(other.label[keep], minlength=len(trials.classes))
    too_few = (sizes < LEAST_SHARE * np.bincount(trials.label)).any()
    if too_few or not set(trials.names) <= set(other.names):
        return None
    if keep.all() and other.names == trials.names:
        return other
    rows = np.array([other.names.index(name) for name in trials.names])
    own = {name: getattr(other, name)[keep] for name in ("label", "file", "onset", "event")}
    return replace(other, data=other.data[np.ix_(rows, keep)], channels=trials.channels, **own)


def timed_to_events(pipeline: Pipeline) -> bool:
    """Pieces of long events or of whole files have no moment in common."""
    return not pipeline.design.trials.in_pieces


@dataclass(frozen=True, eq=False)
class Means:
    """Means over trials, with what their intervals need. Arrays are (channels, classes, points)."""

    mean: Floats
    variance: Floats  # over trials
    counts: NDArray[np.intp]  # (classes,)
    dimensions: tuple[Dimension, Dimension, Dimension]
    unit: str

    @classmethod
    def of(cls, values: NDArray, trials: Trials, along: Dimension, unit: str) -> "Means":
        """`values` is (channels, trials, points)."""
        labels = range(len(trials.classes))
        mean = [[rows[trials.label == n].mean(0, float) for n in labels] for rows in values]
        variance = [
            [rows[trials.label == n].var(0, float, ddof=1) for n in labels] for rows in values
        ]
        dimensions = (
            Dimension.of_channels(trials.channels),
            Dimension("class", trials.classes),
            along,
        )
        return cls(np.array(mean), np.array(variance), np.bincount(trials.label), dimensions, unit)

    @property
    def x(self) -> Floats:
        return np.array(self.dimensions[2].labels, float)

    @property
    def labelled(self) -> Labelled:
        return Labelled(self.mean, self.dimensions, self.unit)

    def row(self, channel: str) -> int:
        return self.dimensions[0].labels.index(channel)

    @property
    def reach(self) -> Floats:
        """Half the 95% interval of each mean."""
        counts = self.counts[:, None]
        return _critical_t(counts - 1) * np.sqrt(self.variance / counts)

    def difference(self, target: int) -> tuple[Floats, Floats]:
        """A class minus the others, and half its 95% interval by Welch: (channels, points)."""
        weights = contrast(len(self.counts), target)[:, None]
        counts = self.counts[:, None]
        shares = weights**2 * self.variance / counts + np.finfo(np.float32).tiny
        freedom = shares.sum(1) ** 2 / (shares**2 / (counts - 1)).sum(1)
        return (weights * self.mean).sum(1), _critical_t(freedom) * np.sqrt(shares.sum(1))

    def table(self, name: str, column: str) -> Table:
        reach = self.reach
        columns = {column: self.mean, "ci_low": self.mean - reach, "ci_high": self.mean + reach}
        return long_table(name, self.dimensions, columns)

    def difference_table(self, name: str, target: int) -> Table:
        mean, reach = self.difference(target)
        columns = {"difference": mean, "ci_low": mean - reach, "ci_high": mean + reach}
        return long_table(name, self.dimensions[::2], columns)

    def classes_plot(
        self, channel: str, under: Sequence[Mark] = (), legend: bool = True, title: str = ""
    ) -> Plot:
        row, marks = self.row(channel), list(under)
        means, reaches = self.mean[row], self.reach[row]
        for label, name in enumerate(self.dimensions[1].labels):
            colour, mean, reach = series_colour(label), means[label], reaches[label]
            entry = f"{name} ({self.counts[label]:,})" if legend else ""
            marks.append(Band(self.x, mean - reach, mean + reach, colour, 0.2))
            marks.append(Line(self.x, mean, colour, 1.5, label=entry))
        y = Axis.around(self.unit, means - reaches, means + reaches)
        return Plot(marks, self.axis, y, title or channel)

    def difference_plot(self, channel: str, target: int, unit: str) -> Plot:
        mean, reach = (each[self.row(channel)] for each in self.difference(target))
        marks: list[Mark] = [
            Line(self.axis.limits, (0, 0), "muted", dash=1),
            Band(self.x, mean - reach, mean + reach),
            Line(self.x, mean, "ink", 1.5),
        ]
        title = f"{channel}: {contrast_name(self.dimensions[1].labels, target)}"
        return Plot(marks, self.axis, Axis.around(unit, mean - reach, mean + reach, 0), title)

    @property
    def axis(self) -> Axis:
        return Axis.around(self.dimensions[2].title, self.x, margin=0)


def evoked_means(pipeline: Pipeline) -> Means:
    def compute() -> Means:
        trials = pipeline.trials
        if timed_to_events(pipeline) and trials.tmin > -BEFORE:
            trials = cut_again(pipeline, tmin=-BEFORE, tmax=trials.tmax) or trials
        along = Dimension.of_samples("time", trials.times, "Time (s)")
        return Means.of(trials.data, trials, along, "µV")

    return pipeline.cache.get(("evoked means", pipeline.key), compute)


def spectrum_means(pipeline: Pipeline) -> Means:
    """Before the filter, so that they show what lies outside the band too."""

    def compute() -> Means:
        trials = cut_again(pipeline, filter=False) or pipeline.trials
        frequencies, power = spectra(trials.data, trials.rate)
        highest = max(HIGHEST_SHOWN, 1.5 * pipeline.design.trials.band[1])
        shown = (frequencies > 0) & (frequencies <= highest)
        along = Dimension.of_samples("frequency", frequencies[shown], "Frequency (Hz)")
        decibels = 10 * np.log10(np.maximum(power[..., shown], LEAST_POWER))
        return Means.of(decibels, trials, along, "Power (dB)")

    return pipeline.cache.get(("spectrum means", pipeline.key), compute)


def _critical_t(freedom: NDArray) -> Floats:
    from scipy.special import stdtrit

    return stdtrit(freedom, 1 - LEVEL / 2)


def contrast(classes: int, target: int) -> Floats:
    """The weights of the class means that give one class minus the mean of the others."""
    weights = np.full(classes, -1 / (classes - 1))
    weights[target] = 1
    return weights


def contrast_name(classes: Sequence[object], target: int) -> str:
    return f"{classes[target]} − {classes[0] if len(classes) == 2 else 'the others'}"


def with_difference(means: Labelled, target: int) -> Labelled:
    """Class means (channels, classes, …), with the target minus the others as one more class."""
    channels, classes, *others = means.dimensions
    difference = np.tensordot(contrast(len(classes), target), means.values, (0, 1))
    values = np.concatenate([means.values, difference[:, None]], 1)
    names = Dimension("class", (*classes.labels, contrast_name(classes.labels, target)))
    return replace(means, values=values, dimensions=(channels, names, *others))


def group_difference(group: Group, people: Labelled) -> Labelled:
    """Of (participants, channels, classes, …), everyone's target class minus the others."""
    weights = contrast(len(group.classes), group.classes.index(group.target))
    values = np.tensordot(weights, people.values, (0, 2))
    return replace(people.at(2, 0), values=values, chance=0, two_sided=True)


def group_table(
    name: str, column: str, people: Labelled, clusters: Clusters | None = None
) -> Table:
    """The mean over participants with its 95% interval, and the clusters of a difference."""
    mean, (low, high) = people.mean(), people.interval()
    columns = {column: mean.values, "ci_low": low, "ci_high": high}
    if people.chance is not None:
        columns |= cluster_columns(clusters, low.shape)
    return long_table(name, mean.dimensions, columns)


def on_one_scale(plots: Sequence[Plot]) -> list[Plot]:
    """Channels can then be compared by eye."""
    limits = min(plot.y.limits[0] for plot in plots), max(plot.y.limits[1] for plot in plots)
    return [replace(plot, y=replace(plot.y, limits=limits)) for plot in plots]
