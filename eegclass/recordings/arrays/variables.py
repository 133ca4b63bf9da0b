"""The variables of a .mat, .npy or .npz file as plain arrays. Nothing is ever unpickled."""

import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.events import name_of
from eegclass.recordings.guard import reading_of
from eegclass.recordings.siblings import suffix_of
from eegclass.words import listed, natural
from eegclass.work import checkpoint, require_memory

Array = NDArray[Any]
PARTS = "train|test|valid|val|eval"  # as in x_train and y_test
FEWEST_CELLS = 10  # fewer matrices of unequal length are runs or people rather than trials
_REMEDY = "Save a part of it."
Shape = tuple[int, ...]
Outline = dict[str, tuple[Shape, str]]  # each variable's shape, and its kind as in `dtype.kind`
FEWEST_VALUES = 64  # of a signal
_LABEL_FILE = re.compile(r"(?<![a-z])(y|labels?|targets?|events|ch_?names)(?![a-z])", re.I)


@dataclass
class Contents:
    """Numbers and text by name. The field of a structure is named as in `nfo.fs`."""

    path: Path
    variables: dict[str, Array] = field(default_factory=dict)
    axes: dict[str, str] = field(default_factory=dict)  # where a convention fixes them
    microvolts: dict[str, float] = field(default_factory=dict)  # likewise
    breaks: dict[str, list[int]] = field(default_factory=dict)  # where runs were joined
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, value: Any) -> None:
        """Structures and cells are taken apart. What is neither numbers nor text is left out."""
        checkpoint()
        if isinstance(value, Mapping):
            for key in sorted(value, key=lambda key: natural(str(key))):
                self.add(f"{name}.{key}" if name else str(key), value[key])
        elif isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
            self._add_cells(name, list(value))
        else:
            array = np.asarray(value)
            if array.dtype.kind == "O" and array.ndim == 1:  # as pandas holds text
                array = np.array([name_of(cell) for cell in array])
            if array.dtype.kind == "S":
                array = np.strings.decode(array, errors="replace")
            if array.size and array.dtype.kind in "biufU":
                self.variables[name] = array.squeeze() if array.ndim > 3 else array

    def _add_cells(self, name: str, cells: list[Any]) -> None:
        if all(isinstance(cell, np.ndarray) and cell.ndim in (1, 2) for cell in cells):
            shapes = {cell.shape for cell in cells}
            if len(shapes) == 1:
                self.add(name, np.stack(cells))
                return
            if len(cells) >= FEWEST_CELLS and all(cell.ndim == 2 and cell.size for cell in cells):
                rows, columns = ({shape[axis] for shape in shapes} for axis in (0, 1))
                if len(rows) == 1 or len(columns) == 1:
                    order = "channel,time" if len(rows) == 1 else "time,channel"
                    self.axes[name] = f"trial,{order}"
                    self.notes.append(
                        f"The trials in {name} are cut to the length of the shortest."
                    )
                    self.add(name, np.stack([c[: min(rows), : min(columns)] for c in cells]))
                    return
        for number, cell in enumerate(cells, 1):
            self.add(f"{name}.{number}", cell)

    def named(self, pattern: str, near: str) -> Iterator[tuple[str, Array]]:
        """The variables of such a name that may belong to the signal `near`."""
        for name, array in self.variables.items():
            if name != near and re.fullmatch(pattern, key_of(name)) and _belongs(name, near):
                yield name, array

    def described(self) -> str:
        names = sorted(self.variables, key=lambda name: -self.variables[name].size)
        return listed((title_of(name, self.variables[name].shape) for name in names), 15)


def title_of(name: str, shape: tuple[int, ...]) -> str:
    return f"{name} ({' × '.join(map(str, shape)) or '1'})"


