"""The settings, grouped by the step that reads them. A step is cached on its own group."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from eegclass.errors import InputError, one_of
from eegclass.settings.catalogue import (
    BOTH,
    CLASSIFIERS,
    DERIVATIONS,
    FEATURES,
    OWN,
    USUAL_CLASSIFIER,
)
from eegclass.settings.model import AnyCase, File, Files, Frozen, Names, OneOrMore, option
from eegclass.words import counted, hyphenated, listed

SettingsGroup = TypeVar("SettingsGroup", bound=Frozen)
MICROVOLTS = {"V": 1e6, "mV": 1e3, "uV": 1.0, "nV": 1e-3}
REFERENCE_METHODS = ("average",), ("laplacian",)
Seconds = Annotated[float, Field(ge=-86_400, le=86_400)]
Hertz = Annotated[float, Field(ge=0)]
AXES = "trial", "channel", "time"
_AXIS_WORDS = {"epoch": "trial", "chan": "channel", "ch": "channel", "sample": "time"}
_LABEL_FILE = re.compile(r".*([/\\].*|\.(npy|npz|mat|csv|tsv|txt))", re.I | re.S)
# These describe one file. Were they shared, a table's unit would rescale the next recording.
PER_RECORDING = "rate", "unit", "events", "data", "labels", "axes"
DERIVED = ("none", *DERIVATIONS)
USUAL_PERMUTATIONS = 200


def _name_or_file(value: Any) -> str:
    is_file = isinstance(value, Path) or (isinstance(value, str) and _LABEL_FILE.fullmatch(value))
    return "file" if is_file else "name"


NameOrFile = Annotated[
    Annotated[str, Tag("name")] | Annotated[File, Tag("file")], Discriminator(_name_or_file)
]


class Reading(Frozen):
    """How files become recordings."""

    rate: float | None = option(
        None,
        "Sampling rate",
        "Samples per second, for a table or an array that does not say.",
        "HZ",
        gt=0,
    )
    unit: Literal["V", "mV", "uV", "nV"] | None = option(
        None, "Unit", "The unit of the values, for a file that gives none or a wrong one.", "UNIT"
    )
    events: Files = option(
        (),
        "Events file",
        "Take the events from a table, an MNE events file or a hypnogram; one per recording.",
        "FILE",
    )
    positions: File | None = option(
        None, "Positions file", "Take the channels' scalp positions from this file.", "FILE"
    )
    class_from: str | None = option(
        None,
        "Classes from",
        'The event field or column that holds the classes; "file" makes each file a class.',
        "FIELD",
    )
    data: str | None = option(
        None,
        "Signal",
        "The variable of a .mat or .npz file, or the sheet of a workbook, with the EEG.",
        "NAME",
    )
    labels: Annotated[tuple[NameOrFile, ...], OneOrMore] = option(
        (),
        "Labels",
        "The variable that holds an array's classes, or a file of them; one file per recording.",
        "NAME_OR_FILE",
    )
    axes: str | None = option(
        None, "Axes", "The order of an array's axes, such as trial,channel,time.", "AXES"
    )

    def for_each(self, recordings: int) -> list["Reading"]:
        """A reading for each recording. All may share an events file, or the labels' name.

        They never share a file of labels: it would fit any recording with as many trials.
        """
        readings = [self] * recordings
        own_events = self.events if len(self.events) > 1 else ()
        for name, values in ("events", own_events), ("labels", self.own_labels):
            if not values:
                continue
            if len(values) != recordings:
                verb = "is" if len(values) == 1 else "are"
                raise InputError(
                    f"There {verb} {counted(len(values), f'{name} file')} for "
                    f"{counted(recordings, 'recording')}. Give one for each, in the same order."
                )
            readings = [r.but(**{name: v}) for r, v in zip(readings, values, strict=True)]
        return readings

    @property
    def own_labels(self) -> tuple[str | Path, ...]:
        """The labels, unless they are one variable's name, which holds for every recording."""
        return () if len(self.labels) == 1 and isinstance(self.labels[0], str) else self.labels

    @classmethod
    def pooled(cls, readings: Sequence["Reading"], whose: str) -> dict[str, Any]:
        """The settings for recordings that each have a reading: the reverse of `for_each`."""
        if len({(each.rate, each.unit, len(each.events)) for each in readings}) > 1:
            raise InputError(
                f"{whose} differ in the sampling rate, unit or events file that you gave. "
                "Set them alike, or leave some out."
            )
        if len({(each.data, each.axes, len(each.labels)) for each in readings}) > 1:
            raise InputError(
                f"{whose} differ in the signal, labels or axes that you gave. "
                "Set them alike, or leave some out."
            )
        first = readings[0] if readings else cls()
        events = [file for each in readings for file in each.events]
        labels = [given for each in readings for given in each.labels]
        if len(set(labels)) == 1 and not first.own_labels:
            labels = labels[:1]
        shared = {name: getattr(first, name) for name in PER_RECORDING}
        return shared | {"events": events, "labels": labels}

    @field_validator("axes", mode="before")
    @classmethod
    def _known_axes(cls, typed: Any) -> str | None:
        if typed is None:
            return None
        words = [word.removesuffix("s") for word in re.findall(r"\w+", str(typed).lower())]
        axes = [_AXIS_WORDS.get(word, word) for word in words if word not in ("x", "by")]
        if "time" not in axes or len(set(axes) & set(AXES)) < len(axes):
            raise ValueError(
                f'The axes cannot be "{typed}". Name each once, in the order of the array, as in '
                "trial,channel,time or time,channel."
            )
        return ",".join(axes)

    @field_validator("unit", mode="before")
    @classmethod
    def _any_spelling(cls, unit: Any) -> Any:
        spelled = str(unit).strip().lower().replace("µ", "u").replace("μ", "u")
        return next((name for name in MICROVOLTS if name.lower() == spelled), unit)


