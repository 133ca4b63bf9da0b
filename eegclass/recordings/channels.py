"""Clean channel names, and what each channel measures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from eegclass.recordings.positions import Position, standard_name
from eegclass.recordings.recording import Channel, composed
from eegclass.recordings.units import microvolts_per

# The first match decides. Labels are in lower case, with a space between words and numbers.
_KINDS = {
    "counter": r"time ?stamps?\b|^(unix |lsl |elapsed |rel |relative )?times?\b"
    r"|^(t|s|ms|sec|secs|seconds|n|id|date|datetime|unnamed \d+)$"
    r"|^(cnt|dt|fw ?buffer ?size|fw ?clock ?time)$"
    r"|\b(counter|count|index|idx|packet|package)\b|^(samples?|frame|row)( n[a-z]*| id)?$",
    "eog": r"eog|^(loc|roc)\b|^(lo|io|so) \d$|\beye (l|r|left|right)\b|\b(left|right) eye\b",
    "ecg": r"ecg|ekg",
    "emg": r"emg|\b(chin|submental|legs?|tibialis)\b|^(lat|rat)( \d)?$",
    "marker": r"trig|\btrg\b|marker|\b(mrk|mkr|mark|ttl|sti|stim|stimulus|status|events?)\b"
    r"|^(code|stimulations?|stimuluscode|eventcode|cue|labels?|class|condition|target)\b",
    "motion": r"^(acc|accel|accelerometer|gyr|gyro|gyroscope|mag|magnetometer|quat|mot)[xyzw]?\b"
    r"|\b(motion|acceleration|position|activity)\b|^[xyz]( dir)?$",
    "spare": r"\b(aux|bip|ergo|erg|analog|digital|not used|unused|other)\b|^(dc|ex|x) \d+$",
    "other": r"^(v?ref|reref|reference|vertex reference|gnd|ground|cms|drl)\b|^(cq|eq|pow|hsi)\b"
    r"|^(pm|fe|mc) [a-z]{3}|^(rawcq|batterypercent|bat|valid|sampling rate)$"
    r"|\b(resp|respiration|breath|airflow|flow|nasal|thor|thorax|chest|abd|abdo|abdomen|snore"
    r"|temp|temperature|gsr|eda|ppg|pleth|plet|spo|sao|hr|ibi|bursts|suppr|photic|photo|photodiode"
    r"|delta|theta|alpha|beta|gamma"
    r"|light|audio|mic|battery|impedance|quality|validation|interpolated|cq|headbandon)\b"
    r"|^pulse rate",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_QUATERNION = {"Q0", "Q1", "Q2", "Q3"}
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_PREFIX = re.compile(r"^(eeg|raw|pol)[ ._:-]+(?=[^\W\d_])", re.I)
_SUFFIX = re.compile(r"[ _:-]+(ref\d?|le|avg?|ar|car)$", re.I)


class Stated(NamedTuple):
    """What a file says about a channel. Most formats call everything EEG."""

    label: str
    unit: str = ""
    kind: str = "eeg"
    position: Position | None = None
    bad: bool = False


def clean_name(label: str) -> str:
    """`Fc5.` → `FC5`, `EEG Fp1-REF` → `Fp1`, `EEG FPZ-CZ` → `Fpz-Cz`."""
    printable = "".join(c if c.isprintable() else " " for c in composed(label))
    name = " ".join(printable.split()).strip(". ")
    name = _SUFFIX.sub("", _PREFIX.sub("", name))
    return "-".join(standard_name(part.strip(". ")) or part for part in name.split("-"))


def is_standard(label: str) -> bool:
    """Whether a label, once cleaned, names an electrode of the 10-05 system."""
    return bool(standard_name(clean_name(label)))


def words_of(label: str) -> str:
    """`Marker0` → `marker 0`, `trial_type` → `trial type`."""
    return " ".join(_WORDS.findall(label.lower()))


def kind_by_name(label: str) -> str:
    name = clean_name(label)
    if standard_name(name) and not re.match(r"e[ocmk]g", label, re.I):
        return "eeg"
    words = words_of(name)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(words)), "eeg")


def kind_of_type(stated: str) -> str:
    """The kind for a channel type as BIDS, XDF or EEGLAB spell it."""
    if re.fullmatch(r"(misc|bio|eyegaze|pupil|sysclock|meg.*|adc|dac)", stated.strip(), re.I):
        return "other"
    return kind_by_name(stated)


def identify(stated: Sequence[Stated]) -> list[Channel]:
    names = [clean_name(channel.label) for channel in stated]
    kinds = [_kind(channel, name) for channel, name in zip(stated, names, strict=True)]
    kinds = _in_context(names, kinds)
    return [
        Channel(name, kind, channel.position, channel.bad, channel.label)
        for channel, name, kind in zip(stated, _unique(names), kinds, strict=True)
    ]


def _kind(channel: Stated, name: str) -> str:
    if channel.kind not in ("eeg", "other"):
        return channel.kind
    if (kind := kind_by_name(channel.label)) != "eeg":
        return kind
    foreign_unit = channel.unit.strip("?- ").lower() not in ("", "n/a", "na", "none", "a.u.", "au")
    if foreign_unit and microvolts_per(channel.unit) is None and not standard_name(name):
        return "other"
    return channel.kind


def _in_context(names: list[str], kinds: list[str]) -> list[str]:
    """The kinds that depend on which other channels there are.

    EXG1 is a spare input only beside other EEG, and E1 and E2 are eyes unless an E3 follows. Emotiv
    calls everything µV, so there Q0 to Q3 are the head's rotation and a word is no electrode.
    """
    electrodes = [re.split("[-:]", name)[0].upper() for name in names]
    eeg = {name for name, kind in zip(electrodes, kinds, strict=True) if kind == "eeg"}
    spare = {name for name in eeg if re.fullmatch(r"EXG ?\d+", name)}
    changes = dict.fromkeys(spare, "spare") if spare != eeg else {}
    if "E3" not in eeg and any(map(standard_name, eeg)):
        changes |= {"E1": "eog", "E2": "eog"}
    if {"COUNTER", "INTERPOLATED"} <= set(electrodes):
        words = (name for name in eeg if re.match(r"(?!CHAN)[A-Z_]{5}", name))
        changes |= dict.fromkeys(words, "other")
    if eeg >= _QUATERNION:
        changes |= dict.fromkeys(_QUATERNION, "motion")
    return [
        changes.get(name, kind) if kind == "eeg" else kind
        for name, kind in zip(electrodes, kinds, strict=True)
    ]


def _unique(names: list[str]) -> list[str]:
    taken: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        first = name = name or f"Channel {number}"
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{first} ({copy})"
        taken[name.casefold()] = name
    return list(taken.values())
