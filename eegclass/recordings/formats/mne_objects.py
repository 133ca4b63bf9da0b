"""MNE's Raw and Epochs, whether a reader made them or the user did. Neither is modified."""

import html
import re
import threading
from bisect import bisect
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.channels import Stated, identify, kind_by_name
from eegclass.recordings.events import lay_out_epochs, make_events, name_of
from eegclass.recordings.guard import quiet
from eegclass.recordings.mne_private import stated_units
from eegclass.recordings.positions import as_position
from eegclass.recordings.recording import Channel, CutShort
from eegclass.recordings.source import Read, Source, check_size, read_in_pieces, read_in_spans
from eegclass.recordings.triggers import add_triggers
from eegclass.recordings.units import microvolts_per
from eegclass.words import listed

SIMULATED = "Simulated by eegclass"  # starts info["description"]
_KINDS = {"stim": "marker", "eog": "eog", "ecg": "ecg", "emg": "emg"} | dict.fromkeys(
    ("eeg", "csd", "seeg", "ecog", "dbs"), "eeg"
)
_VOLT = 107  # FIFF_UNIT_V
_ELECTRODE_KINDS = ("eeg", "eog", "ecg", "emg", "spare")
_REFERENCE = re.compile(r"v?ref(erence)?\b", re.I)
_one_reader = threading.RLock()


def from_file(
    path: Path, raw: Any, *, threadsafe: bool = False, edges: Sequence[int] = ()
) -> Source:
    """Like `from_raw`, but a file that ends before its header says keeps what it has."""

    def is_missing(sample: int) -> bool:
        try:
            with _one_reader:
                raw.get_data([0], sample, sample + 1)
        except Exception:
            return True
        return False

    promised, rate = int(raw.n_times), raw.info["sfreq"]
    check_size(path, len(raw.ch_names), promised, rate)
    if not is_missing(promised - 1):
        return from_raw(path, raw, threadsafe=threadsafe, edges=edges)
    present = bisect(range(promised), False, key=is_missing)
    check_size(path, len(raw.ch_names), present, rate)
    raw.crop(tmax=(present - 1) / rate)
    source = from_raw(path, raw, threadsafe=threadsafe, edges=edges)
    source.notes.append(
        CutShort(
            f"{path.name} is cut short: it ends after {present / rate:,.6g} s, and at least "
            f"{(promised - present) / rate:,.6g} s are missing."
        )
    )
    return source


