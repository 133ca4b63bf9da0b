"""Which events a rule picks.

The events that a rule picks are renamed to the rule's text. From there on it is an event like any
other, so that cutting, studies and saved models need know nothing of rules.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.events import field_values
from eegclass.recordings.guard import refusals_name_cut_files
from eegclass.recordings.recording import Events, Recording
from eegclass.trials import rules
from eegclass.trials.classes import (
    absent,
    class_choices,
    match_name,
    parse_class,
    read_list,
    subject,
)
from eegclass.trials.rules import COMPARISONS, IS, Condition, Neighbour, Rule
from eegclass.words import counted, listed, tally

DURATION = "duration"
PART = re.compile(r"part ([1-9]\d{0,2})", re.IGNORECASE)
BETWEEN_PARTS = re.compile(r"[,;|/_:]")

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Picked:
    """What the text of one class picks."""

    name: str
    rule: Rule
    renamed: str  # the name that its events take; empty for a plain list of events
    chosen: tuple[Mask, ...]  # for each recording, over its events
    duration: tuple[NDArray[np.float64], ...]  # likewise, in seconds

    @property
    def count(self) -> int:
        return sum(int(each.sum()) for each in self.chosen)


@refusals_name_cut_files
def with_rules(recordings: Sequence[Recording], specs: Sequence[str]) -> list[Recording]:
    """The recordings, with the events that each class's rule picks named for that rule."""
    classes = [pick(recordings, spec) for spec in specs]
    for each in classes:
        if not each.count:
            raise InputError(
                f'{subject(recordings, None)[0]} that fits "{each.rule.text}". Loosen the rule.'
            )
    return _renamed(recordings, classes)


def with_saved_rules(recordings: Sequence[Recording], texts: Sequence[str]) -> list[Recording]:
    """The same for a model's events and rules, of which new recordings need not hold every one."""
    choices, classes = class_choices(recordings, None), []
    for text in texts:
        if text not in choices:
            with suppress(InputError):  # the name of an absent event need not read as a rule
                rule = rules.parse_rule(text)
                if rule.text != rule.events or _is_pattern(text) or '"' in text:
                    classes.append(_Picker(recordings, strict=False).pick(text, rule, text))
    return _renamed(recordings, classes)


def pick(recordings: Sequence[Recording], spec: str) -> Picked:
    """A text that reads as a plain list of events is never taken for a rule."""
    picker = _Picker(recordings, strict=True)
    name, equals, rest = (part.strip() for part in spec.partition("="))
    if equals and spec not in picker.choices:
        _refuse_signs(recordings, name, spec)
    with suppress(InputError):
        title, events = parse_class(spec, picker.choices)
        return picker.pick(title, Rule(rules.as_list(events)), "")
    whole = spec.strip()
    readings = [(name, rest)] if name and equals and not name.count('"') % 2 else []
    # An event's own name may hold "=" too.
    if not readings or _reading(rules.first_words(whole), picker.choices):
        readings.insert(0, (whole, whole))
    errors = []
    for title, text in readings:
        try:
            return picker.pick(title, rules.parse_rule(text), text)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _refuse_signs(recordings: Sequence[Recording], name: str, spec: str) -> None:
    """ "1 where position=2" would be event 2 under the name "1 where position"."""
    _, where, field = name.rstrip("<>! ").rpartition(" where ")
    if where and field.casefold() in map(str.casefold, fields_of(recordings)):
        raise rules.unreadable_condition(spec.partition(where)[2])


def require_apart(recordings: Sequence[Recording], classes: Sequence[Picked]) -> None:
    for number, first in enumerate(classes):
        for second in classes[number + 1 :]:
            both = sum(int((a & b).sum()) for a, b in zip(first.chosen, second.chosen, strict=True))
            if both:
                raise InputError(
                    f'The classes "{first.name}" and "{second.name}" share '
                    f"{counted(both, 'event')} of {listed((r.name for r in recordings), 2)}. "
                    "Narrow one of them."
                )


def _renamed(recordings: Sequence[Recording], classes: Sequence[Picked]) -> list[Recording]:
    ruled = [each for each in classes if each.renamed]
    if not ruled:
        return list(recordings)
    require_apart(recordings, classes)
    renamed = []
    for file, recording in enumerate(recordings):
        names, duration = np.array(recording.events.name, object), recording.events.duration.copy()
        for each in ruled:
            names[each.chosen[file]] = each.renamed
            duration[each.chosen[file]] = each.duration[file][each.chosen[file]]
        events = Events(recording.events.sample, duration, tuple(names))
        renamed.append(replace(recording, events=events))
    return renamed


def fields_of(recordings: Sequence[Recording]) -> list[str]:
    """What a condition can be about."""
    own = [field for recording in recordings for field in recording.field_events]
    names = {name for recording in recordings for name in recording.events.name}
    most = max((len(BETWEEN_PARTS.split(name)) for name in names), default=1)
    parts = [f"part {number + 1}" for number in range(most)] if most > 1 else []
    return list(dict.fromkeys([*own, *parts, DURATION]))


def values_of(recording: Recording, field: str) -> list[str]:
    """Each event's value in a field, or "" where it has none."""
    events = recording.events
    if own := match_name(field, recording.field_events):
        return field_values(events, recording.field_events[own])
    if part := PART.fullmatch(field):
        index = int(part[1]) - 1
        parts = {name: BETWEEN_PARTS.split(name)[index : index + 1] for name in set(events.name)}
        return ["".join(parts[name]).strip() for name in events.name]
    if field.casefold() == DURATION:
        return [f"{seconds:.7g}" for seconds in events.duration.tolist()]
    return [""] * len(events.name)


