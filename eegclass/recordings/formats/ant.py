"""ANT Neuro's CNT. MNE asks for the date of birth, which crashes on a file with no patient."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from antio import parser, read_cnt
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.events import make_events
from eegclass.recordings.siblings import opened_as, sibling
from eegclass.recordings.source import Source, check_size, read_in_spans
from eegclass.recordings.triggers import add_triggers
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.text import decoded

_OTHERS = (".evt", ".seg", ".trg")
_one_reader = threading.Lock()  # the library keeps all open files in one table


@dataclass
class _File:
    """A path with the suffixes that the library insists on. It lasts as long as this object."""

    path: Path


def read(path: Path, reading: Reading) -> Source:
    _check_length(path)
    file = opened_as(path, ".cnt", _OTHERS, _File)
    with _one_reader:
        count, rate, stated, date, triggers = _header(file.path)
    check_size(path, len(stated), count, rate)
    sizes = [microvolts_per(channel.unit) for channel in stated]
    factors = np.array([size or 1 for size in sizes])

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        rows = list(wanted)
        with _one_reader:
            return parser.read_data(read_cnt(file.path), start, stop)[rows] * factors[rows, None]

    source = Source(rate, count, identify(stated), read_in_spans(samples, len(stated)), sizes)
    source.started = date.timestamp() if date else None
    source.parts = [found for other in _OTHERS if (found := sibling(path, other))]
    onsets, lengths, names, _, disconnected = triggers
    source.fields["annotations"] = make_events(onsets, np.array(lengths) / rate, names)
    source.breaks = [*disconnected["start"], *disconnected["stop"]]
    for start in disconnected["start"]:
        stop = min((at for at in disconnected["stop"] if at >= start), default=start)
        source.bad_spans.append((start, stop))
    add_triggers(source)
    return source


def _check_length(path: Path) -> None:
    """The library can loop for ever on a file that lacks its end."""
    with path.open("rb") as file:
        width = 8 if file.read(4) == b"RF64" else 4
        stated = int.from_bytes(file.read(width), "little")
    if path.stat().st_size < 4 + width + stated:
        raise InputError(f"{path.name} is cut short, and its header was at the end. Copy it again.")


def _header(path: Path) -> tuple[int, float, list[Stated], Any, Any]:
    """The samples, rate, channels, date and triggers."""
    cnt = read_cnt(path)
    labels, units, *_ = parser.read_info(cnt, encoding="latin-1")  # which keeps every byte
    stated = [
        Stated(decoded(label.encode("latin-1")), unit)
        for label, unit in zip(labels, units, strict=True)
    ]
    rate = float(cnt.get_sample_frequency())
    return (
        cnt.get_sample_count(),
        rate,
        stated,
        parser.read_meas_date(cnt),
        parser.read_triggers(cnt),
    )