def from_raw(
    path: Path, raw: Any, *, threadsafe: bool = False, edges: Sequence[int] = ()
) -> Source:
    """`threadsafe` promises that the format's reader keeps no state between two reads.

    No single read crosses one of the samples in `edges`.
    """
    rate, samples = float(raw.info["sfreq"]), int(raw.n_times)
    check_size(path, len(raw.ch_names), samples, rate)
    channels, to_microvolts = _channels(raw)

    def read(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        picks, order = np.unique(wanted, return_inverse=True)
        with quiet(), nullcontext() if threadsafe or raw.preload else _one_reader:
            signal = raw.get_data(picks, start, stop)
        signal *= to_microvolts[picks, None]
        return signal if np.array_equal(picks, wanted) else signal[order]

    source = _source(path, raw, samples, channels, read_in_pieces(read, edges))
    marks = raw.annotations
    # MNE rounds to microseconds, which must not move a boundary that lies between two samples.
    onsets = np.round((marks.onset - raw.first_time) * rate, 2)
    source.fields["annotations"] = make_events(
        onsets, marks.duration, map(_text, marks.description)
    )
    extras = list(getattr(marks, "extras", ()))
    for key in dict.fromkeys(key for extra in extras for key in extra):
        source.fields[key] = make_events(onsets, marks.duration, (e.get(key) for e in extras))
    source.parts = [Path(name) for name in raw.filenames if name and not raw.preload]
    source.first_sample = int(raw.first_samp)
    if date := raw.info["meas_date"]:
        source.started = date.timestamp() + raw.first_time
    add_triggers(source)
    return source


def stored_units(raw: Any) -> list[float | None]:
    """`Source.microvolts` for a vendor's file, which MNE has converted to volts."""
    units = stated_units(raw)
    return [microvolts_per(units.get(name, "")) or 1.0 for name in raw.ch_names]


def from_epochs(path: Path, epochs: Any) -> Source:
    if not epochs.preload:  # loading drops bad epochs, which would change the user's object
        epochs = epochs.copy().drop_bad()
    rate, length, count = float(epochs.info["sfreq"]), len(epochs.times), len(epochs.events)
    check_size(path, len(epochs.ch_names), count * length, rate)
    channels, to_microvolts = _channels(epochs)

    def read(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        first, last = start // length, -(-stop // length)
        with quiet(), nullcontext() if epochs.preload else _one_reader:
            block = epochs.get_data(np.arange(len(channels)), item=slice(first, last), copy=False)
        signal = block.transpose(1, 0, 2)[list(wanted)].reshape(len(wanted), -1)
        signal = signal[:, start - first * length : stop - first * length]
        return signal * to_microvolts[list(wanted), None]

    source = _source(path, epochs, count * length, channels, read)
    names = {code: _text(name) for name, code in epochs.event_id.items()}
    columns = {"events": [names.get(code, code) for code in epochs.events[:, 2].tolist()]}
    if epochs.metadata is not None:
        for name, column in epochs.metadata.items():
            columns.setdefault(name_of(name), column.tolist())
    lay_out_epochs(path, source, length, float(epochs.times[0]), columns)
    return source


def _text(name: str) -> str:
    """FIF holds Latin-1. MNE writes other letters as &#38996; and does not turn them back."""
    return re.sub(r"&#\d{3,7};", lambda letter: html.unescape(letter[0]), name)


def _source(path: Path, data: Any, samples: int, channels: list[Channel], read: Read) -> Source:
    source = Source(float(data.info["sfreq"]), samples, channels, read, [1e6] * len(channels))
    if (description := data.info["description"] or "").startswith(SIMULATED):
        source.simulated = True
        source.notes.append(description)
    _apply_projectors(path, data.info, source)
    return source


def _apply_projectors(path: Path, info: Any, source: Source) -> None:
    """Projectors that are stored but not yet applied, as MNE applies them when it cuts epochs.

    They are no cleaning step, because the steps must be fitted to the projected signal.
    """
    eeg = {n for n, c in zip(info["ch_names"], source.channels, strict=True) if c.kind == "eeg"}
    waiting = [
        projector["desc"]
        for projector in info["projs"]
        if not projector["active"] and not eeg.isdisjoint(projector["data"]["col_names"])
    ]
    if not waiting:
        return
    from mne import EvokedArray

    matrix = EvokedArray(np.eye(len(source.channels)), info).apply_proj().data
    matrix[np.abs(matrix) < 1e-12] = 0  # rounding must not tie a channel to MEG or to bad channels
    stored = source.read

    def read(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.floating]:
        rows = matrix[list(wanted)]
        needed = np.flatnonzero(rows.any(axis=0))
        if not len(needed):
            return np.zeros((len(wanted), stop - start))
        weights, part = rows[:, needed], stored(needed.tolist(), start, stop)
        missing = ~np.isfinite(part)
        signal = weights @ np.where(missing, 0, part)
        if missing.any():
            signal[(weights != 0) @ missing] = np.nan
        return signal

    source.read = read_in_spans(read, len(matrix))
    source.notes.append(f"The projectors stored in {path.name} were applied: {listed(waiting)}.")


def _channels(data: Any) -> tuple[list[Channel], NDArray[np.float64]]:
    """The channels, and the factor from MNE's values to µV for each."""
    described, types = data.info["chs"], data.get_channel_types(np.arange(len(data.ch_names)))
    units = stated_units(data)
    stated, in_volts = [], []
    for channel, mne_type in zip(described, types, strict=True):
        name, kind = channel["ch_name"], _KINDS.get(mne_type, "other")
        misc_electrode = mne_type == "misc" and _is_electrode(name, units.get(name))
        if misc_electrode and kind_by_name(name) in ("eeg", "other"):
            kind = "spare"
        position = as_position(channel["loc"][:3])
        stated.append(Stated(_text(name), "", kind, position, name in data.info["bads"]))
        in_volts.append(mne_type != "stim" and (channel["unit"] == _VOLT or misc_electrode))
    channels = identify(stated)
    is_eeg = np.array([channel.kind == "eeg" for channel in channels])
    return channels, np.where(is_eeg | in_volts, 1e6, 1.0)


def _is_electrode(name: str, unit: str | None) -> bool:
    """Typing a channel as misc removes its unit, but its values stay in volts.

    People do so with mastoids and eye channels. Only a name or a unit can say otherwise.
    """
    if unit and not microvolts_per(unit):
        return False
    return kind_by_name(name) in _ELECTRODE_KINDS or bool(_REFERENCE.match(name))
