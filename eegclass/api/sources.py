"""From Python's ways of giving recordings, classes and classifiers to a pipeline."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.comparison import Cache, Pipeline
from eegclass.comparison.cache import FOR_QUESTIONS
from eegclass.errors import InputError
from eegclass.models.estimators import name_classifiers
from eegclass.recordings import Recording, from_mne, open_recording
from eegclass.recordings.finding import request_for
from eegclass.recordings.opening import from_arrays
from eegclass.settings import Reading
from eegclass.settings.file import make_request
from eegclass.words import counted


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def several(value: Any) -> list[Any]:
    """One path, name, array, MNE object or estimator may stand for a list of one."""
    if value is None:
        return []
    alone = is_path(value) or hasattr(value, "info") or hasattr(value, "fit")
    alone = alone or (isinstance(value, np.ndarray) and value.ndim > 1)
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


def sources_of(value: Any) -> list[Any]:
    """A mapping of arrays is one recording, and so is an array of one channel."""
    one_channel = isinstance(value, np.ndarray) and value.dtype.kind in "fiu"
    return [value] if one_channel or isinstance(value, Mapping) else several(value)


def take_labels(options: dict[str, Any], sources: int) -> list[Any]:
    """Remove labels that are values, not names or files, and give those of each recording."""
    labels = options.get("labels")
    if labels is None or is_path(labels):
        return []
    each = list(labels) if isinstance(labels, Iterable) else [labels]
    if len(each) <= sources and all(map(is_path, each)):
        return []
    del options["labels"]
    if sources == 1 and len(each) != 1:
        return [labels]
    if len(each) != sources or any(map(np.isscalar, each)):
        raise InputError(
            f"For {counted(sources, 'recording')}, labels= takes the labels of each in turn, with "
            "those of test recordings last. Join a list of trials into one array with np.stack."
        )
    return each


def recordings_of(
    sources: list[Any], reading: Reading, labels: Sequence[Any] = ()
) -> list[Recording]:
    readings = reading.for_each(len(sources))
    return list(map(_recording, sources, readings, labels or [None] * len(sources)))


def _recording(source: Any, reading: Reading, labels: Any) -> Recording:
    if isinstance(source, np.ndarray | Mapping):
        return from_arrays(source, labels, reading)
    if is_path(source):
        if labels is None:
            return open_recording(Path(source), reading)
        return from_arrays(Path(source), labels, reading)
    if not hasattr(source, "info"):
        raise InputError(
            "A recording is a path, a NumPy array, an MNE Raw or MNE Epochs, not a "
            f"{type(source).__name__}. For features of your own, use eegclass.cross_validate."
        )
    if labels is not None:
        raise InputError("An MNE object has its own events. Leave out labels=.")
    return from_mne(source, reading)


def pipeline_of(source: Any, classes: Any, options: dict[str, Any]) -> Pipeline:
    sources = sources_of(source)
    tested = sources_of(options.pop("test", options.pop("test_files", None)))
    if not sources:
        raise InputError("No recording was given.")
    names, estimators = name_classifiers(several(options.pop("classifier", None)))
    options |= {"classes": class_specs(classes) or None, "classifier": names or None}
    cache = Cache(FOR_QUESTIONS)
    labels = take_labels(options, len(sources + tested))
    if not labels and all(map(is_path, sources + tested)):
        return Pipeline(request_for(sources, tested, **options), cache, estimators=estimators)
    request = make_request(**options)
    recordings = recordings_of(sources + tested, request.settings.only(Reading), labels)
    return Pipeline(
        request, cache, recordings[: len(sources)], estimators, recordings[len(sources) :]
    )
