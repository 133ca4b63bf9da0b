"""Every use of MNE's private attributes and modules. `pyproject.toml` bounds MNE's version."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


def stated_units(data: Any) -> dict[str, str]:
    """The unit that the file states, by channel name. Empty for formats that state none."""
    return dict(getattr(data, "_orig_units", None) or {})


def neuroscan_block(raw: Any) -> int:
    """How many samples of one channel follow each other in the file, by its header."""
    return int(raw._raw_extras[0]["channel_offset"])


def set_neuroscan_block(raw: Any, samples: int) -> None:
    raw._raw_extras[0]["channel_offset"] = samples


def mff_recorded_spans(raw: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and stops of what was recorded. MNE fills the pauses between them with zeros."""
    layout = raw._raw_extras[0]
    return np.array(layout["first_samps"]), np.array(layout["last_samps"])


def fif_content(path: Path) -> Literal["raw", "epochs", "other"]:
    if _fif_has_block(path, "RAW_DATA", "CONTINUOUS_DATA", "IAS_RAW_DATA"):
        return "raw"
    return "epochs" if _fif_has_block(path, "MNE_EPOCHS") else "other"


def fif_has_annotations(path: Path) -> bool:
    return _fif_has_block(path, "MNE_ANNOTATIONS")


def _fif_has_block(path: Path, *kinds: str) -> bool:
    from mne._fiff.open import fiff_open
    from mne._fiff.tree import dir_tree_find
    from mne.io.constants import FIFF

    file, tree, _ = fiff_open(path)
    file.close()
    return any(dir_tree_find(tree, FIFF[f"FIFFB_{kind}"]) for kind in kinds)


def fif_continuation(path: Path) -> Path | None:
    """The file in which a split recording goes on, whether or not it exists."""
    from mne._fiff.open import _get_next_fname, fiff_open

    file, tree, _ = fiff_open(path)
    with file:
        return _get_next_fname(file, path, tree)