def _is_pattern(text: str) -> bool:
    return "*" in text or "?" in text


def _fitting(item: str, choices: Collection[str]) -> list[str]:
    """The names that one item of a list stands for."""
    if rules.is_quoted(item):
        name = match_name(rules.unquoted(item), choices)
        return [name] if name else []
    if _is_pattern(item) and item not in choices:
        pattern = _loose(item).replace("[", "[[]")
        return [name for name in choices if fnmatchcase(_loose(name), pattern)]
    if name := match_name(item, choices):
        return [name]
    if "," not in item and "=" not in item:
        with suppress(InputError):
            return list(parse_class(item, choices)[1])  # tags
    return []


def _loose(name: str) -> str:
    return "".join(name.casefold().split())


def _reading(text: str, choices: Collection[str]) -> tuple[str, ...]:
    return read_list(rules.items(text), choices, lambda item: _fitting(item, choices))


def names_in(text: str, choices: Collection[str]) -> list[str]:
    """The names that a list stands for, without those that are absent."""
    if names := _reading(text, choices):
        return list(names)
    if any("," in name for name in choices):  # the text may be one absent name, or one pattern
        return []
    return [n for item in rules.items(text) if item.strip("*?") for n in _fitting(item, choices)]


class _Picker:
    """When `strict`, a name that no recording has is refused, as it may be mistyped."""

    def __init__(self, recordings: Sequence[Recording], strict: bool) -> None:
        self.recordings, self.strict = recordings, strict
        self.choices = class_choices(recordings, None)

    def pick(self, name: str, rule: Rule, renamed: str) -> Picked:
        timed = rule.until or any(each.within for each in rule.neighbours)
        if timed and (epoched := [r.name for r in self.recordings if r.epoched]):
            raise InputError(
                f"{listed(epoched, 2)} is cut into epochs, so the times between its events are "
                'unknown. Leave out "within" and "until".'
            )
        own = self._events(rule.events)
        tests = [own, *map(self._meeting, rule.conditions)]
        tests += [self._beside(own, neighbour) for neighbour in rule.neighbours]
        duration = [recording.events.duration for recording in self.recordings]
        if rule.until:
            ends = zip(self.recordings, own, self._events(rule.until), strict=True)
            duration = [_seconds_to(*each, earlier=False) for each in ends]
            tests.append([np.isfinite(seconds) for seconds in duration])
        chosen = tuple(np.all(masks, 0) for masks in zip(*tests, strict=True))
        return Picked(name, rule, renamed, chosen, tuple(duration))

    def _names(self, text: str, choices: dict[str, int], lack: str, have: str) -> set[str]:
        if self.strict and not _reading(text, choices):
            unknown = [item for item in rules.items(text) if not _fitting(item, choices)]
            missing = rules.unquoted(unknown[0] if len(unknown) == 1 else text)
            raise absent(missing, choices, lack, have)
        return set(names_in(text, choices))

    def _events(self, text: str) -> list[Mask]:
        names = self._names(text, self.choices, *subject(self.recordings, None))
        return [_among(recording.events.name, names) for recording in self.recordings]

    def _meeting(self, condition: Condition) -> list[Mask]:
        """An event with no value in the field meets no condition."""
        field, lack = condition.field, subject(self.recordings, None)[0]
        if self.strict and not match_name(field, known := fields_of(self.recordings)):
            raise InputError(f'{lack} field "{field}". The fields are {listed(known, 30)}.')
        values = [values_of(recording, field) for recording in self.recordings]
        counts = tally(value for each in values for value in each if value)
        if compare := COMPARISONS.get(condition.test):
            limit = float(condition.values)
            numbers = {v: number for v in counts if (number := rules.as_number(v)) is not None}
            wanted = {value for value, number in numbers.items() if compare(number, limit)}
        else:
            lack = f"{lack} whose {field} is"
            named = self._names(condition.values, counts, lack, "The values")
            wanted = named if condition.test == IS else counts.keys() - named
        return [_among(each, wanted) for each in values]

    def _beside(self, own: list[Mask], neighbour: Neighbour) -> list[Mask]:
        masks = []
        others = self._events(neighbour.events)
        for recording, mine, other in zip(self.recordings, own, others, strict=True):
            stops = np.ones_like(mine) if neighbour.within is None else mine
            seconds = _seconds_to(recording, stops, other, neighbour.earlier)
            # Both onsets were rounded to samples.
            near = seconds <= (neighbour.within or np.inf) + 0.5 / recording.rate
            masks.append(near != neighbour.negated)
        return masks


def _among(values: Sequence[str], wanted: Collection[str]) -> Mask:
    return np.array([value in wanted for value in values], bool)


def _seconds_to(
    recording: Recording, stops: Mask, wanted: Mask, earlier: bool
) -> NDArray[np.float64]:
    """From each event to the nearest wanted one. NaN if one of `stops`, or a break, comes first."""
    sample = recording.events.sample
    seconds = np.full(len(sample), np.nan)
    marks, rows = np.flatnonzero(stops | wanted), np.arange(len(sample))
    place = np.searchsorted(marks, rows) - 1 if earlier else np.searchsorted(marks, rows, "right")
    inside = (place >= 0) & (place < len(marks))
    rows, nearest = rows[inside], marks[place[inside]]
    segment = np.searchsorted(() if recording.epoched else recording.breaks, sample, "right")
    found = wanted[nearest] & (segment[nearest] == segment[rows])
    seconds[rows[found]] = abs(sample[nearest] - sample[rows])[found] / recording.rate
    return seconds
