"""A model as plain data in a JSON file: all that turns a recording into log-odds."""

import json
from abc import abstractmethod
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter, model_validator

from eegclass.errors import InputError
from eegclass.features import KINDS, Recipe
from eegclass.files import reading, require_writable_file, write_files
from eegclass.models.combiners.stacked import StackedModel
from eegclass.models.equation import Equation
from eegclass.settings import Cleaning
from eegclass.settings.model import Frozen
from eegclass.trials.copies import fingerprints

FLOAT32 = float(np.finfo(np.float32).max)

Number = Annotated[float, Field(ge=-FLOAT32, le=FLOAT32)]
Matrix = tuple[tuple[Number, ...], ...]

KIND = "eegclass model"
FORMAT = 2
KINDS_OF_FORMAT_1 = "waveform", "spectrum"  # in the order of their weights
LARGEST = 200_000_000  # bytes; 512 channels with 2,000 features each take under half of this


class SavedClass(Frozen):
    name: str
    events: tuple[str, ...]  # none if files were the classes


class SavedReading(Frozen):
    """What the user had to say about the training files."""

    class_from: str | None = None
    rate: float | None = Field(None, gt=0)
    units: dict[str, Literal["V", "mV", "uV", "nV"]] = {}  # noqa: RUF012  (by suffix, such as .csv)


class SavedCleaning(Frozen):
    """A cleaning step whose setting has no field here would not be applied to new recordings."""

    filter: Literal["forward-backward", "zero-phase"]  # its `Timing`
    band: tuple[float, float]
    notch: float | None
    baseline: tuple[float, float] | None
    eyes: Literal["keep", "regress", "ica"] = "keep"  # these three are fitted to each new recording
    repair: bool = False
    reject: float | Literal["auto"] | None
    bad_channels: tuple[str, ...] = ()  # those that took no part in removing eyes or in repair
    drop_bad_spans: bool
    sources: tuple[str, ...]  # of the reference
    reference: Matrix  # (channels, sources): the weighted sum that each channel loses

    def as_settings(self) -> dict[str, Any]:
        """The parts that mean what the fields of `Cleaning` with their names do."""
        return self.model_dump(exclude={"filter", "sources", "reference"})


class SavedWindow(Frozen):
    rate: float = Field(gt=0, le=1e6)
    tmin: float  # with `pieces`, what is skipped of a long event or a file
    samples: int = Field(ge=4, le=10**7)
    pieces: bool  # long events or files were cut into consecutive trials

    @property
    def duration(self) -> float:
        return self.samples / self.rate


class SavedKind(Frozen):
    name: str
    parameters: dict[str, Any]


class SavedFeatures(Frozen):
    used: str  # a kind, or "both"
    kinds: tuple[SavedKind, ...]  # in the order of each channel's weights and limits
    whitening: Matrix | None  # (channels, channels)
    limits: tuple[Matrix, Matrix] | None  # lower and upper, (channels, features of all kinds)

    def recipe(self) -> Recipe:
        kinds = {
            kind.name: TypeAdapter(KINDS[kind.name]).validate_python(kind.parameters)
            for kind in self.kinds
        }
        whitening, limits = (
            None if part is None else np.array(part, np.float32)
            for part in (self.whitening, self.limits)
        )
        return Recipe(kinds, whitening, limits)


class ModelScores(NamedTuple):
    log_odds: NDArray[np.floating]  # (targets, trials)
    clipped: float  # the share of features beyond the limits of the training trials


