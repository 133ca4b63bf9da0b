"""The files of `--out`, for `eegclass run`, `study` and `apply`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import cast

from eegclass.comparison import Comparison, Pipeline
from eegclass.comparison.as_read import stamps_when_read
from eegclass.files import absolute, changed_since, utf8
from eegclass.output.on_screen import USUAL, OnScreen
from eegclass.output.report import REPORT, report_html
from eegclass.output.saving import check_folder, inputs_of, save_folder
from eegclass.output.tables import (
    auc_table,
    controls_table,
    each_score_csv,
    files_table,
    pairs_table,
    scores_table,
    study_tables,
)
from eegclass.plotting.panels import Printable, caption_of
from eegclass.plotting.printing.style import CAPTION, FORMATS
from eegclass.questions.answer import Answer
from eegclass.saved_models.applying import (
    Prediction,
    prediction_auc_table,
    prediction_figure,
    prediction_table,
)
from eegclass.settings import Request
from eegclass.settings.file import settings_text
from eegclass.studies import Plan, Study
from eegclass.studies.figures import FIGURES
from eegclass.table import Table

ENDINGS = CAPTION, *(f".{format}" for format in FORMATS)  # of the files of a figure
OF_BOTH = "auc.csv", "scores.csv", "pairs.csv", "controls.csv", "settings.toml"
NAMES = *OF_BOTH, *("roc" + ending for ending in ENDINGS)
WITH_REPORT = REPORT, *("comparison" + ending for ending in ENDINGS)
OF_STUDY = *OF_BOTH, "group.csv", "participants.csv", "problems.csv", "files.csv"
OF_PREDICTION = "scores.csv", "auc.csv", "predictions.png", "predictions" + CAPTION


def check_out(
    source: Request | Plan, folder: Path, report: bool = False, more: Iterable[str] = ()
) -> None:
    """Refuse a folder before the analysis, if `write_folder` would refuse it afterwards."""
    if isinstance(source, Request):
        names = [*NAMES, *WITH_REPORT] if report else NAMES
        check_folder([*names, *more], folder, inputs_of(source), "run")
        return
    names = [*OF_STUDY, *(name + ending for name in FIGURES for ending in ENDINGS), *more]
    if report:
        names.append(REPORT)
    check_folder(names, folder, study_inputs(source), "study")


def write_folder(
    table: Comparison | Study,
    folder: Path,
    pipeline: Pipeline | None = None,
    report: bool = False,
    more: Mapping[str, bytes] | None = None,
    screen: OnScreen = USUAL,
    answers: Sequence[Answer] = (),
) -> None:
    """A recording's table needs the `pipeline` that gave it, so no recording is opened again."""
    home = absolute(folder)
    figures: list[Printable]
    if isinstance(table, Study):
        shown, features = screen.narrowed(table), screen.features or table.main_features
        tables = [*study_tables(table), files_table(table.plan, home)]
        figures = [each.draw(shown, features, screen.selected) for each in FIGURES.values()]
        settings = settings_text(table.request, home, table.plan.choices)
        inputs, kind = study_inputs(table.plan), "study"
    else:
        assert pipeline
        tables = [auc_table(table), scores_table(table), pairs_table(table), controls_table(table)]
        figures = [screen.roc(table), screen.comparison(table)] if report else [screen.roc(table)]
        settings = settings_text(table.request, home, changed=_changed(pipeline))
        inputs, kind = inputs_of(table.request, pipeline.recordings), "run"
    contents = _named_files([each for each in tables if each.rows], figures)
    if isinstance(table, Study) and not table.between:
        contents["scores.csv"] = cast(bytes, each_score_csv(table))  # any buffer serves
    for answer in answers:
        contents = _named_files(answer.tables, answer.figures) | contents
    contents["settings.toml"] = settings.encode()
    if report:
        contents[REPORT] = report_html(table, pipeline, screen, answers, figures)
    save_folder({**(more or {}), **contents}, folder, inputs, kind)


def study_inputs(plan: Plan) -> list[Path]:
    return [path for participant in plan.participants for path in inputs_of(participant.request)]


def _changed(pipeline: Pipeline) -> list[Path]:
    """The recordings that are no longer as they were when they were read."""
    read = stamps_when_read(pipeline)
    return [
        recording.path
        for recording in pipeline.recordings
        if any(changed_since(part, read) for part in (recording.path, *recording.parts))
    ]


def check_prediction_out(folder: Path) -> None:
    """Refuse a folder before the scoring, if `write_prediction` would refuse it afterwards."""
    check_folder(OF_PREDICTION, folder, kind="apply")


def write_prediction(prediction: Prediction, folder: Path) -> None:
    tables = prediction_table(prediction), prediction_auc_table(prediction)
    contents = _named_files(tables, [prediction_figure(prediction)], ["png"])
    save_folder(contents, folder, prediction.inputs, "apply")


def _named_files(
    tables: Iterable[Table], figures: Iterable[Printable], formats: Sequence[str] = FORMATS
) -> dict[str, bytes]:
    """Each table as CSV and each figure in every format with its caption, by their file names."""
    from eegclass.plotting.printing.drawing import figure_files

    files = {f"{table.name}.csv": table.csv() for table in tables}
    for figure in figures:
        drawn = figure_files(figure, formats)
        files |= {f"{figure.name}.{format}": content for format, content in drawn.items()}
        if caption := caption_of(figure):
            files[figure.name + CAPTION] = utf8(caption + "\n")
    return files
