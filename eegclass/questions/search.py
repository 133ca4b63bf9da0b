"""How few channels are enough? A forward search, run anew inside each fold's training trials.

An average or a Laplacian would hand every channel the signal of electrodes that were not chosen.
The search therefore leaves such a reference out, and keeps the recording's own.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.best_channel import merit
from eegclass.comparison.pairs import estimates
from eegclass.comparison.pipeline import Pipeline, recut, results_of
from eegclass.comparison.results import Result
from eegclass.comparison.rows import Row
from eegclass.features import Features, extract
from eegclass.models.classifiers import Fit, fit_classifier
from eegclass.plotting.colours import row_colour
from eegclass.plotting.marks import Axis, Band, Boxes, Figure, Line, Mark, Plot, Points
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, long_table
from eegclass.questions.group import Group
from eegclass.questions.plots import CURVES, chance_line, curves_plot
from eegclass.settings import Extraction
from eegclass.settings.fields import REFERENCE_METHODS
from eegclass.statistics import interval
from eegclass.table import Table
from eegclass.trials import Trials
from eegclass.words import counted, listed
from eegclass.work import slices

USUAL_MOST = 8
MOST_VALUES = 1 << 23  # of the candidates that are fitted together
CANCELLED = 0.01  # of a channel's size: what is left in the mean of average-referenced channels
FEWEST_AVERAGED = 3  # two channels may mirror each other for other reasons
PROBED_TRIALS = 20
MOST_BARS = 12
METHOD = (
    "To find the smallest montage, channels were added one by one, each chosen by "
    "cross-validation within the training trials of a fold."
)


def search(focus: Focus) -> Iterator[Answer]:
    for found in forward_search(focus.pipeline, focus.features, focus.classifier):
        steps = [(n, step.auc, step.sd) for n, step in enumerate(found.steps, 1)]
        orders = [
            (fold, place, name)
            for fold, order in enumerate(found.orders, 1)
            for place, name in enumerate(order, 1)
        ]
        tables = (
            Table("search", ("channel_count", "auc", "sd"), steps),
            Table("search-order", ("fold", "place", "channel"), orders),
        )
        yield Answer(
            [search_figure(found)],
            tables,
            of_rows=True,
            arrays=_arrays(found),
            notes=[found.reference],
            method=METHOD,
        )


def _arrays(found: "Search") -> dict[str, Labelled]:
    trials = found.steps[0].design.trials
    places = np.full((len(found.orders), len(trials.names)), np.nan)
    for fold, order in enumerate(found.orders):
        places[fold, [trials.names.index(name) for name in order]] = np.arange(len(order)) + 1
    counts = Dimension("channel_count", tuple(range(1, len(found.steps) + 1)), "Channels")
    folds = Dimension("fold", tuple(range(1, len(places) + 1)))
    return {
        "auc": Labelled(np.array([step.auc for step in found.steps]), (counts,), "AUC", 0.5),
        "place": Labelled(places, (folds, Dimension.of_channels(trials.channels))),
    }


@dataclass(frozen=True, eq=False)
class Search:
    """The search as far as it has come. Step k uses each fold's own first k channels."""

    most: int  # the number of steps when it is complete
    reference: str  # a sentence on what the channels of a montage are measured against
    steps: tuple[Result, ...] = ()
    orders: tuple[tuple[str, ...], ...] = ()  # each fold's channels, as they were added

    @property
    def intervals(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The lower and the upper ends for each step, unless class and time are confounded."""
        return None if self.steps[0].design.folds.confounded else interval(estimates(self.steps))

    @property
    def enough(self) -> int:
        """The fewest channels whose AUC lies within one standard error of the highest."""
        known = estimates(self.steps)
        best = known.auc.argmax()
        return int(np.argmax(known.auc >= known.auc[best] - np.sqrt(known.variance[best]))) + 1

    def counts(self, channels: int | None = None) -> dict[str, int]:
        """In how many folds each channel was among the first `channels`, most often first."""
        ranks = zip(*(order[:channels] for order in self.orders), strict=True)
        return dict(Counter(name for rank in ranks for name in rank).most_common())

    @property
    def summary(self) -> str:
        ends, step = self.intervals, self.steps[self.enough - 1]
        tried = f"up to {counted(len(self.steps), 'channel')}"
        if ends and ends[0].max() <= 0.5:
            return f"No set of {tried} does clearly better than chance. {self.reference}"
        return (
            f"With {counted(self.enough, 'channel')} the AUC is {step.auc:.2f}, within one "
            f"standard error of the best with {tried}. {self.reference}"
        )


def forward_search(
    pipeline: Pipeline, features: str, classifier: str | None = None, most: int = USUAL_MOST
) -> Iterator[Search]:
    """The search after each added channel. The logistic model chooses for every classifier."""
    design, name = pipeline.design, classifier or pipeline.settings.classifier[0]
    folds = len(design.folds)
    most = min(most, len(design.trials.channels))
    search = Search(most, _on_reference(pipeline), orders=((),) * folds)
    apart = design.cleans_each_fold
    measured = [_montage_features(pipeline, fold) for fold in range(folds if apart else 1)]
    values = [measured[fold if apart else 0].select(features) for fold in range(folds)]
    for size in range(1, search.most + 1):
        orders, fits = [], []
        extend = partial(_extended, pipeline, values, features, name)
        for order, fit in work.spread(extend, enumerate(search.orders)):
            orders.append(order)
            fits.append(fit)
            work.progress("Searching channels", (size - 1 + len(fits) / folds) / search.most)
        row = Row(f"best {counted(size, 'channel')}", tuple(dict.fromkeys(sum(orders, ()))))
        fit = replace(fits[0], scores=np.concatenate([fit.scores for fit in fits], -1))
        steps = *search.steps, *results_of(fit, [row], features, name, design)
        search = replace(search, steps=steps, orders=tuple(orders))
        yield search


def _extended(
    pipeline: Pipeline,
    values: list[NDArray[np.float32]],
    features: str,
    classifier: str,
    state: tuple[int, tuple[str, ...]],
) -> tuple[tuple[str, ...], Fit]:
    """A fold's channels with the next one added, and their scores on its test trials."""
    design, (fold, chosen) = pipeline.design, state

    def compute() -> tuple[tuple[str, ...], Fit]:
        picks = [design.trials.names.index(name) for name in chosen]
        picks.append(_best_addition(pipeline, values[fold], fold, picks))
        inputs, own = _side_by_side(values[fold], np.array([picks])), design.folds.only([fold])
        model = pipeline.model(classifier)
        fit = fit_classifier(model, inputs, design.targets, own, pipeline.settings)
        return (*chosen, design.trials.names[picks[-1]]), fit

    key = "search", pipeline.key, pipeline.settings.model_key(), features, classifier, state
    return pipeline.cache.get(key, compute)


def _best_addition(
    pipeline: Pipeline, values: NDArray[np.float32], fold: int, chosen: list[int]
) -> int:
    design, penalty = pipeline.design, pipeline.settings.penalty
    montages = np.array([[*chosen, new] for new in range(len(values)) if new not in chosen])
    parts = slices(len(montages), MOST_VALUES / (montages.shape[1] * values[0].size))
    merits = [
        merit(_side_by_side(values, montages[part]), design.targets, [design.inner[fold]], penalty)
        for part in parts
    ]
    return int(montages[np.concatenate(merits).argmax(), -1])


def _side_by_side(values: NDArray[np.float32], montages: NDArray[np.intp]) -> NDArray[np.float32]:
    """(channels, trials, features) → (montages, trials, features of each channel in turn)."""
    return values[montages].swapaxes(1, 2).reshape(len(montages), values.shape[1], -1)


def _montage_trials(pipeline: Pipeline) -> Trials:
    if pipeline.settings.reference not in REFERENCE_METHODS:
        return pipeline.trials
    return recut(pipeline, pipeline.trials.filter.timing, reference=())


def _montage_features(pipeline: Pipeline, fold: int) -> Features:
    if pipeline.settings.reference not in REFERENCE_METHODS:
        return pipeline.features(fold=fold)
    folds, extraction = pipeline.design.folds, pipeline.settings.only(Extraction)
    fit_on = folds.train[fold] if folds.whole_files else None
    return pipeline.cache.get(
        ("montage features", pipeline.key, fold),
        lambda: extract(_montage_trials(pipeline), extraction, fit_on=fit_on),
    )


def _on_reference(pipeline: Pipeline) -> str:
    typed = pipeline.settings.reference
    if typed and typed not in REFERENCE_METHODS:
        names = pipeline.trials.reference
        if names:
            return f"A montage also needs its reference, {listed(names)}."
    elif _is_averaged(_montage_trials(pipeline)):
        return (
            "The recording was saved with an average reference, so each channel holds signal of "
            "all electrodes. Name a --reference to score a montage that could be worn."
        )
    unused = ""
    if typed in REFERENCE_METHODS:
        unused = f", not the {'average' if typed == ('average',) else 'Laplacian'}"
    return f"A montage has the recording's own reference{unused}, and needs that electrode too."


def _is_averaged(trials: Trials) -> bool:
    """Whether the EEG channels add up to nothing."""
    eeg = trials.data[[channel.kind == "eeg" for channel in trials.channels], :PROBED_TRIALS]
    if len(eeg) < FEWEST_AVERAGED:
        return False
    return bool(eeg.mean(0).std(-1).mean() < CANCELLED * eeg.std(-1).mean())


def search_figure(search: Search) -> Figure:
    folds = len(search.orders)
    shares = {name: count / folds for name, count in search.counts(search.enough).items()}
    plots = [_curve(search, search.enough), _chosen(shares, search.enough)]
    return Figure(plots, "search", 2, search.summary)


def _curve(search: Search, marked: int) -> Plot:
    x, aucs = np.arange(1, len(search.steps) + 1), [step.auc for step in search.steps]
    ticks = tuple((size, str(size)) for size in range(1, search.most + 1))
    across = Axis("Channels", (0.6, search.most + 0.4), ticks)
    marks: list[Mark] = [chance_line(across)]
    if ends := search.intervals:
        marks.append(Band(x, *ends, "muted"))
    marks += [
        Line(x, aucs, width=2),
        Points([marked], [aucs[marked - 1]], "paper", "ink", 12, 1.5),
        Points(x, aucs),
    ]
    lowest = min(0.4, *(ends[0] if ends else aucs)) - 0.02
    title = "Held out, with 95% interval" if ends else "Held out"
    return Plot(marks, across, Axis("AUC", (lowest, 1.05)), title)


def _chosen(shares: dict[str, float], channels: int) -> Plot:
    """Bars for the share of folds that had each channel among their first `channels`."""
    names = sorted(shares, key=lambda name: -shares[name])[:MOST_BARS]
    y, widths = np.arange(len(names)), [100 * shares[name] for name in names]
    bars = Boxes(0, widths, y - 0.36, y + 0.36, [row_colour(name) for name in names], keys=names)
    down = Axis("", (max(len(names), 5) - 0.5, -0.5), tuple(enumerate(names)))
    title = "Chosen first" if channels == 1 else f"Among the first {channels}"
    return Plot([bars], Axis("Folds (%)", (0, 100)), down, title)


def of_group(group: Group) -> Answer:
    """Everyone has a montage of their own. The bars show where they agree."""
    people, (subjects, folds, channels) = group.arrays["auc"], group.arrays["place"].dimensions
    aucs, sd, places = people.mean().values, people.sd(), group.arrays["place"].values
    sizes = np.isfinite(people.values).sum(0)
    best = np.where(sizes == sizes[0], aucs, 0).argmax()  # among the counts that everyone reaches
    enough = int(np.argmax(aucs >= aucs[best] - np.nan_to_num(sd[best]) / np.sqrt(sizes[0]))) + 1
    summary = (
        f"With {counted(enough, 'channel')} of each participant's own, the mean AUC is "
        f"{aucs[enough - 1]:.2f}, within one standard error of the best."
    )
    if not group.no_test and not (people.interval()[0] > 0.5).any():
        summary = "No number of channels does clearly better than chance."
    own = (places <= enough).sum(1) / (places == 1).sum((1, 2))[:, None]
    shares = {str(name): s for name, s in zip(channels.labels, own.mean(0), strict=True) if s}
    plots = [curves_plot(people, group.title), _chosen(shares, enough)]
    orders = [
        (subjects.labels[person], folds.labels[fold], place, channels.labels[channel])
        for person, fold in np.ndindex(places.shape[:2])
        for place, channel in enumerate(np.argsort(places[person, fold]), 1)
        if places[person, fold, channel] > 0
    ]
    tables = (
        long_table("search", people.dimensions[1:], {"auc": aucs, "sd": sd}),
        Table("search-order", ("subject", "fold", "place", "channel"), orders),
        group.each_table("auc"),
    )
    caption = group.caption(summary, group.no_test, CURVES)
    return Answer([Figure(plots, "search", 2, caption)], tables, of_rows=True)
