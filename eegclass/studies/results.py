"""What a study gives: a little plain data for each participant, and the group's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import factorial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison import Cell, Control, Evidence, Pair, ResultTable, Row, Scored
from eegclass.comparison.held_out import HeldOut
from eegclass.comparison.record import Record
from eegclass.comparison.result_table import CONFOUNDED, Accuracy, Curve
from eegclass.files import Stamp
from eegclass.recordings import Channel
from eegclass.settings import Request
from eegclass.settings.request import DESIGNS
from eegclass.statistics import LEVEL
from eegclass.statistics.estimates import curve_band
from eegclass.statistics.group import mean_and_sd, t_test
from eegclass.studies.plan import Plan
from eegclass.table import known
from eegclass.words import counted
from eegclass.work import remembered

Floats = NDArray[np.floating]
MOST_STEPS = 500  # of a curve that is kept; finer ones could not be seen


class Problem(str):
    """The message on a run that is left out, with the run's file."""

    file: Path | None = None

    @classmethod
    def of(cls, text: str, file: Path | None) -> "Problem":
        problem = cls(text)
        problem.file = file
        return problem


@dataclass(frozen=True, eq=False)
class Outcome:
    """One participant's table, or the single table of classes that belong to participants."""

    subject: str
    cells: tuple[Cell, ...]
    numbers: Floats  # (cells, columns of auc.csv from `auc` on), with NaN where there is none
    curves: Floats  # (cells, steps): the true positive rate above each negative trial
    combinations: tuple[Row, ...]  # the rows that are no single channel
    channels: tuple[Channel, ...]
    classes: tuple[str, ...]
    trials: int
    records: tuple[Record, ...]  # of each participant in it
    sides: tuple[float, float]  # the negative and the positive blocks
    folding: tuple[str, ...]  # the sentences of the methods on the folds
    permutations: int
    controls: tuple[Control, ...] = ()
    confounds: tuple[str, ...] = ()  # a sentence on each trait that goes with participants' classes
    confounded: bool = False
    too_small: str = ""
    simulated: bool = False
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] | None = None  # of the recordings; None where the design has not said
    problems: tuple[Problem, ...] = ()  # why runs were left out
    digests: tuple[str, ...] = ()  # of each run's trials, to know a copy by
    # (cells, …): with one participant left out, the AUC under each renaming of the classes; with
    # classes of participants, the held-out probability of each participant.
    extra: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    # The held-out trials, as `HeldOut` has them, for the cells of the combinations alone. Those of
    # every channel would take many times the memory of all the rest.
    files: tuple[str, ...] = ()
    entries: Floats = field(default_factory=lambda: np.zeros((0, 5)))
    scores: Floats = field(default_factory=lambda: np.zeros((0, 2, 1, 0)))

    @property
    def held_out(self) -> HeldOut:
        names = {row.name for row in self.combinations}
        cells = [cell for cell in self.cells if cell.channels in names]
        return HeldOut(cells, self.classes, self.files, self.entries, self.scores.__getitem__)


@dataclass(frozen=True, eq=False)
class GroupResult:
    """One cell of the group's table. Every participant counts the same, whatever their trials."""

    study: "Study" = field(repr=False)
    row: Row
    cell: Cell
    auc: float
    spread: float | None  # over participants; with classes of participants, over folds
    subjects: int
    trials: int
    fold_mean: float
    accuracy: Accuracy

    @property
    def headline(self) -> str:
        if self.spread is None:
            return f"{self.auc:.2f}"
        return f"{self.auc:.2f} ± {self.spread:.2f}"

    @property
    def measure(self) -> str:
        return self.study.measure

    @property
    def details(self) -> str:
        return counted(self.subjects, "participant")

    @remembered
    def points(self) -> tuple[Floats, Floats]:
        """The mean of the participants' curves, whose area is the mean AUC."""
        heights = self.study.heights(self.cell)
        return np.repeat(self.study.edges, 2), _stepped(np.mean(heights, 0, float))

    @remembered
    def curve(self) -> Curve:
        study, (fpr, tpr) = self.study, self.points
        if study.between:
            return Curve(fpr, tpr, *curve_band(fpr, tpr, *study.outcomes[0].sides))
        if self.subjects == 1 or not study.evidence:
            return Curve(fpr, tpr, tpr, tpr)
        low, high, _ = t_test(study.heights(self.cell).T, shared_training=study.across)
        return Curve(fpr, tpr, _stepped(low), _stepped(high))


class Individual(NamedTuple):
    outcome: Outcome
    auc: float
    evidence: Evidence
    accuracy: Accuracy


def _stepped(heights: Floats) -> Floats:
    return np.r_[0, np.repeat(np.clip(heights, 0, 1), 2), 1]


