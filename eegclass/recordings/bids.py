"""The sidecars of a recording in a BIDS dataset: channel types, events and positions."""

import json
import re
from dataclasses import replace
from pathlib import Path

from eegclass.files import absolute
from eegclass.recordings.channels import kind_of_type
from eegclass.recordings.event_files import Fields, events_from
from eegclass.recordings.guard import reading_of
from eegclass.recordings.position_files import apply_positions
from eegclass.recordings.siblings import stem_of
from eegclass.recordings.source import Source
from eegclass.recordings.table_layout import glance
from eegclass.recordings.text_tables import load

_RECORDING = re.compile(r"sub-[^_]+(_[a-zA-Z]+-[^_]+)*_(i?eeg|meg)")
_SIDECARS = "channels.tsv", "events.tsv", "electrodes.tsv", "coordsystem.json"
_NOSE_ON_X = ("CTF", "EEGLAB", "EEGLAB-HJ", "4DBti", "KitYokogawa")


def apply_sidecars(path: Path, source: Source) -> None:
    if channels := _sidecar(path, "channels.tsv"):
        with reading_of(channels):
            _apply_channels(channels, source)
    if electrodes := _sidecar(path, "electrodes.tsv"):
        system = electrodes.with_name(electrodes.name.replace("electrodes.tsv", "coordsystem.json"))
        with reading_of(system):
            frame = json.loads(system.read_bytes()) if system.exists() else {}
        apply_positions(
            electrodes, source, nose_on_x=frame.get("EEGCoordinateSystem") in _NOSE_ON_X
        )


def sidecar_events(path: Path, source: Source) -> Fields:
    events = None if source.epoched else _sidecar(path, "events.tsv")
    return events_from(events, source, bids=True) if events else {}


def may_be_sidecar(name: str, recording: Path) -> bool:
    return any(_applies(name, ending, recording) for ending in _SIDECARS)


def _applies(name: str, ending: str, recording: Path) -> bool:
    *entities, last = name.split("_")
    return last == ending and all(
        part in stem_of(recording).split("_") or part.startswith("space-") for part in entities
    )


def _sidecar(path: Path, ending: str) -> Path | None:
    """By BIDS inheritance: the nearest, most specific file whose entities the recording shares."""
    if not _RECORDING.fullmatch(stem_of(path)):
        return None
    folders = list(absolute(path).parents[:4])
    depth = next((i for i, f in enumerate(folders) if (f / "dataset_description.json").exists()), 0)
    for folder in folders[: depth + 1]:
        fitting = [f for f in sorted(folder.glob(f"*{ending}")) if _applies(f.name, ending, path)]
        if fitting:
            return max(fitting, key=lambda file: file.name.count("_"))
    return None


def _apply_channels(path: Path, source: Source) -> None:
    layout = glance(path)
    layout = layout if layout.names else layout.with_header()
    frame = load(path, layout, as_text=True).fillna("")
    frame = frame.rename(columns=dict(enumerate(name.lower() for name in layout.names)))
    rows = {row["name"].strip(): row for row in frame.to_dict("records")}
    for index, channel in enumerate(source.channels):
        if row := rows.get(channel.label.strip()) or rows.get(channel.name):
            kind = kind_of_type(row.get("type", ""))
            if kind == "eeg" or (kind == "other" and channel.kind != "eeg"):
                kind = channel.kind  # converters write EEG or MISC for what they do not know
            bad = channel.bad or row.get("status", "").strip().lower() == "bad"
            source.channels[index] = replace(channel, kind=kind, bad=bad)
    source.parts.append(path)
