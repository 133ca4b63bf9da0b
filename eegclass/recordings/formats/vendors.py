"""Formats that MNE reads with little help."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import mne

from eegclass.recordings.channels import is_standard
from eegclass.recordings.formats.mne_objects import from_file, stored_units
from eegclass.recordings.readers import reader_of
from eegclass.recordings.siblings import opened_as, sibling, suffix_of
from eegclass.recordings.source import Source
from eegclass.settings import Reading
from eegclass.text import decoded


def _through(opener: Callable[[Path], Any], path: Path) -> Source:
    others = reader_of(path).siblings
    return _source(path, opened_as(path, suffix_of(path), others, opener), others)


def _source(path: Path, raw: Any, others: Sequence[str], edges: Sequence[int] = ()) -> Source:
    source = from_file(path, raw, edges=edges)
    source.microvolts = stored_units(raw)
    source.parts = [part for other in others if (part := sibling(path, other))]
    return source


def curry(path: Path, reading: Reading) -> Source:
    return _through(mne.io.read_raw_curry, path)


def nicolet(path: Path, reading: Reading) -> Source:
    return _through(partial(mne.io.read_raw_nicolet, ch_type="eeg"), path)


def by_suffix(path: Path, reading: Reading) -> Source:
    return _through(mne.io.read_raw, path)


def nihon_kohden(path: Path, reading: Reading) -> Source:
    """An .EEG file of blocks, with names in a .21E file and events in a .LOG file."""
    others = ".21E", ".PNT", ".LOG"  # MNE looks for these in upper case
    # MNE drops an event that it cannot decode. Latin-1 keeps every byte.
    raw = opened_as(path, path.suffix, others, partial(mne.io.read_raw_nihon, encoding="latin-1"))
    marks = raw.annotations
    if stored := sorted(set(marks.description)):
        lines = b"\n".join(name.encode("latin-1").replace(b"\n", b" ") for name in stored)
        marks.rename(dict(zip(stored, decoded(lines.replace(b"\0", b"")).split("\n"), strict=True)))
    # MNE takes every name with a Z in it for the input "Z", and so the whole midline.
    electrodes = [name for name in raw.ch_names if is_standard(name)]
    raw.set_channel_types(dict.fromkeys(electrodes, "eeg"), on_unit_change="ignore")
    # MNE cannot read across the end of a block, which it marks half a sample early.
    ends = marks.onset[marks.description == "EDGE boundary"] * raw.info["sfreq"]
    return _source(path, raw, others, [round(end + 0.5) for end in ends])
