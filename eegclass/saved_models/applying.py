"""Scoring new recordings with a saved model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pairs import estimates
from eegclass.comparison.pipeline import results_of
from eegclass.comparison.result_table import CELL, Cell
from eegclass.comparison.results import Design, Result, class_probabilities, most_probable
from eegclass.comparison.rows import Row
from eegclass.errors import InputError, MissingSetting
from eegclass.models.classifiers import Cost, Fit
from eegclass.plotting.colours import series_colour
from eegclass.plotting.marks import Axis, Figure, Line, Mark, Plot, Points
from eegclass.plotting.roc import lone_curve
from eegclass.questions.answer import Answer
from eegclass.recordings import Recording, open_recording
from eegclass.saved_models.format import SavedModel
from eegclass.saved_models.new_trials import NewTrials, cut_for_model
from eegclass.settings import Reading
from eegclass.settings.fields import Splitting
from eegclass.statistics import interval
from eegclass.statistics.splitting import design_rules
from eegclass.table import Table
from eegclass.trials import Trials
from eegclass.trials.copies import fingerprints, holds_any
from eegclass.words import counted, listed

MOST_CLIPPED = 0.25  # of the features; in training it is a few per cent


@dataclass(frozen=True, eq=False)
class Prediction:
    model: SavedModel
    trials: Trials  # without their signal; labelled by the model's classes if `labelled`
    labelled: bool
    events: tuple[str, ...]  # the name of each trial's event; empty for a piece of a file
    scores: NDArray[np.floating]  # (targets, trials): log-odds
    result: Result | None  # the curve and the AUC, as one fold, if every class has trials, all new
    notes: tuple[str, ...]
    inputs: tuple[Path, ...]  # every file that was read, which no export may replace

    @property
    def cell(self) -> Cell:
        return Cell(self.model.row, self.model.column)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The AUC's 95% interval, by DeLong's variance."""
        if self.result is None or self.result.design.folds.confounded:
            return None
        low, high = interval(estimates([self.result]))
        return float(low[0]), float(high[0])

    @property
    def probability(self) -> NDArray[np.floating]:
        """(classes, trials)."""
        return class_probabilities(self.scores)

    @property
    def predicted(self) -> NDArray[np.intp]:
        return most_probable(self.scores)

    @property
    def summary(self) -> str:
        names = self.model.class_names
        counts = np.bincount(self.predicted, minlength=len(names))
        calls = listed(f"{name} in {count:,}" for name, count in zip(names, counts, strict=True))
        ends = " (95% interval {:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        auc = f" AUC {self.result.auc:.3f}{ends}." if self.result else ""
        return f"{counted(len(self.trials), 'trial')} scored.{auc} Most probable: {calls}."


def open_for_model(
    model: SavedModel, paths: Sequence[Path], reading: Reading | None = None
) -> list[Recording]:
    """Open files as the training files were opened, except where `reading` says otherwise."""
    readings = (reading or Reading()).for_each(len(paths))
    return [_open(model, path, own) for path, own in zip(paths, readings, strict=True)]


def _open(model: SavedModel, path: Path, reading: Reading) -> Recording:
    saved, notes = model.reading, []
    if reading.unit is None and (unit := saved.units.get(path.suffix.lower())):
        reading = reading.but(unit=unit)
        notes.append(f"Values are read as {unit}, as the model's were. --unit overrides that.")
    try:
        recording = open_recording(path, reading)
    except MissingSetting as error:
        if "rate" not in error.settings or saved.rate is None:
            raise
        reading = reading.but(rate=saved.rate)
        recording = open_recording(path, reading)
        notes.append(
            f"The rate is taken to be the model's, {saved.rate:g} Hz. --rate overrides that."
        )
    fields = {field.casefold() for field in recording.fields}
    if reading.class_from is None and (saved.class_from or "").casefold() in fields:
        recording = open_recording(path, reading.but(class_from=saved.class_from))
    return replace(recording, notes=(*recording.notes, *notes))


