"""Neuroelectrics NEDF: an XML header, then blocks of five samples. MNE reads only whole files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from defusedxml import ElementTree
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.source import Source, check_size, cut_short, read_in_spans
from eegclass.recordings.triggers import add_triggers
from eegclass.settings import Reading

_HEADER_BYTES = 10240
_BLOCK = 5  # EEG samples to each sample of the accelerometer
_MICROVOLTS_A_STEP = 2.4e6 / (6 * (2**23 - 1))  # a range of 2.4 V, a gain of 6, and 24 bits


def read(path: Path, reading: Reading) -> Source:
    with path.open("rb") as file:
        header = ElementTree.fromstring(file.read(_HEADER_BYTES).partition(b"\0")[0])
    if header.findtext("AdditionalChannelStatus", "OFF") != "OFF":
        raise InputError(
            f"{path.name} has an additional channel, whose layout is not known. Export it as EDF."
        )
    names = [channel.text or "" for channel in header.find("EEGSettings/EEGMontage")]
    rate = float(header.findtext("EEGSettings/EEGSamplingRate"))
    promised = int(header.findtext("EEGSettings/NumberOfRecordsOfEEG"))
    block = _block_layout(header, len(names))
    motion_bytes, sample_bytes = block["motion"].itemsize, block["samples"].base.itemsize
    blocks, rest = divmod(path.stat().st_size - _HEADER_BYTES, block.itemsize)
    present = _BLOCK * blocks + max(0, rest - motion_bytes) // sample_bytes
    count = min(present, promised or present)
    check_size(path, len(names), count, rate)

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        first, last = start // _BLOCK, -(-stop // _BLOCK)
        with path.open("rb") as file:
            file.seek(_HEADER_BYTES + first * block.itemsize)
            content = file.read((last - first) * block.itemsize)
        content += bytes(-len(content) % block.itemsize)  # the last block may hold fewer samples
        rows = np.frombuffer(content, block)["samples"].ravel()[start % _BLOCK :][: stop - start]
        steps = rows["eeg"] @ np.array([2**16, 2**8, 1])
        steps[steps >= 2**23] -= 2**24
        return np.vstack([steps.T * _MICROVOLTS_A_STEP, rows["code"]])[list(wanted)]

    channels = identify([*map(Stated, names), Stated("Trigger", kind="marker")])
    stored = read_in_spans(samples, len(names), 2**20)
    source = Source(rate, count, channels, stored, [1.0] * len(channels))
    if milliseconds := header.findtext("StepDetails/StartDate_firstEEGTimestamp"):
        source.started = int(milliseconds) / 1000
    add_triggers(source)
    if present < promised:
        source.notes.append(cut_short(path, present / rate, promised / rate))
    return source


def _block_layout(header: Any, channels: int) -> np.dtype[Any]:
    stimulated = header.find("STIMSettings") is not None
    sample = [
        ("eeg", "u1", (channels, 3)),
        ("currents", "u1", (2 * channels if stimulated else 0, 3)),
        ("code", ">i4" if header.findtext("NEDFversion") else "u1"),
    ]
    axes = int(header.findtext("NumberOfChannelsOfAccelerometer", "0"))
    return np.dtype([("motion", ">u2", (axes,)), ("samples", sample, (_BLOCK,))])
