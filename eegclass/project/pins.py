"""Pinned results, and names for them."""

from collections.abc import Iterable, Mapping, Sequence

from eegclass.comparison import Cache, Pipeline, Result, Row
from eegclass.errors import InputError
from eegclass.plotting.colours import row_colours, series_colour
from eegclass.plotting.roc import Shown
from eegclass.project.kept import Pin
from eegclass.questions.time_maps import MAPS, pinned_cell
from eegclass.settings import Request, Settings
from eegclass.settings.model import spoken
from eegclass.words import counted, listed

_OF_THE_TABLE = "features", "classifier", "combine", "permutations"


def pin_of(result: Result, request: Request) -> Pin:
    """Settings that only shape the table are reset, so that one result makes one pin."""
    defaults = {name: Settings.model_fields[name].default for name in _OF_THE_TABLE}
    return Pin(
        request=request.but(settings=request.settings.but(**defaults)),
        row=result.row.name,
        channels=result.row.channels,
        combiner=result.row.combiner,
        features=result.features,
        classifier=result.classifier,
    )


def require_usable(channels: Iterable[str], pipeline: Pipeline) -> None:
    """The file, its marks or the settings may have changed since the channels were chosen."""
    usable = pipeline.design.trials.names
    if missing := [name for name in dict.fromkeys(channels) if name not in usable]:
        raise InputError(f"The recording no longer has a usable {listed(missing)}.")


def result_of(pin: Pin, cache: Cache) -> Result:
    pipeline = Pipeline(pin.request, cache)
    require_usable(pin.channels, pipeline)
    row = Row(pin.row, pin.channels, pin.combiner)
    if pin.features in MAPS:
        return pinned_cell(pipeline, row, pin.features)
    return pipeline.score([row], pin.features, pin.classifier)[0]


def shown_pins(
    pins: Sequence[Pin], outcomes: Mapping[Pin, object], beside: Request | None = None
) -> tuple[list[Shown], str]:
    """The pins that have a result, keyed by their place in the list; and what they share.

    A channel keeps its colour, unless it is pinned twice. Then each pin takes one of its own.
    """
    labels, shared = pin_labels(pins, beside)
    colours = row_colours(pin.row for pin in pins)
    by_row = len(colours) == len(pins)
    return [
        Shown(result, label, colours[pin.row] if by_row else series_colour(number), str(number))
        for number, (pin, label) in enumerate(zip(pins, labels, strict=True))
        if isinstance(result := outcomes.get(pin), Result)
    ], shared


def pin_labels(pins: Sequence[Pin], beside: Request | None = None) -> tuple[list[str], str]:
    """For each pin, what sets it apart from the others; and what they have in common."""
    folders = _need_folders(pins, beside)
    traits = [_traits(pin, folders) for pin in pins]
    names = list(traits[0]) if pins else []
    differing = [name for name in names if len({each[name] for each in traits}) > 1] or ["row"]
    labels = [", ".join(each[name] for name in differing) for each in traits]
    labels = [
        label if labels.count(label) == 1 else f"{label} ({number})"
        for number, label in enumerate(labels, 1)
    ]
    shared = [traits[0][name] for name in names[:4] if name not in differing]
    return labels, ", ".join(shared)


def source_beside(request: Request, pins: Sequence[Pin]) -> str:
    """The recordings and classes of an analysis, in words that tell them from the pins'."""
    return ", ".join(_source(request, _need_folders(pins, request)).values())


def _need_folders(pins: Sequence[Pin], beside: Request | None) -> bool:
    files = {
        *(file for pin in pins for file in pin.request.files),
        *(beside.files if beside else ()),
    }
    return len(files) > len({file.stem for file in files})


def _source(request: Request, folders: bool) -> dict[str, str]:
    names_of_files = (f"{f.parent.name}/{f.stem}" if folders else f.stem for f in request.files)
    stems = [name.removesuffix("_raw") for name in names_of_files]
    names = [spec.partition("=")[0] for spec in request.classes]
    return {
        "files": "+".join(stems) if len(stems) <= 3 else f"{stems[0]} and {len(stems) - 1} more",
        "classes": " vs ".join(names if len(set(names)) == len(names) else request.classes),
    }


def _traits(pin: Pin, folders: bool) -> dict[str, str]:
    request = pin.request
    marked = sum(
        len((*marks.channels, *marks.trials, *marks.keep_components, *marks.remove_components))
        for marks in request.marks
    )
    return {
        **_source(request, folders),
        "row": pin.row,
        "features": pin.features,
        "model": pin.classifier,
        "test": f"tested on {listed(f.stem for f in request.test_files) or 'folds'}",
        "marks": counted(marked, "mark"),
        **{
            name: f"{(field.title or name).lower()} {spoken(getattr(request.settings, name))}"
            for name, field in Settings.model_fields.items()
            if name not in _OF_THE_TABLE
        },
    }
