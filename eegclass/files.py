"""Paths, the package's resources, and writing files so that a failure loses nothing."""

import errno
import hashlib
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from eegclass.errors import InputError

Stamp = tuple[str, int, int, int]


def absolute(path: Path) -> Path:
    """Links stay links: git-annex datasets point them at files with other names and no siblings."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive
        return path.as_posix()


def moved_with(path: Path, old: Path, new: Path) -> tuple[Path, Path]:
    """Where a file may lie now that a recording has moved from `old` to `new`."""
    return absolute(new.parent / relative(path, old.parent)), new.parent / path.name


def resource(name: str) -> Path:
    root = Path(__file__).parent.parent
    checkout = root / "resources" / name
    installed = root / "eegclass_resources" / name
    return installed if installed.exists() else checkout


def demo_folder() -> Path:
    return platformdirs.user_cache_path("eegclass") / "demo"


def checksum(path: Path, between_blocks: Callable[[], None] = lambda: None) -> str:
    """The SHA-256 of a file, or of a folder's files one after the other."""
    digest = hashlib.sha256()
    for part in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if not part.is_dir():
            with part.open("rb") as stream:
                while block := stream.read(1 << 22):
                    between_blocks()
                    digest.update(block)
    return digest.hexdigest()


def write_files(contents: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Write every file in full beside its place, and only then move them all into place.

    If any step fails, the files are as they were before, and so are those to `remove`.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with _writing(path):
                if path.is_dir():
                    raise InputError(f"{path} is a folder. Choose another name.")
                path.parent.mkdir(parents=True, exist_ok=True)
                with (draft := _hidden_beside(path)).open("xb") as stream:
                    drafts[path] = draft
                    stream.write(content)
                    stream.flush()
                    os.fsync(stream.fileno())
        _move_into_place(drafts, list(remove))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def require_writable(folder: Path) -> None:
    """Fail now rather than after the analysis. It leaves nothing behind, not even the folder."""
    with _writing(folder):
        nearest = next(p for p in (absolute(folder), *absolute(folder).parents) if p.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, not a folder. Choose another folder.")
        probe = _hidden_beside(nearest / "probe")
        probe.touch()
        probe.unlink()


def _move_into_place(drafts: Mapping[Path, Path], remove: list[Path]) -> None:
    """One file is replaced in one step. Of several, the old ones stand aside until all are in."""
    old = [*drafts, *remove] if len(drafts) > 1 else remove
    aside: list[Path] = []
    with ExitStack() as undo:
        for path in filter(os.path.lexists, old):
            with _writing(path):
                aside.append(path.replace(_hidden_beside(path)))
            undo.callback(aside[-1].replace, path)
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(path)
            if path in old:
                undo.callback(path.unlink)
        undo.pop_all()
    for path in aside:
        with suppress(OSError):
            path.unlink()


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(6)}.part")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Choose another place."
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            remedy = "Free some space, or choose another disk."
        elif isinstance(error, PermissionError):
            remedy = "Choose a place that you may write to, or close the program that has it open."
        raise InputError(f"Cannot write {path}: {error.strerror}. {remedy}") from None


def stamps(paths: Iterable[Path]) -> tuple[Stamp, ...]:
    """Size and times of each file. The change time catches an edit that kept the other two."""
    found = set()
    for path in set(paths):
        for file in path.rglob("*") if os.path.isdir(path) else [path]:  # noqa: PTH112
            try:
                status = file.stat()
                found.add((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            except OSError:
                found.add((str(file), -1, 0, 0))
    return tuple(sorted(found))