def by_file(class_from: object) -> bool:
    """Whether each file is a class."""
    return str(class_from).strip().lower() == "file"


class Cleaning(Frozen):
    """How recordings become trials."""

    channels: Names = option(
        (), "Channels", "Classify only these channels, EEG or not. Default: all EEG.", "NAME"
    )
    add_channels: Names = option(
        (), "Added channels", "Classify these too, though they are not EEG.", "NAME"
    )
    bad_channels: Names = option((), "Bad channels", "Leave these out in every file.", "NAME")
    tmin: Seconds | None = option(
        None, "Trial start", "Start of a trial, in seconds after its event. Default: 0.", "S"
    )
    tmax: Seconds | None = option(
        None,
        "Trial end",
        "End of a trial, in seconds after its event. Default: the shortest event, or 0.8 s.",
        "S",
    )
    piece: float = option(
        2.0,
        "Piece length",
        "Events longer than 10 s, and whole files, are cut into trials of this many seconds.",
        "S",
        gt=0,
        le=3600,
    )
    filter: bool = option(True, "Filter", "Band-pass the signal before cutting trials.")
    band: tuple[Hertz, Hertz] | None = option(
        None,
        "Band",
        "Pass band in Hz; a low edge of 0 means no high-pass. Default: 1 to 40, or 0.4 × rate.",
        "LOW",
        "HIGH",
    )
    notch: float | None = option(
        None, "Notch", "Remove mains hum at this frequency and its harmonics.", "HZ", ge=10
    )
    reference: Names = option(
        (),
        "Reference",
        '"average", "laplacian", or the channels to subtract. Default: as recorded.',
        "NAME",
    )
    baseline: tuple[Seconds, Seconds] | None = option(
        None, "Baseline", "Subtract each trial's mean over this span, in seconds.", "START", "END"
    )
    eyes: Annotated[Literal["keep", "regress", "ica"], AnyCase] = option(
        "keep", "Eyes", "Keep blinks and eye movements, or remove them by regression or by ICA."
    )
    repair: bool = option(
        False, "Repair channels", "Find bad channels, and interpolate them from the others."
    )
    reject: float | Literal["auto"] | None = option(
        None,
        "Reject above",
        'Drop trials that span more µV, peak to peak, than this; "auto" takes it from the data.',
        "UV",
    )
    drop_bad_spans: bool = option(
        True, "Drop BAD spans", "Drop trials that touch a span which the file marks as BAD."
    )

    @field_validator("reject", mode="before")
    @classmethod
    def _limit_or_auto(cls, typed: Any) -> Any:
        if typed is None:
            return None
        if str(typed).strip().lower() == "auto":
            return "auto"
        with suppress(TypeError, ValueError):
            if 0 < float(typed) < math.inf:
                return float(typed)
        raise ValueError(f'reject cannot be {typed!r}: give a number of µV above 0, or "auto".')

    @field_validator("reference")
    @classmethod
    def _method_as_we_spell_it(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        method = hyphenated(" ".join(names))
        if method in ("", "none", "as-recorded"):
            return ()
        return (method,) if (method,) in REFERENCE_METHODS else names

    @model_validator(mode="after")
    def _spans_run_forwards(self) -> Self:
        window = None if self.tmax is None else (self.tmin or 0, self.tmax)
        spans = ("trial", window, "s"), ("band", self.band, "Hz"), ("baseline", self.baseline, "s")
        for name, span, unit in spans:
            if span and span[0] >= span[1]:
                raise ValueError(
                    f"The {name} from {span[0]:g} to {span[1]:g} {unit} is empty. "
                    "Its end must lie above its start."
                )
        return self


class Extraction(Frozen):
    """How trials become features."""

    band_edges: tuple[Hertz, ...] = option(
        (), "Band edges", "The edges of the spectrum's bands. Default: 1 2 4 6 … 33 40.", "HZ"
    )
    every_bin: bool = option(
        False, "Every frequency bin", "Use each bin of the whole trial's spectrum, not bands."
    )
    clip: bool = option(
        True, "Clip artefacts", "Clip each feature at its median ± 3 robust standard deviations."
    )

    @field_validator("band_edges")
    @classmethod
    def _edges_rise(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if len(edges) == 1 or any(low >= high for low, high in pairwise(edges)):
            raise ValueError("The spectrum needs two or more band edges, in rising order.")
        return edges


def _classifier(typed: Any) -> str:
    return typed if str(typed).startswith(OWN) else one_of(CLASSIFIERS, typed, "classifier")


Feature = Annotated[str, BeforeValidator(lambda typed: one_of(FEATURES, typed, "kind of feature"))]
Derive = Annotated[str, BeforeValidator(lambda typed: one_of(DERIVED, typed, "derived feature"))]
Each = AfterValidator(lambda names: tuple(dict.fromkeys(names)))


class Modelling(Frozen):
    """Which models are fitted."""

    features: Annotated[tuple[Feature, ...], OneOrMore, Each] = option(
        FEATURES, "Features", "The columns of the table.", choices=FEATURES, min_length=1
    )
    classifier: Annotated[
        tuple[Annotated[str, BeforeValidator(_classifier)], ...], OneOrMore, Each
    ] = option(
        (USUAL_CLASSIFIER,),
        "Classifiers",
        f"Any of {listed(CLASSIFIERS)}.",
        "NAME",
        choices=tuple(CLASSIFIERS),
        min_length=1,
    )
    combine: Names = option(
        (), "Combinations", "More rows of combined channels: C3+C4, or motor=C3+Cz+C4.", "C3+C4"
    )
    C: float | None = option(
        None,
        "C",
        "Inverse strength of the L2 penalty. Default: 1 / min(trials, features).",
        "C",
        ge=1e-8,
        le=1e4,
    )
    tune: bool = option(
        False,
        "Tune C",
        "Choose logistic regression's C in nested folds: 0.001 to 100 × the C above.",
    )
    derive: Derive = option(
        "none",
        "Derived features",
        "Classify principal components, distances to k-means centres, or the best features by "
        "correlation or mutual information. They are fitted inside the folds.",
        choices=DERIVED,
    )
    components: int = option(
        10, "Components", "How many derived features to keep, if there are so many.", "N", ge=1
    )

    @property
    def main_features(self) -> str:
        """The column shown first. It is fixed beforehand, as picking the best would flatter it."""
        return BOTH if BOTH in self.features else self.features[0]

    @property
    def penalty(self) -> float | None:
        """λ = 1 / C, or None for the default."""
        return None if self.C is None else 1 / self.C

    def model_key(self) -> tuple[object, ...]:
        """What decides a model's scores, as against which cells the table has."""
        cells = "features", "classifier", "combine"
        return tuple(getattr(self, name) for name in Modelling.model_fields if name not in cells)


class Splitting(Frozen):
    """How trials are split into folds."""

    scheme: Annotated[Literal["contiguous", "shuffled", "by-file"], AnyCase] = option(
        "contiguous",
        "Scheme",
        "Folds that are stretches of time, shuffled and repeated, or one file each.",
    )
    folds: int | None = option(
        None,
        "Folds",
        "The number of cross-validation folds. Default: 10, or down to 3 with few trials.",
        "N",
        ge=2,
        le=1000,
    )
    repeats: int = option(
        5, "Repeats", "How often the shuffled scheme deals the folds anew.", "N", ge=1, le=100
    )
    blocks: Annotated[Literal["auto", "yes", "no"], AnyCase] = option(
        "auto", "Blocks", "Keep runs of one class together in a fold; auto uses a runs test."
    )
    seed: int = option(0, "Seed", "The seed of everything that is random.", "N", ge=0, lt=2**32)


class Validation(Splitting):
    """How trials are split into folds, and how results are tested."""

    permutations: int | None = option(
        None,
        "Permutations",
        "Label permutations for the p-values; 0 skips them. "
        f"Default: {USUAL_PERMUTATIONS}, for fast classifiers.",
        "N",
        ge=0,
        le=100_000,
    )

    @property
    def shuffles(self) -> int:
        """The number of permutations, for whatever is permuted."""
        return USUAL_PERMUTATIONS if self.permutations is None else self.permutations


class Settings(Modelling, Validation, Extraction, Cleaning, Reading):
    """All settings. Their names are the keywords of `compare` and the flags of `eegclass run`."""

    def only(self, group: type[SettingsGroup]) -> SettingsGroup:
        return group.model_construct(**{name: getattr(self, name) for name in group.model_fields})


GROUPS: dict[str, type[Frozen]] = {
    "reading": Reading,
    "trials": Cleaning,
    "features": Extraction,
    "models": Modelling,
    "validation": Validation,
}
