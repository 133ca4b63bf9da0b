"""The files of `eegclass run --out` and `eegclass apply --out`."""

from collections.abc import Mapping
from pathlib import Path

from eegclass.analysis import Comparison, Pipeline
from eegclass.analysis.applying import Prediction
from eegclass.export.comparison_report import comparison_report, valid_pairs
from eegclass.export.model_tables import prediction_auc_table, prediction_table
from eegclass.export.report import REPORT
from eegclass.export.saving import check_folder, inputs_of, named_files, save_folder
from eegclass.export.style import FORMATS
from eegclass.export.tables import auc_table, scores_table
from eegclass.figures.applying import prediction_figure
from eegclass.figures.composite import comparison_figure
from eegclass.figures.roc import roc_figure
from eegclass.files import absolute
from eegclass.settings import Request
from eegclass.settings.file import settings_text

NAMES = "auc.csv", "scores.csv", "pairs.csv", "settings.toml", *(f"roc.{f}" for f in FORMATS)


WITH_REPORT = REPORT, *(f"comparison.{f}" for f in FORMATS)


def check_out(request: Request, folder: Path, report: bool = False) -> None:
    """Refuse a folder before the analysis, if `write_folder` would refuse it afterwards."""
    check_folder([*NAMES, *WITH_REPORT * report], folder, inputs_of(request), "run")


def write_folder(
    table: Comparison,
    folder: Path,
    pipeline: Pipeline | None = None,
    report: bool = False,
    more: Mapping[str, bytes] | None = None,
) -> None:
    """The `pipeline` that gave the table saves the report from reading the recordings again."""
    tables = auc_table(table), scores_table(table), valid_pairs(table)
    contents = named_files(
        filter(None, tables), [roc_figure(table), *([comparison_figure(table)] if report else [])]
    )
    contents["settings.toml"] = settings_text(table.request, absolute(folder)).encode()
    if report:
        contents[REPORT] = comparison_report(table, pipeline or Pipeline(table.request))
    inputs = inputs_of(table.request, pipeline.recordings if pipeline else ())
    save_folder({**(more or {}), **contents}, folder, inputs, "run")


def write_prediction(prediction: Prediction, folder: Path) -> None:
    from eegclass.export.drawing import figure_bytes

    tables = prediction_table(prediction), prediction_auc_table(prediction)
    contents = {f"{table.name}.csv": table.csv() for table in tables}
    contents["predictions.png"] = figure_bytes(prediction_figure(prediction), "png")
    save_folder(contents, folder, prediction.inputs, "apply")
