"""Electrode positions from a file of their own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.errors import InputError
from eegclass.recordings.channels import clean_name, words_of
from eegclass.recordings.guard import reading_of
from eegclass.recordings.positions import as_position
from eegclass.recordings.recording import composed
from eegclass.recordings.siblings import opened_as, suffix_of
from eegclass.recordings.source import Source
from eegclass.recordings.text_tables import glance, load_rows, numbers


def apply_positions(path: Path, source: Source) -> int:
    """Give the channels that the file names their positions, and count them."""
    with reading_of(path):
        places = _places(path)
    source.parts.append(path)
    return set_positions(places, source)


def set_positions(stated: Mapping[str, Any], source: Source) -> int:
    """Likewise for (right, front, up) by channel name."""
    places = {clean_name(composed(str(name))).casefold(): at for name, at in stated.items()}
    found = {}
    for channel in source.channels:
        if position := as_position(places.get(channel.name.casefold(), (0, 0, 0))):
            found[channel.name] = position
    if found:  # the recording's own positions may be in another frame, so they all go
        source.channels = [replace(c, position=found.get(c.name)) for c in source.channels]
    return len(found)


def _places(path: Path) -> Mapping[str, Any]:
    if suffix_of(path) in (".csv", ".tsv", ".txt", ".ced"):
        layout = glance(path)
        names = [words_of(name).partition(" ")[0] for name in layout.names or ("name", *"xyz")]
        if {"x", "y", "z"} <= set(names) and layout.width >= 4:
            frame = load_rows(path, layout, as_text=True)
            axes = [numbers(path, axis, frame[names.index(axis)], layout.decimal) for axis in "xyz"]
            label = next(
                (n for n, name in enumerate(names) if name.startswith(("label", "name"))), 0
            )
            if suffix_of(path) == ".ced":  # EEGLAB's x points at the nose, and its y to the left
                axes = [-axes[1], axes[0], axes[2]]
            return dict(zip(frame[label], np.column_stack(axes), strict=True))
        if {"x", "y"} <= set(names) and "z" not in names and layout.width == 3:
            raise InputError(
                f'{path.name} has no column "z". Give each place on the head as '
                "x, y and z, not in a flat layout."
            )
    from mne.channels import read_custom_montage

    return opened_as(path, suffix_of(path), (), read_custom_montage).get_positions()["ch_pos"]