def key_of(name: str) -> str:
    """`nfo.Sample_Rate` → `samplerate`, `y_train` → `y`, `trialinfo.2` → `trialinfo`."""
    last = re.sub(r"(\.\d+)+$", "", name).rpartition(".")[2].lower()
    return re.sub(rf"({PARTS})(ing)?|[\W_]", "", last)


def _belongs(name: str, signal: str) -> bool:
    """y_test does not belong to x_train, nor left.y to right.X, nor runs.y.2 to runs.X.1."""
    parts = [re.findall(PARTS, each.lower()) for each in (name, signal)]
    numbers = [re.findall(r"\.(\d+)", each) for each in (name, signal)]
    if any(all(pair) and pair[0] != pair[1] for pair in (parts, numbers)):
        return False
    owners = [re.sub(r"\.\d+", "", each).rpartition(".")[0] for each in (name, signal)]
    return owners[0].startswith(owners[1]) or owners[1].startswith(owners[0])


def load_variables(path: Path) -> dict[str, Any]:
    """The variables as the libraries give them. One that only pickle could read is None."""
    if suffix_of(path) == ".mat":
        from pymatreader import read_mat

        require_memory(4 * path.stat().st_size, f"Reading {path.name}", _REMEDY)
        found = read_mat(path)
        return {name: value for name, value in found.items() if not name.startswith("__")}
    shapes = outline(path)
    values = sum(math.prod(shape) for shape, _ in shapes.values())
    require_memory(12 * values, f"Reading {path.name}", _REMEDY)
    if all(kind == "O" for _, kind in shapes.values()):
        raise InputError(
            f"{path.name} holds no plain array. Python objects are not read, since loading them "
            "can run code. Save arrays of numbers or text, as in np.savez(file, X=X, y=y)."
        )
    with path.open("rb") as file:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"array": loaded}
        return {name: None if kind == "O" else loaded[name] for name, (_, kind) in shapes.items()}


def outline(path: Path) -> Outline:
    """The names and shapes in a file, read from its headers alone."""
    suffix = suffix_of(path)
    if suffix == ".mat":
        from pymatreader import whosmat

        kinds = {"struct": "O", "cell": "O", "char": "U", "double": "f", "single": "f"}
        return {name: (shape, kinds.get(kind, "i")) for name, shape, kind in whosmat(path)}
    if suffix == ".npy":
        with path.open("rb") as file:
            return {"array": _header(file)}
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                found[name.removesuffix(".npy")] = _header(member)
    return found


def _header(file: IO[bytes]) -> tuple[Shape, str]:
    first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype.kind


def may_hold_signal(path: Path) -> bool:
    """False for the files of labels and names that lie beside recordings."""
    if suffix_of(path) == ".npy" and _LABEL_FILE.search(path.stem):
        return False
    for name, (shape, kind) in outline(path).items():
        if kind == "O":
            return True
        large = math.prod(shape) >= FEWEST_VALUES
        matrix = sum(length > 1 for length in shape) > 1
        measured = (kind in "fiu" and matrix) or (kind == "f" and suffix_of(path) == ".npy")
        if large and measured and not (name.lower() != "y" and _LABEL_FILE.search(name)):
            return True
    return False


def similar_files(path: Path, others: list[Path]) -> list[Path]:
    """Those with the same variables, none of which differs in more than one of its axes."""
    own = _outline_if_readable(path)
    same_format = [other for other in others if suffix_of(other) == suffix_of(path)]
    return [other for other in same_format if own and _alike(own, _outline_if_readable(other))]


def _outline_if_readable(path: Path) -> Outline:
    try:
        with reading_of(path):
            return outline(path)
    except InputError:  # the analysis says what is wrong with it
        return {}


def _alike(first: Outline, second: Outline) -> bool:
    if first.keys() != second.keys():
        return False
    for name, (shape, _) in first.items():
        other = second[name][0]
        if len(shape) != len(other) or sum(a != b for a, b in zip(shape, other, strict=True)) > 1:
            return False
    return True
