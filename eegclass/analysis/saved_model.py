"""A model as plain data: all that turns a recording into log-odds, and nothing about its files."""

import json
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field, TypeAdapter, model_validator

from eegclass.analysis.model import Model, fit_model
from eegclass.analysis.pipeline import Pipeline
from eegclass.analysis.rows import Row
from eegclass.analysis.seen_trials import as_text
from eegclass.errors import InputError
from eegclass.features import KINDS, Recipe
from eegclass.files import reading, write_files
from eegclass.models.equation import Equation
from eegclass.settings import Cleaning
from eegclass.settings.model import Frozen
from eegclass.trials import class_choices, cut_to_score, parse_class
from eegclass.trials.channels import pool_channels
from eegclass.trials.classes import by_file
from eegclass.trials.copies import fingerprints
from eegclass.trials.reference import choose_reference, named_sources

KIND = "eegclass model"
FORMAT = 1
FLOAT32 = float(np.finfo(np.float32).max)
LARGEST = 200_000_000  # bytes; 512 channels with 2,000 features each take under half of this

Number = Annotated[float, Field(ge=-FLOAT32, le=FLOAT32)]
Matrix = tuple[tuple[Number, ...], ...]


class SavedClass(Frozen):
    name: str
    events: tuple[str, ...]  # none if files were the classes


class SavedReading(Frozen):
    """What the user had to say about the training files."""

    class_from: str | None = None
    rate: float | None = Field(None, gt=0)
    units: dict[str, Literal["V", "mV", "uV", "nV"]] = {}  # noqa: RUF012  (by suffix, such as .csv)


class SavedCleaning(Frozen):
    band: tuple[float, float]
    notch: float | None
    baseline: tuple[float, float] | None
    reject: float | None
    drop_bad_spans: bool
    sources: tuple[str, ...]  # of the reference
    reference: Matrix  # (channels, sources): the weighted sum that each channel loses


class SavedWindow(Frozen):
    rate: float = Field(gt=0, le=1e6)
    tmin: float  # with `pieces`, what is skipped of a long event or a file
    samples: int = Field(ge=4, le=10**7)
    pieces: bool  # long events or files were cut into consecutive trials

    @property
    def duration(self) -> float:
        return self.samples / self.rate


class SavedFeatures(Frozen):
    used: str  # a kind, or "both"
    kinds: dict[str, dict[str, Any]]
    whitening: Matrix | None  # (channels, channels)
    limits: tuple[Matrix, Matrix] | None  # lower and upper, (channels, features of all kinds)

    def recipe(self) -> Recipe:
        kinds = {n: TypeAdapter(KINDS[n]).validate_python(v) for n, v in self.kinds.items()}
        whitening, limits = (
            None if part is None else np.array(part, np.float32)
            for part in (self.whitening, self.limits)
        )
        return Recipe(kinds, whitening, limits)


class SavedModel(Frozen):
    row: str
    classes: tuple[SavedClass, ...] = Field(min_length=2)
    channels: tuple[str, ...] = Field(min_length=1)
    reading: SavedReading
    cleaning: SavedCleaning
    window: SavedWindow
    features: SavedFeatures
    weights: Matrix  # (targets, channels × features)
    intercept: tuple[Number, ...]
    fingerprints: tuple[Annotated[str, Field(pattern="^[0-9a-f]*$")], ...]  # of training trials

    @property
    def equation(self) -> Equation:
        return Equation(np.array(self.weights), np.array(self.intercept))

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    @property
    def needed(self) -> tuple[str, ...]:
        """The channels that a recording must have."""
        return tuple(dict.fromkeys(self.channels + self.cleaning.sources))

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        Cleaning.checked(self.cleaning.model_dump(exclude={"sources", "reference"}))
        recipe, channels = self._measuring_recipe(), len(self.channels)
        targets = 1 if len(self.classes) == 2 else len(self.classes)
        shapes: dict[str, tuple[Any, tuple[int, ...]]] = {
            "weights": (self.weights, (targets, channels * len(recipe.units(self.features.used)))),
            "intercept": (self.intercept, (targets,)),
            "reference": (self.cleaning.reference, (channels, len(self.cleaning.sources))),
            "whitening": (self.features.whitening, (channels, channels)),
            "limits": (self.features.limits, (2, channels, len(recipe.units()))),
        }
        for name, (values, shape) in shapes.items():
            if values is not None and np.array(values, object).shape != shape:
                raise ValueError(f'"{name}" should hold {" × ".join(map(str, shape))} numbers.')
        blank = np.zeros((channels, 1, self.window.samples), np.float32)
        digits = 2 * fingerprints(blank, self.window.rate).phases.size
        if any(len(text) != digits for text in self.fingerprints):
            raise ValueError(f"Each fingerprint should have {digits} digits.")
        for names in self.channels, self.class_names:
            if len(set(names)) < len(names):
                raise ValueError("A channel or a class is named twice.")
        return self

    def _measuring_recipe(self) -> Recipe:
        """The kinds of feature alone, once they have measured a trial of the window."""
        try:
            bare = self.features.model_copy(update={"whitening": None, "limits": None}).recipe()
            bare.columns(self.features.used)
            for name, kind in bare.kinds.items():
                rising = all(low < high for low, high in pairwise(kind.edges))
                if not rising or self.features.kinds[name]["rate"] != self.window.rate:
                    raise ValueError
            with np.errstate(all="raise", under="ignore"):
                bare.apply(np.zeros((1, 1, self.window.samples), np.float32))
        except (ValueError, LookupError, ArithmeticError, MemoryError):
            raise ValueError("Its features are unknown, or do not fit its window.") from None
        return bare


