"""Microvolts, whatever the file says."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.recording import eeg_indices
from eegclass.recordings.source import Source
from eegclass.settings.fields import MICROVOLTS

VOLTAGES = "eeg", "eog", "ecg", "emg", "spare"  # the kinds of channel that measure one
_PREFIXES = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "micro": 1.0, "n": 1e-3, "nano": 1e-3}
# µ, the Greek μ, and what other code pages make of them
_MICRO = re.compile("â?µ|μ|î¼|\x83ê|æ|\ufffd")
_PLAUSIBLE = (0.1, 3e5)  # µV; the SD of any EEG lies well inside


def microvolts_per(unit: str) -> float | None:
    """The size of a unit of voltage in any spelling, or None for any other unit."""
    match = re.fullmatch(r"([a-z]*?)[ -]?v(olts?)?", _MICRO.sub("u", unit.strip().lower()))
    return _PREFIXES.get(match[1]) if match else None


def corrections(path: Path, source: Source, unit: str | None) -> NDArray[np.float32]:
    """Each channel's factor to µV: from the user's unit, or else from the size of the EEG."""
    eeg = eeg_indices(source.channels)
    stated = source.microvolts[eeg[0]] if eeg else None
    # A channel that states another unit than the EEG does not share the EEG's mistake.
    voltage = [
        channel.kind == "eeg" or (channel.kind in VOLTAGES and size == stated)
        for channel, size in zip(source.channels, source.microvolts, strict=True)
    ]
    if unit:
        factors = [MICROVOLTS[unit] / (size or 1) for size in source.microvolts]
        return np.where(voltage, factors, 1).astype(np.float32)
    return np.where(voltage, _inferred(path, source, eeg) if eeg else 1, 1).astype(np.float32)


def _inferred(path: Path, source: Source, eeg: list[int]) -> float:
    spread = _typical_spread(source, eeg)
    factor = 1.0
    if spread and not _PLAUSIBLE[0] <= spread <= _PLAUSIBLE[1]:
        factor = 1000.0 ** -math.floor(math.log(spread / 0.5, 1000))  # into 0.5 to 500 µV
    stated = source.microvolts[eeg[0]]
    if factor != 1 or stated is None:
        size = factor * (stated or 1)
        names = (name for name, known in MICROVOLTS.items() if math.isclose(known, size))
        taken = next(names, f"units of {size:g} uV").replace("uV", "µV")
        source.inferred_unit = taken
        cause = (
            f"In its stated unit, the EEG of {path.name} would vary by {spread:.2g} µV"
            if stated
            else f"{path.name} states no unit"
        )
        source.notes.append(f"{cause}, so its values were taken as {taken}. --unit changes that.")
    return factor


def _typical_spread(source: Source, eeg: list[int]) -> float:
    """The median SD of some channels in three stretches of 2 s. Flat ones do not count."""
    length = min(source.samples, max(64, round(2 * source.rate)))
    some = eeg[:: -(-len(eeg) // 16)]
    starts = {(source.samples - length) * quarter // 4 for quarter in (1, 2, 3)}
    with np.errstate(all="ignore"):
        spreads = np.concatenate(
            [source.read(some, at, at + length).std(axis=1, dtype=float) for at in starts]
        )
    spreads = np.sort(spreads[np.isfinite(spreads) & (spreads > 0)])
    return float(spreads[len(spreads) // 2]) if len(spreads) else 0.0
