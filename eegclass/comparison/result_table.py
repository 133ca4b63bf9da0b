"""What the table of a recording and the table of a group have in common.

Tables, figures, reports and the window are written against `ResultTable`, so each serves both.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.rows import Row
from eegclass.recordings import Channel
from eegclass.settings import Request, Settings
from eegclass.settings.catalogue import BEST_CHANNEL, COMBINERS
from eegclass.settings.cells import Cell as Cell
from eegclass.statistics import LEVEL, holm
from eegclass.words import p_text, with_minus
from eegclass.work import remembered

CONFOUNDED = "Class and time are confounded, so drift alone could give these AUCs."
EYES = "eyes"  # the control of that name
HEADBAND = 4  # channels; of so few all stand out, and of more the best `LEADERS`
LEADERS = 2


CELL = Cell._fields  # its columns in a table


@dataclass(frozen=True, eq=False)
class Curve:
    """An ROC curve, and a band about it at each of its points."""

    fpr: NDArray[np.floating]
    tpr: NDArray[np.floating]
    low: NDArray[np.floating]
    high: NDArray[np.floating]

    @classmethod
    def about(cls, fpr: NDArray, tpr: NDArray, reach: NDArray) -> "Curve":
        return cls(fpr, tpr, np.maximum(tpr - reach, 0), np.minimum(tpr + reach, 1))


class Accuracy(NamedTuple):
    """Of more than two classes, each is the mean over the classes."""

    balanced_accuracy: float
    sensitivity: float
    specificity: float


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


@dataclass(frozen=True)
class Pair:
    """A paired test of the first AUC minus the second, over trials or over participants."""

    first: Cell
    second: Cell
    auc_first: float
    auc_second: float
    ci_low: float | None = None  # this and what follows is None where no test is valid
    ci_high: float | None = None
    p: float | None = None  # two-sided, except that combining is tested for a gain
    p_holm: float | None = None  # corrected within the family
    family: str = ""
    subjects: int = 1  # in a study, those who have both cells

    @property
    def difference(self) -> float:
        return self.auc_first - self.auc_second

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm <= LEVEL

    @property
    def summary(self) -> str:
        """Such as "+0.12 (95% interval 0.02 to 0.22), p = 0.03"."""
        text = f"{self.difference:+.2f}"
        if self.p is not None and self.p_holm is not None:
            text += f" (95% interval {self.ci_low:.2f} to {self.ci_high:.2f}), {p_text(self.p)}"
            if self.p_holm > self.p:
                text += f", corrected {p_text(self.p_holm)}"
        return with_minus(text)


@dataclass(frozen=True)
class Control:
    """How well something other than the brain's answer tells the classes apart."""

    name: str
    auc: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None  # one-sided
    p_holm: float | None = None  # corrected for the controls that were run
    auc_without: float | None = None  # of the combined model, once this artefact is removed
    not_run: str = ""  # why, if the data cannot support it

    @property
    def decodes(self) -> bool:
        return self.p_holm is not None and self.p_holm <= LEVEL


def corrected(controls: Iterable[Control]) -> tuple[Control, ...]:
    """With Holm's correction, so that all of them together raise 5% false alarms."""
    own = {control.name: control for control in controls}
    p = {name: control.p for name, control in own.items() if control.p is not None}
    for name, p_holm in zip(p, holm(list(p.values())).tolist(), strict=True):
        own[name] = replace(own[name], p_holm=p_holm)
    return tuple(own.values())


@dataclass(frozen=True)
class Findings:
    """What one column of a table shows, in sentences. One that does not apply is empty."""

    told_apart: bool | None = None  # None: not tested, or no test could have shown it
    verdict: str = ""
    where: str = ""  # the channels above chance, and the best
    combining: str = ""
    kinds: str = ""  # waveform against spectrum
    warnings: tuple[str, ...] = ()  # one for each control that decodes
    checked: str = ""  # the other controls, and those that were not run
    classifier: str = ""  # its title, unless the usual one is the only one

    @property
    def lines(self) -> tuple[str, ...]:
        texts = f"{self.verdict} {self.where}".strip(), self.combining, self.kinds
        whose = f"{self.classifier}: " if self.classifier else ""
        first, *others = [whose + text for text in texts if text] or [""]
        return tuple(filter(None, [first, *others, *self.warnings, self.checked]))


