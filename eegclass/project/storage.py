"""Project files: JSON with a format version, and paths relative to the file."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import Field

from eegclass.errors import InputError
from eegclass.files import absolute, moved_with, reading, write_files
from eegclass.project.kept import KeptStudy
from eegclass.project.workspace import Workspace
from eegclass.settings.file import from_format_1
from eegclass.settings.model import File, Frozen, Names

SUFFIX = ".eegclass"
FORMAT = 2


class Seen(Frozen):
    """A recording as it was when last analysed."""

    path: File
    checksum: str


class Project(Frozen):
    format: int = FORMAT
    workspace: Workspace = Field(default_factory=Workspace)
    selected: Names = ()
    features: str | None = None
    seen: tuple[Seen, ...] = ()
    studies: tuple[KeptStudy, ...] = ()  # the last that were finished, the latest first
    draft_of: File | None = None  # in a draft, the project whose unsaved changes it holds


def save_project(project: Project, path: Path) -> None:
    """Every value is written, default or not, so that the file outlives a change of default."""
    values = project.model_dump(mode="json", context=absolute(path).parent)
    text = json.dumps(values, indent=1, ensure_ascii=False)
    # The stray bytes of a file name that is not UTF-8 become JSON's own escapes.
    write_files({path: text.encode(errors="backslashreplace")})


def load_project(path: Path) -> Project:
    with reading(path):
        content = path.read_bytes()
    try:
        values = json.loads(content)
        if not isinstance(values, dict) or not isinstance(values.get("format"), int):
            raise InputError("It has no format version.")
        if values["format"] > FORMAT:
            raise InputError("It comes from a later eegclass. Update eegclass to open it.")
        if values["format"] == 1:
            values = _from_format_1(values) | {"format": FORMAT}
        return Project.checked(values, absolute(path).parent)
    except ValueError as error:
        raise InputError(f"Cannot open {path.name} as a project. {error}") from None


def _from_format_1(part: Any) -> Any:
    """Settings are brought up to date wherever they lie, and a pin names its combiner."""
    if isinstance(part, list):
        return list(map(_from_format_1, part))
    if isinstance(part, dict):
        part = from_format_1({name: _from_format_1(value) for name, value in part.items()})
        if part.pop("decorrelated", False):
            part["combiner"] = "decorrelated"
    return part


def relocated(project: Project, old: Path, new: Path) -> Project:
    """The project with a recording found again, and the missing files that moved with it."""
    taken = {entry.path for entry in project.workspace.recordings}
    if new in taken and new != old:
        raise InputError(f"{new.name} is in the list already.")
    moves = {old: new}

    def move(path: Path) -> Path:
        if path not in moves and not path.exists():
            used = {*taken, *moves.values()}
            free = (c for c in moved_with(path, old, new) if c.exists() and c not in used)
            moves[path] = next(free, path)
        return moves.get(path, path)

    return Project.checked(_with_paths(project.model_dump(), move))


def _with_paths(value: Any, move: Callable[[Path], Path]) -> Any:
    if isinstance(value, dict):
        return {name: _with_paths(part, move) for name, part in value.items()}
    if isinstance(value, tuple):
        return [_with_paths(part, move) for part in value]
    return move(value) if isinstance(value, Path) else value