@dataclass(frozen=True, eq=False)
class Study(ResultTable[GroupResult]):
    """The table of a group, as far as it has been computed."""

    plan: Plan
    outcomes: tuple[Outcome, ...] = ()
    subjects: tuple[str, ...] = ()  # those with results, in the order of the plan
    problems: tuple[tuple[str, str], ...] = ()  # a participant, and what of theirs was left out
    reused: int = 0  # outcomes that came from the store
    complete: bool = False  # the tests, the findings and what follows are there
    pairs: tuple[Pair, ...] = ()
    notes: tuple[str, ...] = ()
    on_one_grid: tuple[str, ...] = ()  # what it took to give all the same rate, channels and length
    read: tuple[Stamp, ...] = ()  # the recordings, as they were when the study began
    prevalence: str = ""  # a sentence on the share of people who have the effect

    null_maximum = needed = None  # they differ from one participant to the next

    @property
    def request(self) -> Request:
        return self.plan.request

    @property
    def between(self) -> bool:
        return self.plan.design == "between"

    @property
    def across(self) -> bool:
        return self.plan.design == "across"

    @property
    def averaged(self) -> bool:
        return not self.between

    @property
    def findings(self) -> tuple[str, ...]:
        return (*super().findings, self.prevalence) if self.prevalence else super().findings

    @property
    def lasting(self) -> bool:
        """Whether a second run would leave out the same. A worker that died might not again."""
        return all(isinstance(why, Problem) for _, why in self.problems)

    @property
    def left_out(self) -> Mapping[str, str]:
        return {}

    @property
    def records(self) -> list[Record]:
        return [record for outcome in self.outcomes for record in outcome.records]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcomes[0].classes if self.outcomes else ()

    @property
    def simulated(self) -> bool:
        return any(outcome.simulated for outcome in self.outcomes)

    @property
    def summary(self) -> str:
        people = counted(len(self.subjects), "participant")
        parts = " vs ".join(self.classes), people, self.plan.which_runs, DESIGNS[self.plan.design]
        return " · ".join(filter(None, parts))

    @property
    def measure(self) -> str:
        return "AUC ± SD over folds" if self.between else "Mean AUC ± SD over participants"

    @property
    def testable(self) -> bool:
        """Drift lifts every confounded participant above chance, so the group would seem real."""
        confounded = self.plan.design == "within" and any(o.confounded for o in self.outcomes)
        return len(self.outcomes) > 1 and not confounded

    @property
    def smallest_p(self) -> float:
        count = len(self.outcomes)
        if self.across:  # renaming everyone's classes alike refits the same model
            return float(factorial(len(self.classes))) ** (1 - count)
        return 0.5**count

    @property
    def no_claim(self) -> str:
        if self.between:
            return self.outcomes[0].too_small
        if len(self.outcomes) == 1:
            return "One participant is too few for a group test."
        if not self.testable:
            return CONFOUNDED
        if self.smallest_p > LEVEL:
            return f"{len(self.subjects)} participants are too few for any p to reach {LEVEL}."
        return ""

    @property
    def shortfall(self) -> str:
        """Says that a study is partial, if it is."""
        lost = {subject for subject, _ in self.problems} - set(self.subjects)
        runs = sum(subject not in lost for subject, _ in self.problems)
        counts = {"participant": len(lost), "run": runs}
        parts = [counted(count, what) for what, count in counts.items() if count]
        return f"This study is incomplete: it leaves out {' and '.join(parts)}." if parts else ""

    def usable_request(self, subject: str) -> Request:
        """A participant's analysis without the runs that were left out, unless all were."""
        request = next(p.request for p in self.plan.participants if p.subject == subject)
        lost = {why.file for _, why in self.problems if isinstance(why, Problem)}
        usable = [file for file in request.files if file not in lost]
        # Several files of events go with the recordings by their order.
        return request.but(files=usable) if usable and len(request.settings.events) < 2 else request

    def of_classifier(self, classifier: str) -> "Study":
        if self.classifiers == (classifier,):
            return self
        request = self.request.but(settings=self.settings.but(classifier=classifier))
        return replace(self, plan=replace(self.plan, request=request))

    @remembered
    def channels(self) -> tuple[Channel, ...]:
        """Those that anyone has. Letter case does not tell channels apart."""
        known: dict[str, Channel] = {}
        for outcome in self.outcomes:
            for channel in outcome.channels:
                known.setdefault(channel.name.casefold(), channel)
        return tuple(known.values())

    @remembered
    def rows(self) -> tuple[Row, ...]:
        """A combination lists the channels of the first participant who has it."""
        rows: dict[str, Row] = {}
        for outcome in self.outcomes:
            for row in outcome.combinations:
                rows.setdefault(row.name, row)
        return *rows.values(), *(Row(channel.name, (channel.name,)) for channel in self.channels)

    @remembered
    def _places(self) -> tuple[dict[Cell, int], list[NDArray[np.intp]]]:
        """The number of each cell, and those of each outcome's cells."""
        spelled = {channel.name.casefold(): channel.name for channel in self.channels}
        index: dict[Cell, int] = {}
        layouts: dict[tuple[Cell, ...], NDArray[np.intp]] = {}
        for outcome in self.outcomes:
            if outcome.cells not in layouts:
                own = {c.name: spelled[c.name.casefold()] for c in outcome.channels}
                cells = (Cell(own.get(row, row), *rest) for row, *rest in outcome.cells)
                layouts[outcome.cells] = np.array([index.setdefault(c, len(index)) for c in cells])
        return index, [layouts[outcome.cells] for outcome in self.outcomes]

    @property
    def index(self) -> dict[Cell, int]:
        return self._places[0]

    @remembered
    def aucs(self) -> Floats:
        """(cells, outcomes), with NaN where a participant lacks a channel."""
        aucs = np.full((len(self.index), len(self.outcomes)), np.nan)
        for number, places in enumerate(self._places[1]):
            aucs[places, number] = self.outcomes[number].numbers[:, 0]
        return aucs

    def by_subject(self, cell: Cell) -> Floats:
        """For each of `subjects` the AUC or, with classes of participants, the probability."""
        if cell not in self.index:
            return np.full(len(self.subjects), np.nan)
        return (self.outcomes[0].extra if self.between else self.aucs)[self.index[cell]]

    @remembered
    def cells(self) -> dict[Cell, GroupResult]:
        """It also holds the cells that are chosen inside the training folds."""
        has = np.isfinite(self.aucs)
        mean, sd = mean_and_sd(self.aucs)
        subjects, trials = has.sum(1), has @ np.array([o.trials for o in self.outcomes], int)
        if self.between and self.outcomes:
            sd, subjects = self.outcomes[0].numbers[:, 1], subjects * len(self.subjects)
        more = np.zeros((len(self.index), 4))
        for places, outcome in zip(self._places[1], self.outcomes, strict=True):
            more[places] += outcome.numbers[:, 6:] / has.sum(1)[places, None]
        rows, spreads = {row.name: row for row in self.rows}, known(sd)
        return {
            cell: GroupResult(
                study=self,
                row=rows.get(cell.channels) or Row(cell.channels, ()),
                cell=cell,
                auc=float(mean[place]),
                spread=spreads[place],
                subjects=int(subjects[place]),
                trials=int(trials[place]),
                fold_mean=float(more[place, 0]),
                accuracy=Accuracy(*more[place, 1:].tolist()),
            )
            for cell, place in self.index.items()
        }

    def rank(self, result: Scored) -> tuple[float, ...]:
        """Cells that less than half of the group has come last."""
        return 2 * self.cells[result.cell].subjects < len(self.subjects), -result.auc

    @remembered
    def edges(self) -> Floats:
        """The false positive rates at which anyone's curve has a step."""
        steps = {outcome.curves.shape[1] for outcome in self.outcomes}
        return np.unique(np.concatenate([np.arange(count + 1) / count for count in steps]))

    def heights(self, cell: Cell) -> Floats:
        """(participants who have the cell, steps): their curves between the `edges`."""
        middles = (self.edges[1:] + self.edges[:-1]) / 2
        curves = (outcome.curves[place] for outcome, place in self._places_of(cell))
        return np.array([curve[(middles * len(curve)).astype(int)] for curve in curves])

    @property
    def headline_cell(self) -> Cell:
        """It is fixed beforehand, so a participant's p for it needs no correction."""
        column = self.main_features, self.classifiers[0]
        return Cell(self.headline_row(*column).name, *column)

    def individuals(self, cell: Cell) -> list[Individual]:
        """Those who have this cell. With classes of participants, nobody has their own result."""
        found = []
        for outcome, place in self._places_of(cell) if self.averaged else ():
            auc, _, low, high, p, corrected, _, *accuracy = outcome.numbers[place].tolist()
            evidence = Evidence(*known([low, high, p, corrected]))
            found.append(Individual(outcome, auc, evidence, Accuracy(*accuracy)))
        return found

    def _places_of(self, cell: Cell) -> list[tuple[Outcome, int]]:
        """The outcomes that have this cell, each with the cell's place among its own."""
        return [
            (outcome, place)
            for places, outcome in zip(self._places[1], self.outcomes, strict=True)
            for place in np.flatnonzero(places == self.index[cell]).tolist()
        ]