class Scored(Protocol):
    """What a cell holds: the `Result` of a recording, or the `GroupResult` of a study."""

    @property
    def row(self) -> Row: ...
    @property
    def cell(self) -> Cell: ...
    @property
    def trials(self) -> int: ...
    @property
    def auc(self) -> float: ...
    @property
    def spread(self) -> float | None: ...  # the SD over folds or participants, if there are several
    @property
    def fold_mean(self) -> float: ...
    @property
    def accuracy(self) -> Accuracy: ...
    @property
    def headline(self) -> str: ...  # the AUC as it is shown
    @property
    def measure(self) -> str: ...  # what the headline is
    @property
    def details(self) -> str: ...  # one more line for a tooltip
    @property
    def points(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]: ...  # without the band
    @property
    def curve(self) -> Curve: ...


Held = TypeVar("Held", bound=Scored, covariant=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class ResultTable(Generic[Held]):
    """Rows of channels × columns of features, for each classifier: a `Comparison` or a `Study`."""

    evidence: Mapping[Cell, Evidence] = field(default_factory=dict)
    findings_by_column: Mapping[tuple[str, str], Findings] = field(default_factory=dict)
    controls: tuple[Control, ...] = ()
    # The combined model's AUC from its column's best channel alone, where a finding needs that.
    one_channel_auc: Mapping[Cell, float] = field(default_factory=dict)

    if TYPE_CHECKING:  # what each kind of table provides, as a field or as a property

        @property
        def request(self) -> Request: ...
        @property
        def rows(self) -> tuple[Row, ...]: ...  # combinations first; the first is the headline
        @property
        def cells(self) -> Mapping[Cell, Held]: ...
        @property
        def channels(self) -> tuple[Channel, ...]: ...
        @property
        def left_out(self) -> Mapping[str, str]: ...  # channels without results, and why
        @property
        def classes(self) -> tuple[str, ...]: ...
        @property
        def simulated(self) -> bool: ...
        @property
        def complete(self) -> bool: ...
        @property
        def summary(self) -> str: ...  # one line on what was analysed
        @property
        def measure(self) -> str: ...  # what the cells say
        @property
        def notes(self) -> tuple[str, ...]: ...
        @property
        def pairs(self) -> tuple[Pair, ...]: ...  # those of pairs.csv
        @property
        def no_claim(self) -> str: ...  # why nothing can be claimed, if so
        @property
        def null_maximum(self) -> float | None: ...  # the best channel's AUC on shuffled labels
        @property
        def needed(self) -> float | None: ...  # an AUC above this survives the correction
        def of_classifier(self, classifier: str) -> Self: ...  # as if it were the only one

    @property
    def averaged(self) -> bool:
        """Whether each AUC is a mean over participants."""
        return False

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def features(self) -> tuple[str, ...]:
        return self.settings.features

    @property
    def classifiers(self) -> tuple[str, ...]:
        return self.settings.classifier

    @property
    def main_features(self) -> str:
        return self.settings.main_features

    @property
    def row_names(self) -> list[str]:
        return [row.name for row in self.rows]

    @property
    def combinations(self) -> list[str]:
        return [row.name for row in self.rows if not row.single]

    @remembered
    def in_order(self) -> Sequence[Held]:
        """The results row by row."""
        cells = product(self.row_names, self.features, self.classifiers)
        return [result for cell in cells if (result := self.cells.get(Cell(*cell)))]

    def column(self, features: str, classifier: str | None = None) -> dict[str, Held]:
        """The results of one column by row name, in the order of the rows."""
        return dict(self._columns.get((features, classifier or self.classifiers[0]), {}))

    @remembered
    def _columns(self) -> Mapping[tuple[str, str], Mapping[str, Held]]:
        columns: dict[tuple[str, str], dict[str, Held]] = {}
        for result in self.in_order:
            columns.setdefault(result.cell[1:], {})[result.row.name] = result
        return columns

    def headline_row(self, features: str, classifier: str) -> Row:
        """The combined model or, in a column without it, the first plain row of all channels."""
        rows = (row for row in self.rows if row.combiner != BEST_CHANNEL)
        return next(row for row in rows if row.has(features, classifier))

    def headline(self, features: str | None = None, classifier: str | None = None) -> Held | None:
        """The result that stands for the table, once it is computed."""
        column = features or self.main_features, classifier or self.classifiers[0]
        return self.cells.get(Cell(self.headline_row(*column).name, *column))

    def rank(self, result: Scored) -> tuple[float, ...]:
        """Sorts the best result first."""
        return (-result.auc,)

    def best_first(self, features: Sequence[str] = (), classifier: str | None = None) -> list[str]:
        """Row names: combinations, then channels by their best AUC in these columns, or any."""
        columns = [self.column(name, classifier) for name in features or self.features]

        def best(name: str) -> tuple[float, ...]:
            ranks = (self.rank(column[name]) for column in columns if name in column)
            return min(ranks, default=(np.inf,))

        return self.combinations + sorted((row.name for row in self.rows if row.single), key=best)

    def leading(self, features: str) -> list[str]:
        """The rows to show until the user picks some.

        They are the headline, the user's own combinations and the best channels.
        """
        singles = [result for result in self.column(features).values() if result.row.single]
        singles.sort(key=self.rank)
        best = singles if len(singles) <= HEADBAND else singles[:LEADERS]
        built_in = {combiner.row for combiner in COMBINERS.values()}
        own = [name for name in self.combinations if name not in built_in]
        headline = self.headline_row(features, self.classifiers[0]).name
        return [headline, *own, *(result.row.name for result in best)]

    def evidence_on(self, cell: Cell) -> Evidence:
        return self.evidence.get(cell) or Evidence()

    def significant(self, result: Scored) -> bool:
        return self.evidence_on(result.cell).significant

    @property
    def tested(self) -> bool:
        """Whether any cell has a p-value."""
        return any(self.evidence_on(result.cell).p is not None for result in self.in_order)

    def numbers(self, result: Scored) -> tuple[float | None, ...]:
        """Those of auc.csv, from `auc` on."""
        evidence = vars(self.evidence_on(result.cell)).values()
        return result.auc, result.spread, *evidence, result.fold_mean, *result.accuracy

    def findings_on(self, features: str) -> Findings:
        """Those of the first classifier. They are empty until the table has its statistics."""
        return self.findings_by_column.get((features, self.classifiers[0]), Findings())

    @property
    def findings(self) -> tuple[str, ...]:
        """The sentences on the column that is fixed beforehand, for each classifier."""
        each = (self.findings_by_column.get((self.main_features, c)) for c in self.classifiers)
        return tuple(dict.fromkeys(line for found in each if found for line in found.lines))

    def text(self, result: Scored | None, intervals: bool = False) -> str:
        """What a cell says: "0.94 *", or with `intervals` "0.94 [0.85, 0.98] *"."""
        if not result:
            return ""
        text, evidence = result.headline, self.evidence_on(result.cell)
        if intervals and evidence.ci_low is not None:
            text += f" [{evidence.ci_low:.2f}, {evidence.ci_high:.2f}]"
        return f"{text} *" if evidence.significant else text

    def legend(self, intervals: bool = False) -> str:
        """What `text` says."""
        text = f"{self.measure}."
        if intervals and self.evidence:
            text = f"{self.measure} [95% interval]."
        if self.tested:
            text += f" * Above chance, with p ≤ {LEVEL} corrected for the whole table"
            text += f"{self.threshold_text}."
        return text

    @property
    def threshold_text(self) -> str:
        """It follows the word on significance, so that the luck is not taken for the threshold."""
        return f" (AUC > {self.needed:.2f})" if self.needed and self.needed < 1 else ""

    @property
    def luck_text(self) -> str:
        if self.null_maximum is None:
            return ""
        return f"By luck the best channel reaches {self.null_maximum:.2f}."

    def describe(self, result: Scored) -> str:
        """All that is known of one cell, for a tooltip."""
        evidence, accuracy = self.evidence_on(result.cell), result.accuracy
        lines = [f"{result.row.name}, {result.cell.features}", f"AUC {result.headline}"]
        if evidence.ci_low is not None:
            lines.append(f"95% interval {evidence.ci_low:.2f} to {evidence.ci_high:.2f}")
        if evidence.p is not None and evidence.p_corrected is not None:
            lines.append(f"{p_text(evidence.p)}, corrected {p_text(evidence.p_corrected)}")
        lines += [
            result.details,
            f"Sensitivity {accuracy.sensitivity:.0%}, specificity {accuracy.specificity:.0%}",
            f"Balanced accuracy {accuracy.balanced_accuracy:.0%}",
        ]
        return "\n".join(filter(None, lines))
