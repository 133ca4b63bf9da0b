"""A recording in a few plain values."""

from typing import Any

import numpy as np

from eegclass.recordings.recording import Recording, eeg_indices
from eegclass.recordings.source import spans
from eegclass.work import progress


def describe(recording: Recording) -> dict[str, Any]:
    """What `eegclass info --json` prints. This reads the whole EEG, a part at a time."""
    eeg = eeg_indices(recording.channels)
    amplitude, missing = _amplitude(recording, eeg) if eeg else (None, 0)
    notes = list(recording.notes)
    if not eeg:
        notes.append(f"{recording.name} has no EEG channels.")
    if missing:
        notes.append(f"{missing:,} of the EEG values in {recording.name} are missing.")
    return {
        "sampling_rate": recording.rate,
        "duration": recording.duration,
        "channels": [recording.channels[index].name for index in eeg],
        "other_channels": [channel.name for channel in recording.channels if channel.kind != "eeg"],
        "events": recording.events.counts(),
        "fields": recording.fields,
        "amplitude_uv": amplitude,
        "notes": notes,
    }


def _amplitude(recording: Recording, eeg: list[int]) -> tuple[float | None, int]:
    """The median over channels of the SD of their finite values, and the number of other values."""
    count, total, squares = np.zeros((3, len(eeg)))
    for start, stop in spans(recording.samples, len(recording.channels), 2**20):
        progress("Reading", start / recording.samples)
        signal = recording.read(eeg, start, stop).astype(float)
        finite = np.isfinite(signal)
        signal[~finite] = 0
        count += finite.sum(axis=1)
        total += signal.sum(axis=1)
        squares += np.einsum("cs,cs->c", signal, signal)
    missing = len(eeg) * recording.samples - int(count.sum())
    if not (some := count > 0).any():
        return None, missing
    variance = squares[some] / count[some] - (total[some] / count[some]) ** 2
    return float(np.median(np.sqrt(variance.clip(0)))), missing
