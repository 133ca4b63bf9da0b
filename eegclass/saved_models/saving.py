"""From an analysis to a model that can be saved."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import numpy as np

from eegclass.comparison.best_channel import final_choice
from eegclass.comparison.final_model import Fitted, Model, fit_combined, fit_model
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.rows import Row
from eegclass.errors import InputError
from eegclass.questions.answer import Focus
from eegclass.saved_models.format import (
    SavedClass,
    SavedCleaning,
    SavedCombined,
    SavedLogistic,
    SavedModel,
    save_model,
)
from eegclass.settings.catalogue import BEST_CHANNEL, STACKED
from eegclass.settings.fields import by_file
from eegclass.trials import Trials, class_choices, parse_class
from eegclass.trials.channels import bad_channels, pool_channels
from eegclass.trials.copies import as_text, fingerprints
from eegclass.trials.picking import with_rules


def saved_model(pipeline: Pipeline, row: Row, features: str) -> SavedModel:
    """The row's model, fitted on all training trials. That of `best channel` is a channel's."""
    if row.combiner == STACKED:
        combined = fit_combined(pipeline, row, features)
        return SavedCombined.checked(
            _of_trials(pipeline, combined) | {"stack": combined.stack.plain()}
        )
    if row.combiner == BEST_CHANNEL:
        row = final_choice(pipeline, features)
    if not row.plain:
        raise InputError(f'"{row.name}" cannot be saved. Choose another row.')
    model = fit_model(pipeline, row, features)
    own = {
        "features": _features(model),
        "weights": model.equation.weights.tolist(),
        "intercept": model.equation.intercept.tolist(),
    }
    return SavedLogistic.checked(_of_trials(pipeline, model) | own)


def _of_trials(pipeline: Pipeline, model: Fitted) -> dict[str, Any]:
    """How the trials were read, cleaned and cut."""
    settings, trials, row = pipeline.settings, pipeline.design.trials, model.result.row
    pieces = by_file(settings.class_from) or trials.in_pieces
    pieces &= not all(recording.epoched for recording in pipeline.recordings)
    suffixes = {r.path.suffix.lower() for r in pipeline.recordings if settings.unit}
    cleaning = settings.model_dump(include=set(SavedCleaning.model_fields))
    cleaning |= {"filter": trials.filter.timing.value, "band": trials.band, "bad_channels": ()}
    if settings.repair or settings.eyes != "keep":
        pooled = pool_channels(pipeline.recordings)
        bad = bad_channels(pooled, pipeline.recordings, pipeline.request)
        cleaning["bad_channels"] = sorted(bad)
    return {
        "row": row.name,
        "classes": _classes(pipeline),
        "channels": row.channels,
        "reading": {
            "class_from": settings.class_from,
            "rate": settings.rate,
            "units": dict.fromkeys(sorted(suffixes), settings.unit),
        },
        "cleaning": cleaning | _reference(trials, row),
        "window": {
            "rate": trials.rate,
            "tmin": (settings.tmin or 0) if pieces else trials.tmin,
            "samples": trials.data.shape[2],
            "pieces": pieces,
        },
        "fingerprints": _fingerprints(pipeline, model),
    }


def _fingerprints(pipeline: Pipeline, model: Fitted) -> list[str]:
    trials = pipeline.trials
    rows = [trials.channels.index(channel) for channel in model.channels]
    return as_text(fingerprints(trials.data, trials.rate, rows).phases[model.trained])


def _classes(pipeline: Pipeline) -> list[SavedClass]:
    names, class_from = pipeline.design.trials.classes, pipeline.settings.class_from
    if by_file(class_from):
        return [SavedClass(name=name, events=()) for name in names]
    choices = class_choices(with_rules(pipeline.recordings, pipeline.request.classes), class_from)
    return [
        SavedClass(name=name, events=parse_class(spec, choices)[1])
        for name, spec in zip(names, pipeline.request.classes or names, strict=True)
    ]


def _reference(trials: Trials, row: Row) -> dict[str, Any]:
    weights = trials.reference_weights[[trials.names.index(name) for name in row.channels]]
    used = np.flatnonzero(weights.any(axis=0))
    return {
        "sources": [trials.reference[i] for i in used],
        "reference": weights[:, used].tolist(),
    }


def _features(model: Model) -> dict[str, Any]:
    recipe = model.recipe
    picks = [model.result.design.trials.channels.index(channel) for channel in model.channels]
    return {
        "used": model.result.features,
        "kinds": [
            {"name": name, "parameters": asdict(cast(Any, kind))}
            for name, kind in recipe.kinds.items()
        ],
        "whitening": None if recipe.mixing is None else recipe.mixing.tolist(),
        "limits": None if recipe.limits is None else recipe.limits[:, picks].tolist(),
    }


def save(focus: Focus, path: Path) -> SavedModel:
    model = saved_model(focus.pipeline, focus.row, focus.features)
    save_model(model, path)
    return model


def saved_sentence(focus: Focus, model: SavedModel, path: Path) -> str:
    best = ", the best channel on all training trials" if model.row != focus.row.name else ""
    return f'Saved the model of "{model.row}"{best}, {model.column}, as {path}'
