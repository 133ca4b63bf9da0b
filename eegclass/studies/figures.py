"""A study's figures, for its first classifier: the group, and every participant."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison import Cell
from eegclass.plotting.colours import Scale, row_colours, series_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Image, Line, Mark, Plot, Points
from eegclass.plotting.roc import MOST_LABELS, column_title, roc_figure
from eegclass.plotting.scalp import auc_maps
from eegclass.settings.catalogue import BEST_CHANNEL
from eegclass.studies.results import Study
from eegclass.words import counted

GOLDEN = 0.618034  # multiples of it spread points evenly, and a participant keeps their place


def group_roc(study: Study, features: str, selected: Collection[str] = ()) -> Figure:
    column = study.column(features)
    return roc_figure(study, features, [column[row] for row in _shown(study, features, selected)])


def group_maps(study: Study, features: str, selected: Collection[str] = ()) -> Figure:
    return auc_maps(study, selected)


def _shown(study: Study, features: str, selected: Collection[str]) -> list[str]:
    return [row for row in study.row_names if row in selected] or study.leading(features)


def _labels(study: Study) -> NDArray[np.intp]:
    """The number of each participant's class, or 0 if participants have none."""
    plan = study.plan
    groups = {p.subject: plan.groups.index(p.group) for p in plan.participants if plan.groups}
    return np.array([groups.get(subject, 0) for subject in study.subjects])


def quantity(study: Study) -> str:
    """What stands for one participant."""
    return f"p({study.plan.groups[-1]})" if study.between else "AUC"


def participant_map(study: Study, features: str, selected: Collection[str] = ()) -> Figure:
    """Participants × rows. A gap is a channel that the participant lacks."""
    rows, labels = study.row_names, _labels(study)
    order = np.argsort(labels, kind="stable")
    cells = [Cell(row, features, study.classifiers[0]) for row in rows]
    values = np.array([study.by_subject(cell) for cell in cells]).T[order]
    names = [study.subjects[number] for number in order]
    scale = replace(Scale.of_auc(values), label=quantity(study))
    x = Axis.named("", rows, kept=[*study.combinations, *selected])
    y = Axis.named("", names, downwards=True)
    at, edge = np.arange(len(names)), len(study.combinations) - 0.5
    chosen = np.array([n for n, row in enumerate(rows) if row in selected])
    image = Image(values, x.limits, y.limits[::-1], scale)
    marks: list[Mark] = [image]
    caption = ""
    if study.averaged:  # each participant needs another AUC to beat luck, so no threshold serves
        strong = np.where(_beats_luck(study, cells)[order], values, np.nan)
        marks = [replace(image, scale=scale.paled()), replace(image, values=strong)]
        caption = "Strong colour: above chance by the participant's own corrected p."
    marks += [
        Line((edge, edge), y.limits, "paper", 2),
        Boxes(*x.limits, at - 0.5, at + 0.5, None, keys=names),
        Boxes(chosen - 0.5, chosen + 0.5, *y.limits[::-1], None, "ink"),
    ]
    if study.between:
        first = (labels == 0).sum() - 0.5
        marks.append(Line(x.limits, (first, first), "ink"))
        caption = "{} above the line, {} below.".format(*study.plan.groups)
    plot = Plot(marks, x, y, column_title(study, features), scale=scale)
    return Figure([plot], "participants-by-channel", caption=caption)


def _beats_luck(study: Study, cells: list[Cell]) -> NDArray[np.bool_]:
    """(participants, cells): whether a participant's own corrected p is significant."""
    place = {subject: number for number, subject in enumerate(study.subjects)}
    found = np.zeros((len(place), len(cells)), bool)
    for column, cell in enumerate(cells):
        for each in study.individuals(cell) if cell in study.index else ():
            found[place[each.outcome.subject], column] = each.evidence.significant
    return found


def point_rows(study: Study, features: str, selected: Collection[str] = ()) -> list[str]:
    rows = _shown(study, features, selected)[:MOST_LABELS]
    has_best = Cell(BEST_CHANNEL, features, study.classifiers[0]) in study.cells
    if has_best and not study.between and BEST_CHANNEL not in rows:
        rows.append(BEST_CHANNEL)
    return rows


def participant_points(study: Study, features: str, selected: Collection[str] = ()) -> Figure:
    """Each participant as a point, with the group's mean and its 95% interval."""
    rows = point_rows(study, features, selected)
    subjects, labels = np.array(study.subjects), _labels(study)
    scatter = (np.arange(len(subjects)) * GOLDEN % 1 - 0.5) * 0.5
    scatter = scatter / 2 + (labels - 0.5) * 0.36 if study.between else scatter
    marks: list[Mark] = [Line((0.5, 0.5), (-0.5, len(rows) - 0.5), "muted", dash=1)]
    colours = row_colours(rows)
    everything = [np.array([0.4, 0.6])]
    for place, row in enumerate(rows):
        cell = Cell(row, features, study.classifiers[0])
        values, evidence = study.by_subject(cell), study.evidence_on(cell)
        has, colour = np.isfinite(values), "muted" if row == BEST_CHANNEL else colours[row]
        everything.append(values)
        low, high = evidence.ci_low, evidence.ci_high
        if not study.between:
            if low is not None and high is not None:
                marks.append(Boxes(low, high, place - 0.34, place + 0.34, colour, alpha=0.14))
                everything.append(np.array([low, high]))
            marks.append(
                Line((study.cells[cell].auc,) * 2, (place - 0.34, place + 0.34), colour, 2)
            )
        fill = list(map(series_colour, labels[has])) if study.between else colour
        size = 7 if len(subjects) <= 40 else 4.5
        keys = subjects[has].tolist()
        marks.append(Points(values[has], place + scatter[has], fill, "paper", size, keys=keys))
    marks += [
        Line((), (), series_colour(number), 4, label=name)
        for number, name in enumerate(study.plan.groups)
    ]
    label = "Held-out " + quantity(study) if study.between else "AUC, with mean and 95% interval"
    names = [f"{row} in training" if row == BEST_CHANNEL else row for row in rows]
    x, y = Axis.around(label, *everything), Axis.named("", names, downwards=True)
    title = f"{column_title(study, features)}, {counted(len(subjects), 'participant')}"
    plot = Plot(marks, x, y, title)
    return Figure([plot], "participants")


class StudyFigure(NamedTuple):
    draw: Callable[[Study, str, Collection[str]], Figure]  # from features and selected rows
    caption: str  # in the report


FIGURES = {
    "roc": StudyFigure(
        group_roc, "The group's mean ROC curves with a 95% band, and the other channels in grey."
    ),
    "participants-by-channel": StudyFigure(
        participant_map, "Each participant at each channel. A blank is a missing channel."
    ),
    "scalp-maps": StudyFigure(group_maps, "The group's AUC at each channel."),
    "participants": StudyFigure(participant_points, "Each participant as a point."),
}
