"""What the logistic model has learned."""

from collections.abc import Iterator
from pathlib import Path

from eegclass.analysis.applying import Prediction
from eegclass.analysis.model import fit_model
from eegclass.analysis.model_file import save_model
from eegclass.analysis.model_saving import saved_model
from eegclass.export.model_tables import odds_table, prediction_auc_table, prediction_table
from eegclass.figures.applying import prediction_figure
from eegclass.figures.model import calibration_figure, patterns_figure, trace_figure, weights_figure
from eegclass.questions.answer import Answer, Focus


def patterns(focus: Focus) -> Iterator[Answer]:
    model = fit_model(focus.pipeline, focus.row, focus.features)
    yield Answer([patterns_figure(model, focus.target)], [odds_table(model)])


def weights(focus: Focus) -> Iterator[Answer]:
    model = fit_model(focus.pipeline, focus.row, focus.features)
    yield Answer([weights_figure(model, focus.target)], [odds_table(model)])


def equation(focus: Focus) -> Iterator[Answer]:
    model = fit_model(focus.pipeline, focus.row, focus.features)
    figure = trace_figure(model, focus.trial, focus.target)
    yield Answer([figure], [odds_table(model)], model.formula(focus.target), listing=True)


def calibration(focus: Focus) -> Iterator[Answer]:
    yield Answer([calibration_figure(focus.result(focus.row), focus.target)])


def save(focus: Focus, path: Path) -> None:
    save_model(saved_model(focus.pipeline, focus.row, focus.features), path)


def predicted(prediction: Prediction) -> Answer:
    """What a saved model makes of other recordings."""
    tables = prediction_table(prediction), prediction_auc_table(prediction)
    text = "\n".join([prediction.summary, *prediction.notes])
    return Answer([prediction_figure(prediction)], tables, text, listing=True)
