"""What an analysis gives: immutable, and small enough to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.rows import Row
from eegclass.inference import LEVEL
from eegclass.models.classifiers import Cost
from eegclass.scoring import Folds, inner_folds
from eegclass.settings import Request, Settings
from eegclass.trials import Trials
from eegclass.words import counted
from eegclass.work import remembered

Sentences = Mapping[tuple[str, str], tuple[str, ...]]  # by features and classifier


class Cell(NamedTuple):
    """The place of a result in the table."""

    channels: str
    features: str
    classifier: str = "logistic"


@dataclass(frozen=True, eq=False)
class Design:
    """What all the results of one table share."""

    trials: Trials  # without their signal: `data` has no channels
    folds: Folds
    case: str = "trial"  # what is classified, or else "participant"

    @classmethod
    def of(cls, trials: Trials, folds: Folds) -> "Design":
        return cls(trials.without_signal(), folds)

    @cached_property
    def targets(self) -> NDArray[np.bool_]:
        """(targets, trials): the second of two classes, or else each class against the rest."""
        return self.targets_of(self.trials.label)

    def targets_of(self, labels: NDArray[np.integer]) -> NDArray[np.bool_]:
        """(..., trials) → (..., targets, trials)."""
        classes = len(self.trials.classes)
        return labels[..., None, :] == np.arange(int(classes == 2), classes)[:, None]

    @remembered
    def inner(self) -> list[Folds]:
        """For each fold, the folds within its training trials."""
        return [inner_folds(self.folds, self.trials.label, k) for k in range(len(self.folds))]

    @property
    def cleans_each_fold(self) -> bool:
        """Whether clipping and whitening are fitted anew for each held-out file."""
        return self.folds.whole_files and len(self.folds) > 1

    @property
    def scheme(self) -> str:
        """Such as "10 folds"."""
        folds = self.folds
        if len(folds) == 1:
            return f"tested on {counted(int(folds.test.sum()), 'held-out trial')}"
        if folds.whole_files:
            return f"each of {len(folds)} files left out"
        times = f", {folds.repeats} times" if folds.repeats > 1 else ""
        return counted(len(folds.first_repeat), "fold") + times

    @property
    def notes(self) -> tuple[str, ...]:
        return self.trials.notes + self.folds.notes

    @property
    def measure(self) -> str:
        """What a result's headline is."""
        return "AUC ± SD over folds" if len(self.folds) > 1 else "AUC on the test recordings"

    @property
    def contrast(self) -> str:
        """Such as "T1 (23) vs T2 (22)"."""
        sizes = np.bincount(self.trials.label)
        return " vs ".join(f"{c} ({n})" for c, n in zip(self.trials.classes, sizes, strict=True))

    @property
    def summary(self) -> str:
        trials = self.trials
        dropped = f" ({len(trials.dropped)} dropped)" if trials.dropped else ""
        return " · ".join(
            [
                counted(len(trials), "trial") + dropped,
                self.scheme,
                f"{round(trials.tmin, 2):g} to {round(trials.tmax, 2):g} s",
                f"{trials.band[0]:.3g} to {trials.band[1]:.3g} Hz",
            ]
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """The average of the folds' ROC curves, and their SD at each false positive rate."""

    fpr: NDArray[np.floating]
    tpr: NDArray[np.floating]
    sd: NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Result:
    """One model, cross-validated."""

    row: Row
    features: str
    classifier: str
    design: Design
    scores: NDArray[np.floating]  # (targets, entries): held-out log-odds
    target_auc: NDArray[np.floating]  # (targets, folds)
    curve: Curve
    auc: float  # the mean over targets and folds
    sd: float  # over folds; 0 with test files, which make one fold
    cost: Cost

    @cached_property
    def cell(self) -> Cell:
        return Cell(self.row.name, self.features, self.classifier)

    @property
    def fold_auc(self) -> NDArray[np.floating]:
        return self.target_auc.mean(0)

    @cached_property
    def headline(self) -> str:
        return f"{self.auc:.2f}" + (f" ± {self.sd:.2f}" if len(self.design.folds) > 1 else "")


@dataclass(frozen=True)
class Evidence:
    """How far an AUC can be trusted. What is not computed, or not valid, is None."""

    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    p_corrected: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_corrected is not None and self.p_corrected <= LEVEL


@dataclass(frozen=True, eq=False)
class Comparison:
    """The table, as far as it has been computed."""

    request: Request
    design: Design
    rows: tuple[Row, ...]
    results: tuple[Result, ...] = ()
    evidence: Mapping[Cell, Evidence] = field(default_factory=dict)
    luck: float | None = None  # the AUC that the best channel reaches on shuffled labels
    needed: float | None = None  # an AUC above this survives the correction
    chosen: tuple[Result, ...] = ()  # the best channel of each fold, by its training trials
    best_rows: tuple[Result, ...] = ()  # likewise the best row, for the waveform and the spectrum
    sentences: Sentences = field(default_factory=dict)  # they stand above the results
    cautions: tuple[str, ...] = ()  # notes on the results, beyond those on the design

    @cached_property
    def cells(self) -> dict[Cell, Result]:
        return {result.cell: result for result in self.results}

    @property
    def features(self) -> tuple[str, ...]:
        return self.request.settings.features

    @property
    def classifiers(self) -> tuple[str, ...]:
        return self.request.settings.classifier

    @property
    def main_features(self) -> str:
        return self.request.settings.main_features

    @property
    def findings(self) -> tuple[str, ...]:
        return main_findings(self.sentences, self.request.settings)

    def findings_on(self, features: str) -> tuple[str, ...]:
        return self.sentences.get((features, self.classifiers[0]), ())

    @property
    def notes(self) -> tuple[str, ...]:
        return self.cautions + self.design.notes

    @property
    def in_order(self) -> list[Result]:
        """The results row by row."""
        cells = product((row.name for row in self.rows), self.features, self.classifiers)
        return [result for cell in cells if (result := self.cells.get(Cell(*cell)))]

    @property
    def with_nested(self) -> list[Result]:
        """The results, and then those that are chosen inside the training folds."""
        return [*self.in_order, *self.chosen, *self.best_rows]

    def of_classifier(self, classifier: str) -> "Comparison":
        """The same table, as if this were its only classifier."""
        if self.classifiers == (classifier,):
            return self
        results, chosen, best_rows = (
            tuple(result for result in part if result.classifier == classifier)
            for part in (self.results, self.chosen, self.best_rows)
        )
        request = self.request.but(settings=self.request.settings.but(classifier=classifier))
        own = replace(self, request=request, results=results, chosen=chosen, best_rows=best_rows)
        tested = any(self.evidence.get(result.cell, Evidence()).p for result in results[:1])
        return own if tested else replace(own, luck=None, needed=None)

    @property
    def complete(self) -> bool:
        """Whether every cell has its AUC."""
        return len(self.results) == len(self.rows) * len(self.features) * len(self.classifiers)

    def column(self, features: str, classifier: str | None = None) -> dict[str, Result]:
        """The results of one column by row name, in the order of the rows."""
        return dict(self._columns.get((features, classifier or self.classifiers[0]), {}))

    @cached_property
    def _columns(self) -> dict[tuple[str, str], dict[str, Result]]:
        place = {row.name: number for number, row in enumerate(self.rows)}
        columns: dict[tuple[str, str], dict[str, Result]] = {}
        for result in sorted(self.results, key=lambda result: place[result.row.name]):
            columns.setdefault(result.cell[1:], {})[result.row.name] = result
        return columns

    def significant(self, result: Result) -> bool:
        evidence = self.evidence.get(result.cell)
        return evidence is not None and evidence.significant

    def text(self, result: Result | None) -> str:
        """What a cell says: "0.94 ± 0.08 *"."""
        return result.headline + " *" * self.significant(result) if result else ""

    def best_first(self, features: Sequence[str] = (), classifier: str | None = None) -> list[str]:
        """Row names: combinations, then channels by their best AUC in these columns, or any."""
        columns = [self.column(name, classifier) for name in features or self.features]
        singles = [row.name for row in self.rows if row.single]
        singles.sort(key=lambda name: -max((c[name].auc for c in columns if name in c), default=0))
        return [row.name for row in self.rows if not row.single] + singles

    def leading(self, features: str) -> list[str]:
        """The rows to show until the user picks some: combinations and the best channels."""
        singles = [result for result in self.column(features).values() if result.row.single]
        best = sorted(singles, key=lambda result: -result.auc)[: leaders(len(singles))]
        return [row.name for row in self.rows if not row.single] + [r.row.name for r in best]


def main_findings(sentences: Sentences, settings: Settings) -> tuple[str, ...]:
    """Those of the column that is fixed beforehand, for each classifier."""
    columns = ((settings.main_features, name) for name in settings.classifier)
    return tuple(dict.fromkeys(text for column in columns for text in sentences.get(column, ())))


def leaders(channels: int) -> int:
    """How many channels stand out unless the user picks: all of a headband's, or else two."""
    return channels if channels <= 4 else 2
