"""Each class against the rest: curves, probabilities and confusions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import results_of
from eegclass.comparison.result_table import CELL
from eegclass.comparison.results import Result, class_probabilities
from eegclass.models.classifiers import Fit
from eegclass.plotting.colours import SEQUENTIAL, Scale, ink_on, series_colour
from eegclass.plotting.marks import Axis, Figure, Image, Mark, Plot, Texts
from eegclass.plotting.roc import Shown, roc_plot
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled
from eegclass.questions.group import Group
from eegclass.questions.plots import POINTS, points_plot
from eegclass.table import Table, known

REST, MEAN = "the rest", "mean of classes"
COLUMNS = *CELL, "class", "auc", "sd", "recall"
MOST_WRITTEN = 12  # classes whose counts fit in the cells


def classes(focus: Focus) -> Iterator[Answer]:
    report = class_report(focus.result(focus.row))
    yield Answer(
        [classes_figure(report), confusion_figure(report)],
        [
            classes_table(report),
            confusion_table(report.mean.confusion, report.classes),
            probabilities_table(report),
        ],
        results=[(report.mean, focus.table.request)],
        arrays=_arrays(report),
        row=focus.row.name,
    )


def _arrays(report: "ClassReport") -> dict[str, Labelled]:
    """As in the table, the mean over classes comes last."""
    names = Dimension("class", (*report.each, MEAN))
    aucs = np.array([result.auc for result in (*report.each.values(), report.mean)])
    recall = np.r_[report.recall[: len(report.each)], report.recall.mean()]
    square = Dimension("class", report.classes), Dimension("predicted", report.classes)
    return {
        "auc": Labelled(aucs, (names,), "AUC", 0.5),
        "recall": Labelled(recall, (names,), "Recall", 1 / len(report.classes)),
        "trials": Labelled(report.mean.confusion.astype(float), square),
    }


@dataclass(frozen=True, eq=False)
class ClassReport:
    mean: Result  # as in the table
    each: dict[str, Result]  # by class; empty with two classes, whose one curve is `mean`
    probability: NDArray[np.floating]  # (classes, entries), held out; each column sums to 1

    @property
    def classes(self) -> tuple[str, ...]:
        return self.mean.design.trials.classes

    @property
    def recall(self) -> NDArray[np.floating]:
        """The share of each class's trials that were given to it."""
        counts = self.mean.confusion
        return np.diag(counts) / counts.sum(1)


def class_report(result: Result) -> ClassReport:
    """It needs no fitting, so any result of the table has one at once."""
    trials = result.design.trials
    several = trials.classes if len(trials.classes) > 2 else ()
    each = {name: _against_the_rest(result, label) for label, name in enumerate(several)}
    return ClassReport(result, each, class_probabilities(result.log_odds))


def _against_the_rest(result: Result, label: int) -> Result:
    trials = result.design.trials
    two = replace(
        trials,
        classes=(REST, trials.classes[label]),
        label=(trials.label == label).astype(np.intp),
        dropped=tuple(replace(each, label=int(each.label == label)) for each in trials.dropped),
    )
    design = replace(result.design, trials=two)
    fit = Fit(result.scores[None, [label]], result.cost)
    return results_of(fit, [result.row], result.features, result.classifier, design)[0]


def classes_figure(report: ClassReport) -> Figure:
    """The curves' keys are the classes' names, and "" for their mean."""
    shown = [
        Shown(result, name, series_colour(number), name)
        for number, (name, result) in enumerate(report.each.items())
    ]
    shown.insert(0, Shown(report.mean, "mean" if shown else report.classes[-1], "ink", ""))
    title = f"{report.mean.row.name}: each class against the rest"
    return Figure([replace(roc_plot(shown), title=title)], "classes")


def confusion_figure(report: ClassReport) -> Figure:
    repeats = report.mean.design.folds.repeats
    caption = (
        f"Held-out trials, each counted {repeats} times." if repeats > 1 else "Held-out trials."
    )
    return _confusions(report.mean.confusion, report.classes, caption)


def _confusions(counts: NDArray[np.intp], names: Sequence[str], caption: str) -> Figure:
    shares = counts / counts.sum(1, keepdims=True)
    scale, edges = Scale("Share of the true class", 0, 1, SEQUENTIAL), (-0.5, len(names) - 0.5)
    marks: list[Mark] = [Image(shares, edges, edges, scale)]
    if len(names) <= MOST_WRITTEN:
        true, predicted = np.indices(counts.shape).reshape(2, -1)
        inks = [ink_on(fill) for fill in scale.fills(shares)]
        marks.append(Texts(predicted, true, [str(count) for count in counts.flat], inks))
    x, y = Axis.named("Predicted class", names), Axis.named("True class", names, downwards=True)
    title = f"Balanced accuracy {np.diag(shares).mean():.0%} (chance {1 / len(names):.0%})"
    caption += " The threshold allows for the sizes of the classes in training."
    return Figure([Plot(marks, x, y, title, 1, scale=scale)], "confusion", caption=caption)


def classes_table(report: ClassReport) -> Table:
    """The mean comes last, with no class."""
    cell = report.mean.cell
    rows: list[Any] = [
        (*cell, name, result.auc, result.sd, float(recall))
        for (name, result), recall in zip(report.each.items(), report.recall, strict=False)
    ]
    rows.append((*cell, None, report.mean.auc, report.mean.sd, float(report.recall.mean())))
    return Table("classes", COLUMNS, rows)


def probabilities_table(report: ClassReport) -> Table:
    trials, folds, names = report.mean.design.trials, report.mean.design.folds, report.classes
    rows = []
    for entry in np.argsort(folds.trial, kind="stable"):
        trial = int(folds.trial[entry])
        about = trial + 1, int(folds.fold[entry]) + 1, names[trials.label[trial]]
        answer = names[report.mean.predicted[entry]], *report.probability[:, entry].tolist()
        where = trials.files[trials.file[trial]], float(trials.onset[trial])
        rows.append((*report.mean.cell, *about, *answer, *where))
    each = (f"p({name})" for name in names)
    columns = *CELL, "trial", "fold", "class", "predicted", *each, "file", "onset"
    return Table("probabilities", columns, rows)


def confusion_table(counts: NDArray[np.intp], names: Sequence[str]) -> Table:
    rows = [(name, *own) for name, own in zip(names, counts.tolist(), strict=True)]
    return Table("confusion", ("class", *(f"predicted {name}" for name in names)), rows)


def of_group(group: Group) -> Answer:
    auc, recall = group.arrays["auc"], group.arrays["recall"]
    names = [None if name == MEAN else name for name in auc.dimensions[1].labels]
    numbers = np.c_[auc.mean().values, auc.sd(), recall.mean().values]
    rows = [(*group.cell, name, *known(own)) for name, own in zip(names, numbers, strict=True)]
    counts = np.nansum(group.arrays["trials"].values, 0).astype(np.intp)
    plots = [points_plot(auc, group.title), points_plot(recall, "")]
    figures = [
        Figure(plots, "classes", 1, group.caption(POINTS)),
        _confusions(counts, group.classes, "Held-out trials, summed over participants."),
    ]
    tables = Table("classes", COLUMNS, rows), confusion_table(counts, group.classes)
    return Answer(figures, [*tables, group.each_table("auc", "recall")])
