"""Keeps the libraries' warnings, log lines and exceptions from reaching the user."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from eegclass.errors import InputError
from eegclass.recordings.recording import CutShort, Recording
from eegclass.work import Shared

Function = TypeVar("Function", bound=Callable[..., Any])
_LOGGERS = ("mne", "pyxdf.pyxdf", "XMLType")


@Shared
@contextmanager
def quiet() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"), ExitStack() as restore:
        for logger in map(logging.getLogger, _LOGGERS):
            if logger.level:  # MNE changes it for a call, and threads restore it out of turn
                restore.callback(logger.setLevel, logger.level)
            restore.callback(setattr, logger, "disabled", logger.disabled)
            logger.disabled = True
        yield


@contextmanager
def reading_of(path: Path) -> Iterator[None]:
    """Whatever goes wrong inside becomes an `InputError` that names the file and carries it."""
    try:
        yield
    except InputError as error:
        error.file = path
        raise
    except Exception as error:
        raise InputError(_in_plain_words(path, error), file=path) from error


def _in_plain_words(path: Path, error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"{path.name} does not fit in memory. Close other programs, or export a part of it."
    if isinstance(error, EOFError):
        return f"{path.name} is cut short. Copy or export it again."
    line = str(error).strip().partition("\n")[0][:160].rstrip(".: ")
    cause = "".join(filter(str.isprintable, line)) or type(error).__name__
    if isinstance(error, ImportError):
        return (
            f"{path.name} needs a package that is not installed ({cause}). "
            "Install it, or export the recording as EDF."
        )
    if isinstance(error, OSError) and error.strerror and error.filename:
        return (
            f"Cannot read {error.filename}: {error.strerror}. "
            f"Check that {path.name} and the files that belong to it are in place and readable."
        )
    return (
        f"{path.name} is damaged or not in the format that its name suggests "
        f"({cause}). It may have been cut short. Copy or export it again."
    )


@contextmanager
def saying_if_cut_short(notes: Iterable[str]) -> Iterator[None]:
    """A refusal inside also says which files are cut short, since that may be its cause."""
    try:
        yield
    except InputError as error:
        told = str(error)
        cuts = dict.fromkeys(n for n in notes if isinstance(n, CutShort) and n not in told)
        error.args = (" ".join([told, *list(cuts)[:3]]),)
        raise


def refusals_name_cut_files(function: Function) -> Function:
    """`saying_if_cut_short`, for a function whose first argument is the recordings."""

    @wraps(function)
    def guarded(recordings: Sequence[Recording], *more: Any, **named: Any) -> Any:
        with saying_if_cut_short(note for each in recordings for note in each.notes):
            return function(recordings, *more, **named)

    return cast(Function, guarded)
