"""When, and at which frequency, the classes differ."""

from collections.abc import Iterator
from dataclasses import replace

from eegclass.analysis import Row
from eegclass.analysis.time_maps import AucMap, auc_map, cell_result
from eegclass.export.model_tables import map_table
from eegclass.figures.marks import Figure
from eegclass.figures.roc import lone_curve
from eegclass.figures.time_maps import cell_text, map_figure
from eegclass.questions.answer import Answer, Focus


def channel_time(focus: Focus) -> Iterator[Answer]:
    return _answers(focus, "channel-time")


def channel_band(focus: Focus) -> Iterator[Answer]:
    return _answers(focus, "channel-band")


def course(focus: Focus) -> Iterator[Answer]:
    return _answers(focus, "course", focus.row)


def generalisation(focus: Focus) -> Iterator[Answer]:
    return _answers(focus, "generalisation", focus.row)


def _answers(focus: Focus, kind: str, row: Row | None = None) -> Iterator[Answer]:
    return (_answer(focus, found) for found in auc_map(focus.pipeline, kind, row))


def _answer(focus: Focus, found: AucMap) -> Answer:
    def at(x: float, y: float) -> Answer:
        cell, result = found.cell_at(x, y), cell_result(focus.pipeline, found, x, y)
        curve = lone_curve(result, found.name(*cell))
        figures = map_figure(found, cell), Figure([curve], "cell")
        return replace(whole, figures=figures, results=[(result, focus.table.request)])

    whole = Answer(
        [map_figure(found)],
        [map_table(found)],
        describe=lambda _, x, y: cell_text(found, x, y),
        at=at,
    )
    return whole
