"""The steps from a request to results. Each is cached on its input and the settings it reads."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.cache import Cache
from eegclass.comparison.control_features import Values, control_features
from eegclass.comparison.results import Design, Result
from eegclass.comparison.rows import Row, combinable, table_rows
from eegclass.features import Features, extract
from eegclass.files import stamps
from eegclass.models.classifiers import Fit, fit_classifier
from eegclass.models.combiners import mixing_of
from eegclass.models.combiners.stacked import ExpertFeatures, measure_experts
from eegclass.models.logistic import TOLERANCE
from eegclass.recordings import Recording, open_recording
from eegclass.recordings.guard import saying_if_cut_short
from eegclass.settings import Cleaning, Extraction, Reading, Request, Settings
from eegclass.settings.catalogue import COMBINERS, CONCATENATED, load
from eegclass.settings.fields import Splitting
from eegclass.statistics import Folds, fold_auc, pooled_auc, split_trials
from eegclass.trials import Trials, cut_trials
from eegclass.trials.filters import Timing
from eegclass.work import checkpoint, remembered, slices

Value = TypeVar("Value")
MOST_CLEANINGS = 4  # each is a whole set of features, so many held-out files must share them
MOST_HELD = 64 << 20  # bytes of signal
BATCH_SIZE = 64_000  # channels × trials: enough to keep the solver busy, few enough to stream


class Pipeline:
    """One request's way through the steps. It keeps what it has computed, cached or not."""

    def __init__(
        self,
        request: Request,
        cache: Cache | None = None,
        in_memory: Sequence[Recording] = (),
        estimators: Mapping[str, object] | None = None,
        test_in_memory: Sequence[Recording] = (),
    ) -> None:
        self.request = request
        self.settings = request.settings
        self.cache = cache or Cache()
        self.estimators = estimators or {}  # the user's own, by their names in the settings
        self._in_memory = tuple(in_memory)
        self._test_in_memory = tuple(test_in_memory)
        self._kept: dict[Hashable, Any] = {}
        self._holds_signals = False

    def kept(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """From the cache, and for as long as this pipeline lives even if the cache forgets it."""
        if key not in self._kept:
            self._kept[key] = self.cache.get(key, compute)
        return self._kept[key]

    def but(self, **settings: object) -> "Pipeline":
        """The same recordings under other settings."""
        request = self.request.but(settings=self.settings.but(**settings))
        own = Pipeline(request, self.cache, self._in_memory, self.estimators, self._test_in_memory)
        if self._holds_signals and own.settings.only(Reading) == self.settings.only(Reading):
            own._opened, own._holds_signals = self._opened, True
        return own

    def hold_signals(self) -> bool:
        """Copy the signals into memory if they are small, and say whether they were.

        No later step then depends on the files, or on arrays that the user may change.
        """
        if sum(4 * len(each.channels) * each.samples for each in self.recordings) <= MOST_HELD:
            self._opened = [(recording.held(), version) for recording, version in self._opened]
            self._holds_signals = True
        return self._holds_signals

    @remembered
    def _opened(self) -> list[tuple[Recording, Hashable]]:
        """The recordings to train on, then those to test on, each with its version."""
        files = [*(self._in_memory or self.request.files), *self._tested]
        readings = self.settings.only(Reading).for_each(len(files))
        return [
            (file, file) if isinstance(file, Recording) else open_cached(file, reading, self.cache)
            for file, reading in zip(files, readings, strict=True)
        ]

    @property
    def _tested(self) -> Sequence[Recording | Path]:
        return self._test_in_memory or self.request.test_files

    @property
    def recordings(self) -> list[Recording]:
        return [recording for recording, _ in self._opened]

    @remembered
    def _trials_key(self) -> Hashable:
        marks = tuple(self.request.marks_of(recording.path) for recording in self.recordings)
        versions = tuple(version for _, version in self._opened)
        return versions, self.request.classes, marks, self.settings.only(Cleaning)

    @remembered
    def key(self) -> Hashable:
        """Stands for the trials, features and folds, in the keys of the steps that follow."""
        return self._design_key, self.settings.only(Extraction)

    @remembered
    def _design_key(self) -> Hashable:
        return self._trials_key, len(self._tested), self.settings.only(Splitting)

    @remembered
    def trials(self) -> Trials:
        return self.cache.get(
            ("trials", self._trials_key),
            lambda: cut_trials(self.recordings, self.request, cache=self.cache),
        )

    @remembered
    def design(self) -> Design:
        def split() -> Design:
            trials, baseline = self.trials, self.settings.baseline
            trained = len(self._opened) - len(self._tested)
            held_out = trials.file >= trained if self._tested else None
            with saying_if_cut_short(trials.notes):
                folds = split_trials(trials, self.settings, baseline=baseline, held_out=held_out)
            return Design.of(trials, folds)

        return self.cache.get(("design", self._design_key), split)

    @remembered
    def rows(self) -> tuple[Row, ...]:
        rows = table_rows(self.design.trials.channels, self.settings.combine)
        columns = list(product(self.settings.features, self.settings.classifier))
        return tuple(row for row in rows if any(row.has(*column) for column in columns))

    def with_usable_combinations(self) -> tuple["Pipeline", list[str]]:
        """Without those that need a channel which these recordings lack, and a note for each."""
        kept, notes = combinable(self.settings.combine, self.design.trials.channels)
        return self.but(combine=kept) if notes else self, notes

    @remembered
    def _cleanings(self) -> list[slice]:
        """The runs of folds that share their clipping and mixing."""
        count = len(self.design.folds)
        return slices(
            count, ceil(count / MOST_CLEANINGS) if self.design.cleans_each_fold else count
        )

    def cleaning_trials(self, fold: int | None) -> NDArray[np.bool_] | None:
        """The trials that a fold's features are fitted on: all (None), but no held-out file.

        Without a `fold` they are those of the final model.
        """
        folds = self.design.folds
        if not folds.whole_files or (fold is None and len(folds) > 1):
            return None
        sharing = next(part for part in self._cleanings if (fold or 0) < part.stop)
        return np.logical_and.reduce(folds.train[sharing])

    def parts_of(self, folds: Folds, first: int = 0) -> list[tuple[int, Folds]]:
        """Those of the folds that share their features, each part with its first fold.

        The `folds` stand for the design's from the `first` on.
        """
        if len(self._cleanings) == 1:
            return [(first, folds)]
        numbers = range(first, first + len(folds))
        parts = ([n for n in numbers if part.start <= n < part.stop] for part in self._cleanings)
        return [(own[0], folds.only([n - first for n in own])) for own in parts if own]

    def features(self, combiner: str = CONCATENATED, fold: int | None = None) -> Features:
        """Clipping and mixing are fitted on the trials that `cleaning_trials` gives."""
        fit_on = self.cleaning_trials(fold)
        key = "features", self._features_key, combiner, _bits(fit_on)
        return self.kept(key, lambda: self.measure(combiner, fit_on))

    def expert_features(self, fold: int | None = None) -> ExpertFeatures:
        """Those of the combined model, fitted on the same trials as `features`."""
        fit_on = self.cleaning_trials(fold)
        key = "expert features", self._features_key, _bits(fit_on)
        # Those of several cleanings are large and are needed one at a time, so none is held on to.
        fetch = self.cache.get if self.design.cleans_each_fold else self.kept
        return fetch(key, lambda: self.measure_experts(fit_on))

    @remembered
    def _features_key(self) -> Hashable:
        return self._trials_key, self.settings.only(Extraction)

    def measure(self, combiner: str, fit_on: NDArray[np.bool_] | None) -> Features:
        extraction = self.settings.only(Extraction)
        return extract(self.trials, extraction, mixing=mixing_of(combiner), fit_on=fit_on)

    def measure_experts(
        self, fit_on: NDArray[np.bool_] | None, channels: slice = slice(None)
    ) -> ExpertFeatures:
        trials, clip = self.trials, self.settings.clip
        return measure_experts(
            trials.data[channels], trials.rate, trials.band, fit_on=fit_on, clip=clip
        )

    def control_features(self) -> Mapping[str, Values | str]:
        def cut(**settings: object) -> Trials:
            request = self.but(**settings).request
            return cut_trials(self.recordings, request, screen=False, cache=self.cache)

        return control_features(self.recordings, self.design.trials, cut)

    def with_eyes_removed(self) -> "Pipeline":
        return self.but(eyes="regress") if self.settings.eyes == "keep" else self

    def prepare(self, rows: Iterable[Row]) -> None:
        """Extract these rows' features on all cores, before threads each do so for themselves."""
        for combiner in dict.fromkeys(row.combiner for row in rows if row.plain):
            for first, _ in self.parts_of(self.design.folds):
                self.features(combiner, first)

    def inputs(
        self, rows: Sequence[Row], features: str, fold: int | None = None
    ) -> NDArray[np.float32]:
        """(rows, trials, features) for rows of one size, with their channels side by side."""
        index = {channel.name: i for i, channel in enumerate(self.design.trials.channels)}
        picks = np.array([[index[name] for name in row.channels] for row in rows])
        values = self.features(rows[0].combiner, fold).select(features)
        joined = np.empty((len(rows), values.shape[1], picks.shape[1], values.shape[2]), np.float32)
        for place, channels in enumerate(picks.T):
            joined[:, :, place] = values[channels]
        return joined.reshape(len(rows), values.shape[1], -1)

    def model(self, classifier: str) -> object:
        """The user's estimator of this name, or else the name."""
        return self.estimators.get(classifier, classifier)

    def fit(
        self,
        rows: Sequence[Row],
        features: str,
        classifier: str,
        targets: NDArray,
        folds: Folds | None = None,
        *,
        first: int = 0,
        settings: Settings | None = None,
        tolerance: float = TOLERANCE,
    ) -> Fit:
        """Fit rows of one size to each set of labels (sets, trials), on the design's folds.

        Other `folds` stand for the design's from the `first` on, with the same or other masks.
        Other `settings` may change the model, but not the trials or the features.
        """
        folds = self.design.folds if folds is None else folds
        model, settings = self.model(classifier), settings or self.settings
        fits = [
            fit_classifier(
                model, self.inputs(rows, features, fold), targets, own, settings, tolerance
            )
            for fold, own in self.parts_of(folds, first)
        ]
        return replace(fits[0], scores=np.concatenate([fit.scores for fit in fits], -1))

    def score(self, rows: Sequence[Row], features: str, classifier: str) -> list[Result]:
        """Cross-validate rows of one size as a batch."""

        def compute() -> list[Result]:
            if not rows[0].plain:
                own_model = load(COMBINERS[rows[0].combiner].model)
                return [own_model(self, row, features, classifier) for row in rows]
            fit = self.fit(rows, features, classifier, self.design.targets)
            return results_of(fit, rows, features, classifier, self.design)

        checkpoint()
        key = self.key, self.settings.model_key(), tuple(rows), features, classifier
        return self.kept(("score", key), compute)


def results_of(
    fit: Fit, rows: Sequence[Row], features: str, classifier: str, design: Design
) -> list[Result]:
    """A result for each row that was fitted to the design's targets."""
    scores = fit.scores
    aucs = pooled_auc(scores, design.targets, design.folds).mean(1).tolist()
    by_fold = fold_auc(scores, design.targets, design.folds).mean(1)
    return [
        Result(row, features, classifier, design, scores[i], aucs[i], by_fold[i], fit.cost)
        for i, row in enumerate(rows)
    ]


def _bits(mask: NDArray[np.bool_] | None) -> bytes | None:
    return None if mask is None else np.packbits(mask).tobytes()


def open_cached(path: Path, reading: Reading, cache: Cache) -> tuple[Recording, Hashable]:
    """A recording, and a version that changes when any of its files does."""

    def read() -> tuple[Recording, Hashable]:
        recording = open_recording(path, reading)
        return recording, version(recording)

    def version(recording: Recording) -> Hashable:
        return reading, stamps([recording.path, *recording.parts])

    key = "recording", path, reading
    recording, known = cache.get(key, read)
    return (recording, known) if known == version(recording) else cache.put(key, read())


def recut(pipeline: Pipeline, timing: Timing, **settings: object) -> Trials:
    """The design's own trials and channels, though rejection might now pick others."""

    def compute() -> Trials:
        own, request = pipeline.design.trials, pipeline.but(**settings).request
        cut = cut_trials(
            pipeline.recordings, request, timing=timing, screen=False, cache=pipeline.cache
        )
        data = cut.data
        if len(cut) != len(own) or cut.names != own.names:
            place = {where: i for i, where in enumerate(zip(cut.file, cut.onset, strict=True))}
            kept = [place[where] for where in zip(own.file, own.onset, strict=True)]
            data = data[np.ix_([cut.names.index(name) for name in own.names], kept)]
        return replace(own, data=data, filter=cut.filter)

    return pipeline.cache.get(("recut", pipeline.key, timing, *settings.items()), compute)


def batches(pipeline: Pipeline, classifier: str) -> list[list[Row]]:
    """The plain rows in groups that are solved together: channels first, then each combination."""
    singles = [row for row in pipeline.rows if row.single]
    most = BATCH_SIZE / len(pipeline.design.trials) if classifier == "logistic" else 1
    groups = [singles[part] for part in slices(len(singles), most)]
    return groups + [[row] for row in pipeline.rows if row.plain and not row.single]
