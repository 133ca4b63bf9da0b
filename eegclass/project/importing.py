"""What the import dialog shows for a file of arrays, and the reuse of its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.errors import InputError, UncertainLayout
from eegclass.project.workspace import Entry
from eegclass.questions.signals import Traces, traces
from eegclass.recordings import Recording
from eegclass.recordings.arrays.layout import Layout, find_layout
from eegclass.recordings.arrays.variables import Contents, similar_files
from eegclass.recordings.opening import open_contents
from eegclass.recordings.readers import is_array_file
from eegclass.settings import Reading, Request, Settings
from eegclass.words import counted, listed

ANSWERED = "data", "axes", "labels", "rate", "unit"
STAND_IN_RATE = 250  # Hz; draws the traces until the user gives the rate
SHOWN_SECONDS, SHOWN_TRIALS = 5, 4


@dataclass(frozen=True, eq=False)
class Preview:
    reading: Reading  # as given, with a proposal for each question that was open
    proposed: tuple[str, ...] = ()  # those settings
    layout: Layout | None = None
    traces: Traces | None = None
    text: str = ""  # what was read, or why nothing was
    needs_rate: bool = False


def preview(contents: Contents, reading: Reading) -> Preview:
    found = Preview(reading)
    while True:
        try:
            return _previewed(contents, found)
        except UncertainLayout as error:
            (setting,) = error.settings
            if setting == "rate":
                found = replace(found, needs_rate=True)
            elif error.choices:
                proposal = found.reading.but(**{setting: error.choices[0]})
                found = replace(found, reading=proposal, proposed=(*found.proposed, setting))
            else:
                return replace(found, text=error.question)
        except InputError as error:
            return replace(found, text=str(error))


def _previewed(contents: Contents, found: Preview) -> Preview:
    reading = found.reading.but(rate=STAND_IN_RATE) if found.needs_rate else found.reading
    recording = open_contents(contents, reading)
    seconds: float = SHOWN_SECONDS
    if recording.epoched:
        seconds = SHOWN_TRIALS * recording.duration / (len(recording.breaks) + 1)
    unfiltered = Request(settings=Settings(filter=False))
    page = traces(recording, unfiltered, 0, min(seconds, recording.duration))
    values = np.nan_to_num(page.values)
    page = replace(page, values=values - values.mean(axis=1, keepdims=True))
    text = _summary(recording, timed=not found.needs_rate)
    return replace(found, layout=find_layout(contents, reading), traces=page, text=text)


def _summary(recording: Recording, timed: bool) -> str:
    trials = len(recording.breaks) + 1 if recording.epoched else 1
    samples = recording.samples // trials
    length = f"{samples / recording.rate:.4g} s" if timed else counted(samples, "sample")
    signal = f"{counted(trials, 'trial')} of {length}" if recording.epoched else length
    counts = (f"{name} ({count})" for name, count in recording.events.counts().items())
    classes = listed(counts, 6) or "none"
    return f"{counted(len(recording.channels), 'channel')}, {signal}. Classes: {classes}."


def answer_of(reading: Reading) -> dict[str, Any]:
    """What holds for similar files too. A file of labels belongs to one recording alone."""
    names = (name for name in ANSWERED if name != "labels" or not reading.own_labels)
    return {name: getattr(reading, name) for name in names if getattr(reading, name)}


def sharing(entry: Entry, entries: Sequence[Entry]) -> list[Path]:
    """The other files like this one, unless they have an answer that differs from its own."""
    free = [
        other.path
        for other in entries
        if other != entry and answer_of(other.reading) in ({}, answer_of(entry.reading))
    ]
    return similar_files(entry.path, free)


def inherited(entries: Sequence[Entry], paths: Sequence[Path]) -> dict[Path, dict[str, Any]]:
    """For files that join the list: the answer of the similar files in it, if those agree."""
    known = {entry.path for entry in entries}
    new = [path for path in paths if path not in known and is_array_file(path)]
    answers: dict[Path, list[dict[str, Any]]] = {}
    for entry in entries if new else ():
        if is_array_file(entry.path) and (answer := answer_of(entry.reading)):
            unasked = [path for path in new if answer not in answers.get(path, ())]
            for path in similar_files(entry.path, unasked):
                answers.setdefault(path, []).append(answer)
    return {path: found[0] for path, found in answers.items() if len(found) == 1}
