"""BrainVision: a header, a signal file and a marker file, which people rename one by one."""

import re
import tempfile
from pathlib import Path, PureWindowsPath

import mne

from eegclass.errors import InputError
from eegclass.recordings.events import as_durations, make_events
from eegclass.recordings.formats.mne_objects import from_raw, stored_units
from eegclass.recordings.mne_private import stated_units
from eegclass.recordings.positions import standard_name
from eegclass.recordings.recording import CutShort
from eegclass.recordings.siblings import sibling, suffix_of
from eegclass.recordings.source import Source, check_header, cut_short
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.settings.fields import MICROVOLTS
from eegclass.text import decoded
from eegclass.words import listed

_CHANNEL = re.compile(r"^(Ch\d+=([^,\r\n]*),[^,\r\n]*,[^,\r\n]*,)([^,\r\n]+)", re.M)
_CODEPAGE = re.compile(r"^Codepage *=.*$", re.M | re.I)
_PADDING = ("DataOffset", "TrailerSize", "SegmentHeaderSize", "ChannelOffset")  # bytes


def read(path: Path, reading: Reading) -> Source:
    header = _text(path)
    if not _entry(header, "DataFile"):
        raise ValueError("it is not a BrainVision header")
    _check_layout(path, header)
    count = int(_entry(header, "NumberOfChannels"))
    signal = _part(path, _entry(header, "DataFile"), (".eeg", ".dat", ".seg"))
    if not signal:
        raise InputError(
            f"{path.name} needs its signal file, {_entry(header, 'DataFile')}, which is missing. "
            "Put it in the same folder."
        )
    check_header(path, count, signal.stat().st_size)
    markers = _part(path, _entry(header, "MarkerFile"), (".vmrk", ".amrk"))
    # MNE insists on lower-case suffixes, and drops the markers that show a signal to be cut short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, "header" + suffix_of(path))
        copy.write_bytes(_CHANNEL.sub(_in_volts, header).encode())
        overrides = {"data_fname": signal.absolute(), "marker_fname": False}
        raw = mne.io.read_raw_brainvision(copy, overrides=overrides)
        # MNE types an electrode as misc if it lacks coordinates.
        in_volts = [name for name, unit in stated_units(raw).items() if microvolts_per(unit)]
        raw.set_channel_types(dict.fromkeys(in_volts, "eeg"), on_unit_change="ignore")
        source = from_raw(path, raw, threadsafe=True)
        source.microvolts = stored_units(raw)
        if markers:
            copy.with_suffix(".vmrk").write_bytes(_text(markers).encode())
            _add_markers(source, mne.read_annotations(copy.with_suffix(".vmrk"), source.rate))
    source.parts = [signal, *filter(None, [markers])]
    if not markers and (named := _entry(header, "MarkerFile")):
        source.notes.append(f"The marker file of {path.name}, {named}, is missing.")
    if odd := [match[2] for match in _CHANNEL.finditer(header) if _is_odd(match)]:
        source.notes.append(f"{listed(odd)} in {path.name}: the unit is no voltage; taken as µV.")
    _check_length(path, header, source)
    return source


def _text(path: Path) -> str:
    """A header or a marker file, for MNE to read as UTF-8. "ANSI" names no one code page."""
    return _CODEPAGE.sub("Codepage=UTF-8", decoded(path.read_bytes()))


def _check_layout(path: Path, header: str) -> None:
    """Refuse the settings that MNE overlooks, and so would read as noise or as other channels."""
    unread = [key for key in _PADDING if _entry(header, key).strip("0")]
    whole_numbers = "INT" in _entry(header, "BinaryFormat").upper()
    if whole_numbers and _entry(header, "UseBigEndianOrder").upper() == "YES":
        unread.append("UseBigEndianOrder")
    if _entry(header, "DataType").upper() not in ("", "TIMEDOMAIN"):
        unread.append("DataType")
    if unread:
        raise InputError(
            f"{path.name} states {unread[0]}={_entry(header, unread[0])}, which eegclass does not "
            "read. Export the signal again with the default binary settings, or as EDF."
        )


def _is_odd(channel: re.Match[str]) -> bool:
    return bool(standard_name(channel[2])) and not microvolts_per(channel[3])


def _in_volts(channel: re.Match[str]) -> str:
    """The channel's line with its unit as MNE spells it. MNE would take "uv" for volts."""
    size = 1.0 if _is_odd(channel) else microvolts_per(channel[3])
    unit = next((name for name, known in MICROVOLTS.items() if known == size), None)
    return channel[1] + unit if unit else channel[0]


def _entry(header: str, key: str) -> str:
    match = re.search(rf"^{key} *=(.*)", header, re.M | re.I)
    return match[1].strip() if match else ""


def _part(path: Path, named: str, suffixes: tuple[str, ...]) -> Path | None:
    """A file with the header's own name comes first: the name inside may now be another's."""
    stated = path.parent / PureWindowsPath(named).name
    if named and (namesake := sibling(path, stated.suffix or suffixes[0])):
        return namesake
    return stated if named and stated.is_file() else sibling(path, *suffixes)


def _add_markers(source: Source, markers: mne.Annotations) -> None:
    samples = markers.onset * source.rate
    seconds = as_durations(markers.duration, source.rate)
    source.fields = {"markers": make_events(samples, seconds, markers.description)}
    source.started = markers.orig_time.timestamp() if markers.orig_time else None


def _check_length(path: Path, header: str, source: Source) -> None:
    promised = int(_entry(header, "DataPoints") or 0)
    last_marker = max((int(e.sample.max(initial=0)) for e in source.fields.values()), default=0)
    present = source.samples / source.rate
    if promised > source.samples and _entry(header, "DataOrientation") == "VECTORIZED":
        raise InputError(
            f"The signal file of {path.name} is cut short, and stores channel after channel, so "
            "whole channels are missing. Copy it again."
        )
    if promised > source.samples:
        source.notes.append(cut_short(path, present, promised / source.rate))
    elif last_marker > source.samples:
        source.notes.append(
            CutShort(
                f"{path.name} is cut short: at least {last_marker / source.rate - present:,.6g} s "
                f"are missing, since its markers go on after its {present:,.6g} s of signal."
            )
        )
