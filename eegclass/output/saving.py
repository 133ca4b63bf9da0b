"""Saves exports so that they replace nothing but earlier exports."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from eegclass.comparison.result_table import Cell
from eegclass.errors import InputError
from eegclass.files import (
    absolute,
    checksum,
    reading,
    remove_leftovers,
    require_writable,
    utf8,
    write_files,
)
from eegclass.plotting.panels import Printable, caption_of
from eegclass.plotting.printing.greys import in_greys
from eegclass.plotting.printing.style import CAPTION, Style
from eegclass.recordings import Recording
from eegclass.recordings.readers import FOLDERS, READERS, recognised
from eegclass.recordings.siblings import suffix_of
from eegclass.settings import Request

LEDGER = ".eegclass-files.json"  # the kind of the last export to a folder, and its checksums
EDITABLE = "settings.toml"  # people change it and run again
_OF_RECORDINGS = {suffix for reader in READERS for suffix in reader.suffixes + reader.siblings}
_ELSEWHERE = "Choose another name or folder."


def inputs_of(request: Request, recordings: Iterable[Recording] = ()) -> list[Path]:
    """Every file that an analysis reads."""
    settings = request.settings
    named = *request.files, *request.test_files, *settings.events, settings.positions
    return [*filter(None, named), *(part for each in recordings for part in each.parts)]


def save_file(path: Path, content: bytes, inputs: Collection[Path] = ()) -> None:
    """Write one file under a name that the user chose, unless it may hold a recording."""
    _spare_inputs([path], inputs)
    try:
        suspect = path.is_file() and _may_be_a_recording(path, content)
    except OSError as error:
        raise InputError(f"Cannot replace {path}: {error.strerror}. {_ELSEWHERE}") from None
    if suspect:
        raise InputError(
            f"{path.name} may be a recording or belong to one, so eegclass will not replace it. "
            + _ELSEWHERE
        )
    write_files({path: content})


def save_folder(
    contents: Mapping[str, bytes], folder: Path, inputs: Collection[Path] = (), kind: str = ""
) -> None:
    """Write these files, by their names in the folder, in place of all of the last export's.

    That export must be of the same `kind`, so that a single run cannot wipe out a study.
    """
    stale = check_folder(contents, folder, inputs, kind)
    remove_leftovers(folder)
    ledger = folder / LEDGER
    with reading(ledger):
        before = ledger.read_bytes() if ledger.exists() else None
        old = _ledger(folder).sums
    sums = {name: sha256(content).hexdigest() for name, content in contents.items()}
    # While the files change places, the ledger vouches for the old and the new. So a run that is
    # killed at any moment leaves nothing that the next would take for the user's own.
    write_files({ledger: _json({"kind": kind, "files": sums, "replacing": old})})
    try:
        write_files({folder / name: content for name, content in contents.items()}, stale)
    except BaseException:
        with suppress(InputError, OSError):
            if before is None:
                ledger.unlink()
            else:
                write_files({ledger: before})
        raise
    with suppress(InputError):  # the ledger is still true without this
        write_files({ledger: _json({"kind": kind, "files": sums})})


def _json(values: object) -> bytes:
    return json.dumps(values, indent=1).encode()


def check_folder(
    names: Collection[str], folder: Path, inputs: Collection[Path] = (), kind: str = ""
) -> list[Path]:
    """Refuse what `save_folder` would, before the work. Gives the files that it would remove."""
    require_writable(folder)
    try:
        earlier, written = _ledger(folder)
        present = {n: folder / n for n in [*names, *written] if (folder / n).exists()}
        _spare_inputs([folder / LEDGER, *present.values()], inputs)
        if earlier != kind and present.keys() & written.keys():
            raise InputError(
                f"{folder} holds the results of another eegclass command. Choose another folder."
            )
        for name, path in present.items():
            if name not in written:
                raise InputError(
                    f"{path} exists, and eegclass did not write it. Move it, or choose another "
                    "folder."
                )
            if (name != EDITABLE or name not in names) and checksum(path) != written[name]:
                raise InputError(
                    f"{path} has changed since eegclass wrote it, and the changes would be lost. "
                    "Move it, or choose another folder."
                )
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. {_ELSEWHERE}") from None
    return [path for name, path in present.items() if name not in names]


class _Ledger(NamedTuple):
    kind: str
    sums: dict[str, str]  # by file name


def _ledger(folder: Path) -> _Ledger:
    """A damaged ledger vouches for nothing, and none vouches for a file outside its folder."""
    try:
        ledger = json.loads((folder / LEDGER).read_bytes())
        sums, replacing = dict(ledger["files"]), dict(ledger.get("replacing", {}))
        inside = {}
        for name, expected in (replacing | sums).items():
            path = folder / name
            if folder.resolve() in path.resolve().parents:
                left_over = (
                    name in replacing and path.is_file() and checksum(path) == replacing[name]
                )
                inside[name] = replacing[name] if left_over else expected
        return _Ledger(ledger["kind"], inside)
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return _Ledger("", {})


def _spare_inputs(paths: Iterable[Path], inputs: Collection[Path]) -> None:
    read = {_identity(path) for path in inputs} - {None}
    for path in paths:
        if _identity(path) in read:
            raise InputError(f"{path} is one of the files that are analysed. {_ELSEWHERE}")
        for folder in absolute(path).parents:
            if suffix_of(folder) in FOLDERS:
                raise InputError(f"{folder.name} is a recording. Choose a folder outside it.")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every link to a file and every spelling of its name."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _may_be_a_recording(path: Path, content: bytes) -> bool:
    """A CSV file may hold a signal, events or positions. Only its columns show it to be ours."""
    if suffix_of(path) != ".csv":
        return suffix_of(path) in _OF_RECORDINGS or bool(recognised(path))
    with path.open("rb") as stream:
        header = stream.readline(4096).rstrip().split(b",")[:3]
    new = content[:4096].partition(b"\n")[0].split(b",")[:3]
    return bool(path.stat().st_size) and header not in (
        new,
        [name.encode() for name in Cell._fields],
    )


def printed_caption(figure: Printable, style: Style) -> str:
    return caption_of(in_greys(figure) if style.grey else figure)


def save_figure(figure: Printable, path: Path, style: Style, inputs: Collection[Path] = ()) -> None:
    """In the format that the suffix names.

    A caption is replaced only together with its image, as the user has agreed to nothing more.
    """
    from eegclass.plotting.printing.drawing import figure_bytes

    replacing = path.exists()
    save_file(path, figure_bytes(figure, path.suffix[1:].lower(), style), inputs)
    if not (text := printed_caption(figure, style)):
        return
    content = utf8(text + "\n")
    for number in count(1):
        beside = path.with_name(f"{path.stem}{f' {number}' if number > 1 else ''}{CAPTION}")
        ours = beside.is_file() and (replacing or beside.read_bytes() == content)
        if not beside.exists() or (ours and beside not in inputs):
            write_files({beside: content})
            return
