"""Keeps the libraries' warnings, log lines and exceptions from reaching the user."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from eegclass.errors import InputError
from eegclass.work import Shared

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
    """Whatever goes wrong inside becomes an `InputError` that names the file."""
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(
            f"{path.name} does not fit in memory. Close other programs, or export a part of it."
        ) from None
    except ImportError as error:
        raise InputError(
            f"{path.name} needs a package that is not installed ({_first_line(error)}). "
            "Install it, or export the recording as EDF."
        ) from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror and error.filename:
            raise InputError(
                f"Cannot read {error.filename}: {error.strerror}. "
                f"Check that {path.name} and the files that belong to it are in place and readable."
            ) from error
        raise InputError(
            f"{path.name} is damaged or not in the format that its name suggests "
            f"({_first_line(error)}). Copy or export it again."
        ) from error


def _first_line(error: Exception) -> str:
    line = str(error).strip().partition("\n")[0][:160].rstrip(".: ")
    return "".join(filter(str.isprintable, line)) or type(error).__name__
