"""From Python's ways of giving recordings, classes and classifiers to a pipeline."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eegclass.analysis import Cache, Pipeline
from eegclass.analysis.cache import FOR_QUESTIONS
from eegclass.errors import InputError
from eegclass.models.estimators import name_classifiers
from eegclass.recordings import Recording, from_mne, open_recording
from eegclass.recordings.requests import request_for
from eegclass.settings import Reading
from eegclass.settings.file import make_request


def several(value: Any) -> list[Any]:
    """One path, name, MNE object or estimator may stand for a list of one."""
    if value is None:
        return []
    alone = isinstance(value, str | os.PathLike) or hasattr(value, "info") or hasattr(value, "fit")
    try:
        return [value] if alone else list(value)
    except TypeError:
        return [value]


def folder_of(out: Any, report: bool) -> Path | None:
    if report and out is None:
        raise InputError("The report needs a folder to go to. Add out=.")
    return None if out is None else Path(out)


def class_specs(classes: Any) -> list[str]:
    if isinstance(classes, Mapping):
        return [f"{name}={','.join(map(str, several(events)))}" for name, events in classes.items()]
    return [str(name) for name in several(classes)]


def recordings_of(sources: list[Any], reading: Reading) -> list[Recording]:
    for source in sources:
        if not isinstance(source, str | os.PathLike) and not hasattr(source, "info"):
            raise InputError(
                f"A recording is a path, an MNE Raw or MNE Epochs, not a {type(source).__name__}. "
                "For an array of features, use eegclass.cross_validate."
            )
    return [
        open_recording(Path(source), own)
        if isinstance(source, str | os.PathLike)
        else from_mne(source, own)
        for source, own in zip(sources, reading.for_each(len(sources)), strict=True)
    ]


def pipeline_of(source: Any, classes: Any, options: dict[str, Any]) -> Pipeline:
    sources, tested = several(source), several(options.pop("test", options.pop("test_files", None)))
    if not sources:
        raise InputError("No recording was given.")
    names, estimators = name_classifiers(several(options.pop("classifier", None)))
    options |= {"classes": class_specs(classes) or None, "classifier": names or None}
    cache = Cache(FOR_QUESTIONS)
    if all(isinstance(each, str | os.PathLike) for each in sources + tested):
        return Pipeline(request_for(sources, tested, **options), cache, estimators=estimators)
    request = make_request(**options)
    recordings = recordings_of(sources + tested, request.settings.only(Reading))
    return Pipeline(
        request, cache, recordings[: len(sources)], estimators, recordings[len(sources) :]
    )