class SavedModel(Frozen):
    """What every model needs to get its trials. The kinds of model below score them."""

    row: str
    classes: tuple[SavedClass, ...] = Field(min_length=2)
    channels: tuple[str, ...] = Field(min_length=1)
    reading: SavedReading
    cleaning: SavedCleaning
    window: SavedWindow
    fingerprints: tuple[Annotated[str, Field(pattern="^[0-9a-f]*$")], ...]  # of training trials

    @property
    @abstractmethod
    def column(self) -> str:
        """A kind of feature, or "both"."""

    @abstractmethod
    def score(self, data: NDArray[np.float32]) -> ModelScores:
        """Of trials (channels, trials, samples)."""

    @abstractmethod
    def _require_weights_to_fit(self) -> None:
        """Raise ValueError unless they suit the channels, the window and the classes."""

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    @property
    def targets(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def needed(self) -> tuple[str, ...]:
        """The channels that a recording must have."""
        return tuple(dict.fromkeys(self.channels + self.cleaning.sources))

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        Cleaning.checked(self.cleaning.as_settings())
        self._require_weights_to_fit()
        channels = len(self.channels)
        _require_shape("reference", self.cleaning.reference, channels, len(self.cleaning.sources))
        blank = np.zeros((channels, 1, self.window.samples), np.float32)
        digits = 2 * fingerprints(blank, self.window.rate).phases.size
        if any(len(text) != digits for text in self.fingerprints):
            raise ValueError(f"Each fingerprint should have {digits} digits.")
        for names in self.channels, self.class_names:
            if len(set(names)) < len(names):
                raise ValueError("A channel or a class is named twice.")
        return self


def _require_shape(name: str, values: Any, *shape: int) -> None:
    if values is not None and np.array(values, object).shape != shape:
        raise ValueError(f'"{name}" should hold {" × ".join(map(str, shape))} numbers.')


class SavedCombined(SavedModel):
    stack: dict[str, Any]  # as `StackedModel.plain` gives it

    @property
    def column(self) -> str:
        return self.stack["column"]

    def score(self, data: NDArray[np.float32]) -> ModelScores:
        stack = StackedModel.from_plain(self.stack)
        log_odds = stack.log_odds(stack.recipe.apply(data))
        return ModelScores(log_odds, stack.recipe.clipped(data, stack.column))

    def _require_weights_to_fit(self) -> None:
        recipe = self.stack.get("recipe")
        size = (recipe.get("channels"), recipe.get("samples")) if isinstance(recipe, dict) else None
        if size != (len(self.channels), self.window.samples):
            raise ValueError("Its experts do not fit its channels or its window.")
        _require_shape("intercepts", StackedModel.from_plain(self.stack).intercepts, self.targets)


class SavedLogistic(SavedModel):
    features: SavedFeatures
    weights: Matrix  # (targets, channels × features)
    intercept: tuple[Number, ...]

    @property
    def column(self) -> str:
        return self.features.used

    def score(self, data: NDArray[np.float32]) -> ModelScores:
        recipe = self.features.recipe()
        columns = recipe.columns(self.column)
        values = recipe.apply(data)[..., columns]
        equation = Equation(np.array(self.weights), np.array(self.intercept))
        log_odds = equation.logits(values.swapaxes(0, 1).reshape(data.shape[1], -1))
        if recipe.limits is None:
            return ModelScores(log_odds, 0)
        low, high = recipe.limits[:, :, None, columns]
        return ModelScores(log_odds, float(np.mean((values <= low) | (values >= high))))

    def _require_weights_to_fit(self) -> None:
        recipe, channels = self._measuring_recipe(), len(self.channels)
        features = channels * len(recipe.units(self.column))
        _require_shape("weights", self.weights, self.targets, features)
        _require_shape("intercept", self.intercept, self.targets)
        _require_shape("whitening", self.features.whitening, channels, channels)
        _require_shape("limits", self.features.limits, 2, channels, len(recipe.units()))

    def _measuring_recipe(self) -> Recipe:
        """The kinds of feature alone, once they have measured a trial of the window."""
        try:
            bare = self.features.model_copy(update={"whitening": None, "limits": None}).recipe()
            bare.columns(self.features.used)
            for kind, saved in zip(bare.kinds.values(), self.features.kinds, strict=True):
                rising = all(low < high for low, high in pairwise(kind.edges))
                if not rising or saved.parameters["rate"] != self.window.rate:
                    raise ValueError
            with np.errstate(all="raise", under="ignore"):
                bare.apply(np.zeros((1, 1, self.window.samples), np.float32))
        except (ValueError, LookupError, ArithmeticError, MemoryError):
            raise ValueError("Its features are unknown, or do not fit its window.") from None
        return bare


def model_bytes(model: SavedModel) -> bytes:
    """JSON, with one line for each part."""
    parts = {"kind": KIND, "format": FORMAT, **model.model_dump(mode="json")}
    lines = (f'"{name}": {json.dumps(part, ensure_ascii=False)}' for name, part in parts.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")


def require_model_place(path: Path) -> None:
    """A model replaces an earlier model and nothing else, so a slip cannot cost a recording."""
    start = b""
    with reading(path):
        if path.is_file():
            with path.open("rb") as stream:
                start = stream.read(100)
    if start and f'"{KIND}"'.encode() not in start:
        raise InputError(f"{path.name} exists and is not an eegclass model. Choose another name.")
    require_writable_file(path)


def save_model(model: SavedModel, path: Path) -> None:
    require_model_place(path)
    content = model_bytes(model)
    if len(content) > LARGEST:
        raise InputError(
            f"{path.name} would be larger than the {LARGEST // 10**6} MB that a model may take. "
            "Choose fewer channels, or shorter trials."
        )
    write_files({path: content})


def load_model(path: Path) -> SavedModel:
    with reading(path):
        content = path.read_bytes() if path.stat().st_size <= LARGEST else None
    if content is None:
        raise InputError(
            f"{path.name} is not an eegclass model, as none is larger than {LARGEST // 10**6} MB. "
            "Give the JSON file that eegclass saved, and the recordings after it."
        )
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
        if version not in (1, FORMAT):
            raise InputError("It has no format version.")
        if version == 1:
            return SavedLogistic.checked(_from_format_1(values))
        return (SavedCombined if "stack" in values else SavedLogistic).checked(values)
    except InputError as error:
        cause = str(error) if len(str(error)) < 200 else f"{str(error)[:60]} … {str(error)[-80:]}"
        raise InputError(f"{path.name} is damaged. {cause} Save the model again.") from None


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 names no filter, and its kinds of feature are keys, whose order JSON may lose."""
    match values:
        case {"cleaning": dict(cleaning), "features": {"kinds": dict(kinds)} as features}:
            names = [name for name in KINDS_OF_FORMAT_1 if name in kinds]
            names += [name for name in kinds if name not in KINDS_OF_FORMAT_1]
            ordered = [{"name": name, "parameters": kinds[name]} for name in names]
            return values | {
                "cleaning": cleaning | {"filter": "zero-phase"},
                "features": {**features, "kinds": ordered},
            }
    raise InputError("Its cleaning or its features are missing.")