def apply_model(
    model: SavedModel,
    recordings: Sequence[Recording],
    classes: Sequence[str] = (),
    at: Sequence[str] = (),
) -> Prediction:
    """Score the trials of the model's classes or, where there are none, unlabelled trials.

    `classes` gives the recordings' own events for the model's classes, in its order. `at` names
    events to score without labels.
    """
    cut = cut_for_model(model, recordings, classes, at)
    with np.errstate(all="ignore"):
        scores, clipped = model.score(cut.trials.data)
    if not np.isfinite(scores).all():
        raise InputError(
            f"The model gives no finite score for some trials of {listed(cut.trials.files, 3)}. "
            "Check their unit, or save the model again if its file was edited."
        )
    notes = list(cut.trials.notes)
    if clipped > MOST_CLIPPED:
        notes.append(
            f"{clipped:.0%} of the features lie outside the range that the model was trained "
            "on, so the probabilities mean little. Check the unit and the reference."
        )
    trials = cut.trials.without_signal()
    result = _result(model, cut, scores)
    if result and (seen := _seen_files(model, cut.trials)):
        result = None
        notes.append(
            f"There is no AUC, because the model was trained on trials of {listed(seen, 3)}, and "
            "would score high on those even if they were noise. Apply it to other recordings."
        )
    elif result:
        notes += result.design.folds.notes if result.design.folds.confounded else ()
    elif cut.labelled:
        absent = [name for i, name in enumerate(trials.classes) if i not in trials.label]
        notes.append(f"There is no AUC, because there is no trial of {listed(absent)}.")
    inputs = tuple(path for each in recordings for path in (each.path, *each.parts))
    return Prediction(model, trials, cut.labelled, cut.events, scores, result, tuple(notes), inputs)


def _seen_files(model: SavedModel, trials: Trials) -> list[str]:
    """The files that hold any of the model's training trials."""
    prints, seen = fingerprints(trials.data, trials.rate), []
    for file in np.unique(trials.file):
        own = prints._replace(phases=prints.phases[trials.file == file])
        if holds_any(own, model.fingerprints):
            seen.append(trials.files[file])
    return seen


def _result(model: SavedModel, cut: NewTrials, scores: NDArray[np.floating]) -> Result | None:
    trials = cut.trials
    if not cut.labelled or len(set(trials.label)) < len(model.classes):
        return None
    everything = np.ones((1, len(trials)), bool)
    folds = replace(
        design_rules(trials, Splitting(), everything[0]), train=~everything, test=everything
    )
    row = Row(model.row, model.channels)
    fit = Fit(scores[None], Cost(0))
    return results_of(fit, [row], model.column, "logistic", Design.of(trials, folds))[0]


def predicted(prediction: Prediction) -> Answer:
    """What a saved model makes of other recordings."""
    tables = prediction_table(prediction), prediction_auc_table(prediction)
    text = "\n".join([prediction.summary, *prediction.notes])
    return Answer([prediction_figure(prediction)], tables, text, listing=True)


def prediction_table(prediction: Prediction) -> Table:
    """With two classes, the probability and the logit are those of the second."""
    trials, names = prediction.trials, prediction.model.class_names
    if len(names) == 2:
        measures = ["probability", "logit"]
        numbers = np.c_[prediction.probability[1], prediction.scores[0]].tolist()
    else:
        measures, numbers = [f"p({name})" for name in names], prediction.probability.T.tolist()
    rows = [
        (
            *prediction.cell,
            trial + 1,
            names[trials.label[trial]] if prediction.labelled else None,
            *numbers[trial],
            names[predicted],
            trials.files[trials.file[trial]],
            float(trials.onset[trial]),
            prediction.events[trial],
        )
        for trial, predicted in enumerate(prediction.predicted)
    ]
    columns = *CELL, "trial", "class", *measures, "predicted", "file", "onset", "event"
    return Table("scores", columns, rows)


def prediction_auc_table(prediction: Prediction) -> Table:
    auc = prediction.result.auc if prediction.result else None
    row = *prediction.cell, len(prediction.trials), auc, *(prediction.interval or (None, None))
    return Table("auc", (*CELL, "trials", "auc", "ci_low", "ci_high"), [row])


def prediction_figure(prediction: Prediction) -> Figure:
    """Each trial's probability, keyed by its number from 1, and the ROC curve if there is one."""
    trials, names = prediction.trials, prediction.model.class_names
    one_file = len(trials.files) == 1
    at = trials.onset if one_file else np.arange(1, len(trials) + 1)
    x = Axis.around("Time (s)" if one_file else "Trial", at)
    two = len(names) == 2
    heights = prediction.probability[1] if two else prediction.probability.max(0)
    group = trials.label if prediction.labelled else prediction.predicted
    marks: list[Mark] = [Line(x.limits, (1 / len(names),) * 2, "muted", dash=1)]
    for label, name in enumerate(names):
        own, colour = np.flatnonzero(group == label), series_colour(label)
        marks.append(Line((np.nan,), (np.nan,), colour, 3, label=name))
        marks.append(Points(at[own], heights[own], colour, keys=[str(i + 1) for i in own]))
    y = Axis(f"Probability of {names[1]}" if two else "Highest probability", (-0.02, 1.02))
    plots = [Plot(marks, x, y, f"By {'true' if prediction.labelled else 'most probable'} class")]
    if result := prediction.result:
        plots.append(lone_curve(result, result.row.name))
    return Figure(plots, "predictions")
