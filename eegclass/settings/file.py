"""settings.toml, and the options of `run` and `compare`: both become a request."""

import os
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from eegclass import __version__
from eegclass.errors import InputError
from eegclass.files import reading, spelled_out, with_stray_bytes
from eegclass.settings.catalogue import preset as preset_values
from eegclass.settings.fields import Settings
from eegclass.settings.recognising import Analysed, carried_over, same_file
from eegclass.settings.request import MARK_OPTIONS, Marks, Request, StudyChoices
from eegclass.words import listed

FORMAT = 2
_OF_REQUEST = "test_files", "classes", "marks"
_OF_STUDY = {"design", "groups", "participants", "hold_fixed"}  # the rest is in files.csv


def settings_text(
    request: Request,
    folder: Path,
    study: StudyChoices | None = None,
    changed: Collection[Path] = (),
) -> str:
    """Every value is written, default or not, so that the file outlives a change of default.

    Recordings that have `changed` since the analysis get no fingerprint.
    """
    values = request.model_dump(mode="json", exclude_none=True, context=folder)
    settings = values.pop("settings")
    seen = [
        (Analysed(file=file) if file in changed else Analysed.of(file)).plain(folder)
        for file in (*request.files, *request.test_files)
    ]
    own = {name: values[name] for name in _OF_REQUEST}
    design = {}
    if study:
        design["study"] = study.model_dump(
            mode="json", include=_OF_STUDY, exclude_none=True, context=folder
        )
    text = tomli_w.dumps({"format": FORMAT, **own, **settings, **design, "recordings": seen})
    return (
        f"# Written by eegclass {__version__}. To repeat the analysis:\n"
        f"#     eegclass {'study files.csv' if study else 'run FILE...'} --settings settings.toml\n"
        + spelled_out(text)
    )


def from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Ten folds were the default, and were written whether or not the user had asked for them."""
    return {name: value for name, value in settings.items() if (name, value) != ("folds", 10)}


class Saved(NamedTuple):
    options: dict[str, Any]  # those that the file gives, with absolute paths
    recordings: list[Analysed]  # those that it was written for
    study: dict[str, Any]  # the design, if it was written for a study


def read_settings(path: Path) -> Saved:
    with reading(path):
        content = path.read_bytes()
    try:
        typed = tomllib.loads(content.decode("utf-8-sig"))
        options = {name.lower().replace("-", "_"): value for name, value in typed.items()}
        if not options:
            raise InputError("It holds no settings. Choose another file, or leave it out.")
        if len(options) < len(typed):
            raise InputError("It gives a setting twice, in two spellings. Remove one.")
        if "c" in options:
            options["C"] = options.pop("c")
        if (version := options.pop("format", FORMAT)) not in (1, FORMAT):
            raise InputError("It comes from a later eegclass. Update eegclass to use it.")
        if version == 1:
            options = from_format_1(options)
        if not isinstance(seen := options.pop("recordings", []), list):
            raise InputError("Recordings are given on the command line. Remove them here.")
        analysed = [Analysed.checked(each, path.parent) for each in seen]
        study = StudyChoices.checked(options.pop("study", {}), path.parent)
        request = _request(options, path.parent)
        # Classes may be named after files or folders.
        if request.classes:
            request = request.model_copy(update={"classes": _restored(request.classes)})
        if study.groups:
            study = study.model_copy(update={"groups": _restored(study.groups)})
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a TOML file in UTF-8: {error}.") from None
    parts = request, request.settings
    given = {name: getattr(part, name) for part in parts for name in part.model_fields_set}
    del given["settings"]
    return Saved(given, analysed, {name: getattr(study, name) for name in study.model_fields_set})


def _restored(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(with_stray_bytes, names))


def make_request(settings: str | Path | None = None, **options: Any) -> Request:
    """Options override their preset, which overrides the settings file. None means not given.

    Beside the fields of a request and its settings, there are `preset`; `test`, which is short
    for `test_files`; and the `MARK_OPTIONS`, which map recordings to onsets or components.
    """
    options = _in_full({name: value for name, value in options.items() if value is not None})
    marked = {name: options.pop(name) for name in MARK_OPTIONS if name in options}
    saved, analysed, _ = read_settings(Path(settings)) if settings else Saved({}, [], {})
    request = _request({**saved, **options}, None)
    if settings and request.files:
        request = carried_over(request, analysed, set(saved) - set(options), Path(settings).name)
    for name, by_file in marked.items():
        request = _with_marks(request, name, by_file)
    if marked.keys() - {"bad_trials"} and request.settings.eyes != "ica":
        raise InputError("Components can be kept or removed only with --eyes ica. Add that.")
    return request


def _in_full(options: dict[str, Any]) -> dict[str, Any]:
    if {"test", "test_files"} <= options.keys():
        raise InputError("test and test_files are one setting. Remove one.")
    rest = {
        "test_files" if name == "test" else name: value
        for name, value in options.items()
        if name != "preset"
    }
    return {**preset_values(str(options["preset"])), **rest} if "preset" in options else rest


def _request(options: dict[str, Any], folder: Path | None) -> Request:
    options = _in_full(options)
    own = {name: options.pop(name) for name in ("files", *_OF_REQUEST) if name in options}
    return Request.checked({**own, "settings": Settings.checked(options, folder)}, folder)


def _with_marks(request: Request, option: str, by_file: Any) -> Request:
    field = MARK_OPTIONS[option]
    if not isinstance(by_file, Mapping):
        what, example = ("onsets", [4.2, 12.5]) if field == "trials" else ("numbers", [1, 3])
        raise InputError(f'{option} takes {what} by recording, as in {{"run1.edf": {example}}}.')
    files = *request.files, *request.test_files
    for name, values in by_file.items():
        typed = Marks.checked({"file": name, field: values})
        named = [file for file in files if same_file(file, typed.file)]
        named = named or [file for file in files if file.name == os.fspath(name)]
        if len(named) != 1:
            raise InputError(
                f"{'Bad trials' if field == 'trials' else 'Components'} are given for {name}, "
                "which is not exactly one of the recordings "
                f"({listed(file.name for file in files) or 'no files'}). Give its path."
            )
        marks = request.marks_of(named[0])
        marks = marks.but(**{field: sorted({*getattr(marks, field), *getattr(typed, field)})})
        request = request.but(marks=[*(m for m in request.marks if m.file != marks.file), marks])
    return request


def make_choices(settings: str | Path | None = None, **options: Any) -> StudyChoices:
    """None means not given. Naming the participants' classes implies the design that uses them."""
    given = {name: value for name, value in options.items() if value is not None}
    of_classes = given.keys() & {"participants", "group_by", "groups", "hold_fixed"}
    implied = {"design": "between"} if of_classes else {}
    saved = read_settings(Path(settings)).study if settings else {}
    choices = StudyChoices.checked(saved | implied | given)
    if implied and choices.design != "between":
        raise InputError(f'Participants have no classes in the design "{choices.design}".')
    return choices