def saved_model(pipeline: Pipeline, row: Row, features: str) -> SavedModel:
    """The row's logistic regression, fitted on all training trials."""
    model = fit_model(pipeline, row, features)
    settings, trials = pipeline.settings, pipeline.design.trials
    pieces = by_file(settings.class_from) or len(set(trials.event.tolist())) < len(trials)
    pieces &= not all(recording.epoched for recording in pipeline.recordings)
    suffixes = {r.path.suffix.lower() for r in pipeline.recordings if settings.unit}
    own = {
        name: getattr(settings, name) for name in ("notch", "baseline", "reject", "drop_bad_spans")
    }
    return SavedModel.checked(
        {
            "row": row.name,
            "classes": _classes(pipeline),
            "channels": row.channels,
            "reading": {
                "class_from": settings.class_from,
                "rate": settings.rate,
                "units": dict.fromkeys(sorted(suffixes), settings.unit),
            },
            "cleaning": {"band": trials.band, **own, **_reference(pipeline, row)},
            "window": {
                "rate": trials.rate,
                "tmin": (settings.tmin or 0) if pieces else trials.tmin,
                "samples": trials.data.shape[2],
                "pieces": pieces,
            },
            "features": _features(model),
            "weights": model.equation.weights.tolist(),
            "intercept": model.equation.intercept.tolist(),
            "fingerprints": _fingerprints(pipeline, model),
        }
    )


def _fingerprints(pipeline: Pipeline, model: Model) -> list[str]:
    trials = pipeline.trials
    rows = [trials.channels.index(channel) for channel in model.channels]
    return as_text(fingerprints(trials.data, trials.rate, rows).phases[model.trained])


def _classes(pipeline: Pipeline) -> list[SavedClass]:
    names, class_from = pipeline.design.trials.classes, pipeline.settings.class_from
    if by_file(class_from):
        return [SavedClass(name=name, events=()) for name in names]
    choices = class_choices(pipeline.recordings, class_from)
    return [
        SavedClass(name=name, events=parse_class(spec, choices)[1])
        for name, spec in zip(names, pipeline.request.classes or names, strict=True)
    ]


def _reference(pipeline: Pipeline, row: Row) -> dict[str, Any]:
    """The reference as weights: "average" would mean other channels in another recording."""
    typed, request = pipeline.settings.reference, pipeline.request
    if not typed:
        return {"sources": (), "reference": [()] * len(row.channels)}
    pool = pool_channels(pipeline.recordings)
    # Trials name only the unusable channels that were asked for, so this asks for all.
    every = [*pool.eeg(), *row.channels, *named_sources(pool, typed)]
    settings = request.settings.but(channels=every, reference=(), filter=False, reject=None)
    classes = request.classes or pipeline.design.trials.classes
    trials = cut_to_score(pipeline.recordings, request.but(settings=settings, classes=classes))
    reference = choose_reference(pool, typed, row.channels, trials.left_out)
    none = np.zeros(len(reference.sources))
    weights = [reference.weights.get(name, none).tolist() for name in row.channels]
    return {"sources": reference.sources, "reference": weights}


def _features(model: Model) -> dict[str, Any]:
    recipe = model.recipe
    picks = [model.result.design.trials.channels.index(channel) for channel in model.channels]
    return {
        "used": model.result.features,
        "kinds": {name: asdict(cast(Any, kind)) for name, kind in recipe.kinds.items()},
        "whitening": None if recipe.whitening is None else recipe.whitening.tolist(),
        "limits": None if recipe.limits is None else recipe.limits[:, picks].tolist(),
    }


def model_bytes(model: SavedModel) -> bytes:
    """JSON, with one line for each part."""
    parts = {"kind": KIND, "format": FORMAT, **model.model_dump(mode="json")}
    lines = (f'"{name}": {json.dumps(part, ensure_ascii=False)}' for name, part in parts.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def save_model(model: SavedModel, path: Path) -> None:
    """It replaces an earlier model and nothing else, so a slip cannot cost a recording."""
    start = b""
    with reading(path):
        if path.is_file():
            with path.open("rb") as stream:
                start = stream.read(100)
    if start and f'"{KIND}"'.encode() not in start:
        raise InputError(f"{path.name} exists and is not an eegclass model. Choose another name.")
    write_files({path: model_bytes(model)})


def load_model(path: Path) -> SavedModel:
    with reading(path):
        content = path.read_bytes() if path.stat().st_size <= LARGEST else b""
    try:
        values = json.loads(content)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict) or values.pop("kind", None) != KIND:
        raise InputError(
            f"{path.name} is not an eegclass model, or is cut short. Give the JSON file that "
            "eegclass saved, and the recordings after it."
        )
    version = values.pop("format", None)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path.name} comes from a later eegclass. Update eegclass to use it.")
    try:
        if version != FORMAT:
            raise InputError("It has no format version.")
        return SavedModel.checked(values)
    except InputError as error:
        cause = str(error) if len(str(error)) < 200 else f"{str(error)[:60]} … {str(error)[-80:]}"
        raise InputError(f"{path.name} is damaged. {cause} Save the model again.") from None
