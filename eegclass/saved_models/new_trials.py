"""Trials from new recordings, cut and cleaned as a saved model's own were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from eegclass.errors import InputError
from eegclass.recordings import Events, Recording
from eegclass.saved_models.format import SavedModel
from eegclass.settings import Request, Settings
from eegclass.settings.fields import by_file
from eegclass.trials import Trials, class_choices, cut_to_score
from eegclass.trials.channels import pool_channels
from eegclass.trials.classes import resolve_classes
from eegclass.trials.cutting import UNLABELLED
from eegclass.trials.file_names import file_classes
from eegclass.trials.filters import USABLE, Timing
from eegclass.trials.picking import with_rules, with_saved_rules
from eegclass.trials.steps.reference import FixedReference
from eegclass.trials.window import LONG
from eegclass.words import counted, listed


class NewTrials(NamedTuple):
    trials: Trials  # with the model's channels, in its order
    labelled: bool
    events: tuple[str, ...]


class _Choice(NamedTuple):
    """Where the trials lie."""

    labels: Mapping[str, str]  # event or file → class; empty for all of every file
    in_files: bool
    notes: tuple[str, ...] = ()


def cut_for_model(
    model: SavedModel, recordings: Sequence[Recording], classes: Sequence[str], at: Sequence[str]
) -> NewTrials:
    for recording in recordings:
        _require_channels(model, recording)
        _require_rate(model, recording)
    if at or (classes and not by_file(model.reading.class_from)):
        recordings = with_rules(recordings, at or classes)
    else:
        recordings = with_saved_rules(recordings, [e for c in model.classes for e in c.events])
    choice = _choose(model, recordings, classes, at)
    present = [
        n for n in dict.fromkeys([*model.class_names, UNLABELLED]) if n in choice.labels.values()
    ]
    window = _window(model, choice.in_files and not all(r.epoched for r in recordings))
    pooled = pool_channels(recordings)
    cleaning = model.cleaning.as_settings()
    cleaning["bad_channels"] = list(filter(pooled.named, model.cleaning.bad_channels))
    settings = Settings.checked({"channels": model.channels, **cleaning, **window})
    if choice.in_files:
        scored, request = recordings, Request(settings=settings)
    else:
        scored = [_relabelled(recording, choice.labels, model) for recording in recordings]
        request = Request(classes=tuple(present), settings=settings)
    weights, timing = np.array(model.cleaning.reference), Timing(model.cleaning.filter)
    reference = FixedReference(model.channels, model.cleaning.sources, weights)
    trials = cut_to_score(
        scored, request, rate=model.window.rate, timing=timing, reference=reference
    )
    if not len(trials):
        reasons = listed(dict.fromkeys(each.reason for each in trials.dropped))
        raise InputError(
            f"Every trial of {listed(trials.files, 3)} is dropped: {reasons}. "
            "Check the unit, or train a model without --reject."
        )
    if trials.data.shape[2] != model.window.samples:
        raise InputError(
            f"The model needs trials of {model.window.duration:g} s, and those of "
            f"{listed(trials.files, 3)} last {trials.duration:g} s."
        )
    labelled = bool(present) and set(choice.labels.values()) <= set(model.class_names)
    if labelled:
        trials = _labelled(trials, model, recordings, choice)
    rows = [trials.names.index(name) for name in pooled.find(model.channels)]
    trials = replace(
        trials, data=trials.data[rows], channels=tuple(trials.channels[i] for i in rows)
    )
    events = ("",) * len(trials) if choice.in_files else _event_names(trials, recordings, choice)
    sentences = {fault.note: fault.sentence for fault in trials.faults}  # the settings are fixed
    notes = (*choice.notes, *(sentences.get(note, note) for note in trials.notes))
    return NewTrials(replace(trials, notes=notes), labelled, events)


def _require_channels(model: SavedModel, recording: Recording) -> None:
    pooled = pool_channels([recording])
    if missing := [name for name in model.needed if len(pooled.named(name)) != 1]:
        purpose = "" if set(missing) & set(model.channels) else " for its reference"
        raise InputError(
            f"{recording.name} lacks {counted(len(missing), 'channel')} that the model needs"
            f"{purpose}: {listed(missing, 70)}. "
            "Train a model on the channels that both recordings have."
        )


def _require_rate(model: SavedModel, recording: Recording) -> None:
    high = model.cleaning.band[1]
    if recording.rate < model.window.rate and high > USABLE * recording.rate:
        raise InputError(
            f"{recording.name} is sampled at {recording.rate:g} Hz, too slowly for a model that "
            f"uses frequencies up to {high:g} Hz. Train one with a --band up to "
            f"{USABLE * recording.rate:g} Hz."
        )


def _choose(
    model: SavedModel, recordings: Sequence[Recording], classes: Sequence[str], at: Sequence[str]
) -> _Choice:
    names, of_files = model.class_names, by_file(model.reading.class_from)
    if classes and at:
        raise InputError(
            "Give --classes for labelled trials or --at for unlabelled ones, not both."
        )
    if at:
        return _Choice(dict.fromkeys(resolve_classes(recordings, at, None)[1], UNLABELLED), False)
    if classes:
        if len(classes) != len(names):
            raise InputError(f"Give one of --classes for each of {listed(names)}, in that order.")
        found = resolve_classes(recordings, classes, "file" if of_files else None)[1]
        return _Choice({member: names[label] for member, label in found.items()}, of_files)
    if of_files:
        files = file_classes(recordings)
        return _Choice({name: name for name in files} if set(files) <= set(names) else {}, True)
    counts = class_choices(recordings, None)
    known = {event: each.name for each in model.classes for event in each.events}
    loose = {event.casefold(): name for event, name in known.items()}
    labels = {e: known.get(e, loose.get(e.casefold(), "")) for e in counts if e.casefold() in loose}
    if labels:
        without = [r.name for r in recordings if not labels.keys() & set(r.events.name)]
        note = f"Nothing is scored in {listed(without, 3)}, which has none of the model's events."
        return _Choice(labels, False, (note,) if without else ())
    lack = f"None of the model's events ({listed(known)}) is here, so"
    remedy = "Name the classes' events with --classes, or the events to score with --at."
    if model.window.pieces or sum(counts.values()) < 2:
        note = f"{lack} the whole recording is scored, piece by piece."
        if not model.window.pieces:
            note += " The model was trained on trials that are timed to an event."
        return _Choice({}, True, (f"{note} {remedy}" if counts else note,))
    note = f"{lack} every event is scored, without labels. {remedy}"
    return _Choice(dict.fromkeys(counts, UNLABELLED), False, (note,))


def _window(model: SavedModel, whole_files: bool) -> dict[str, Any]:
    window, baseline = model.window, model.cleaning.baseline
    if window.pieces:
        tmin = max(window.tmin, 0) if whole_files else window.tmin
        return {"tmin": tmin, "piece": window.duration, "baseline": baseline}
    if whole_files:  # a piece counts time from its own start
        baseline = baseline and (baseline[0] - window.tmin, baseline[1] - window.tmin)
        return {"piece": window.duration, "baseline": baseline}
    return {"tmin": window.tmin, "tmax": window.tmin + window.duration, "baseline": baseline}


def _relabelled(recording: Recording, labels: Mapping[str, str], model: SavedModel) -> Recording:
    """With only the events to score, named for their classes."""
    events = recording.events
    chosen = [i for i, name in enumerate(events.name) if name in labels]
    names = np.array([labels[events.name[i]] for i in chosen], object)
    duration = events.duration[chosen]
    for name in set(names) if model.window.pieces else ():
        if np.median(duration[names == name]) <= LONG:  # short events would set their own window
            short = (names == name) & (duration <= LONG)
            duration[short] = model.window.tmin + model.window.duration
    return replace(recording, events=Events(events.sample[chosen], duration, tuple(names)))


def _labelled(
    trials: Trials, model: SavedModel, recordings: Sequence[Recording], choice: _Choice
) -> Trials:
    names, index = trials.classes, trials.label
    if choice.in_files:
        files = file_classes(recordings)
        if unnamed := [file for file in files if file not in choice.labels]:
            raise InputError(f"No class holds {listed(unnamed, 3)}. Add it to --classes.")
        names, index = tuple(choice.labels[file] for file in files), trials.file
    label = np.array([model.class_names.index(name) for name in names])[index]
    return replace(trials, classes=model.class_names, label=label, dropped=())


def _event_names(
    trials: Trials, recordings: Sequence[Recording], choice: _Choice
) -> tuple[str, ...]:
    """The last scored event at or before each trial's onset."""
    names: list[str] = []
    for file, recording in enumerate(recordings):
        events = recording.events
        chosen = [i for i, name in enumerate(events.name) if name in choice.labels]
        onsets = np.rint(trials.onset[trials.file == file] * recording.rate)
        before = np.searchsorted(events.sample[chosen], onsets, "right") - 1
        names += [events.name[chosen[max(i, 0)]] for i in before]
    return tuple(names)
