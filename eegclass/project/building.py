"""What the window needs to build classes: the kinds of event, a preview, and a timeline."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.plotting.colours import series_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot
from eegclass.recordings import Recording
from eegclass.settings.fields import by_file
from eegclass.table import Table
from eegclass.trials.classes import class_choices, parse_class
from eegclass.trials.picking import Picked, pick, require_apart, values_of
from eegclass.trials.rules import IS, RELATIONS, Condition, Neighbour, Rule, class_texts, quoted
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import counted, natural

MOST_CLASSES = 12  # that one split may make
MOST_OFFERED = 500  # a field with more values than this is no field of classes
MOST_ROWS = 10  # of the timeline
TIME_STEPS = 2000  # of the timeline: closer events would be drawn on top of each other


def events_table(recordings: Sequence[Recording]) -> Table:
    """Each kind of event, with its median duration and median time to the next event."""
    durations: dict[str, list[float]] = defaultdict(list)
    gaps: dict[str, list[float]] = defaultdict(list)
    for recording in recordings:
        events = recording.events
        for name, duration in zip(events.name, events.duration.tolist(), strict=True):
            durations[name].append(duration)
        to_next = [] if recording.epoched else (np.diff(events.sample) / recording.rate).tolist()
        for name, gap in zip(events.name, to_next, strict=False):
            gaps[name].append(gap)
    rows = []
    for name in sorted(durations, key=natural):
        gap = median(gaps[name]) if gaps[name] else None
        rows.append((name, len(durations[name]), median(durations[name]), gap))
    return Table("events", ("event", "count", "duration", "time_to_next"), rows)


def values_for(recordings: Sequence[Recording], rule: Rule, way: str) -> dict[str, int]:
    """What the rule's events have in a field or, if `way` is a relation, beside them."""
    counts: Counter[str] = Counter()
    for recording, chosen in zip(recordings, pick(recordings, rule.named("x")).chosen, strict=True):
        names = recording.events.name
        if way in RELATIONS:
            values = ["", *names[:-1]] if way.endswith("after") else [*names[1:], ""]
        else:
            values = values_of(recording, way)
        counts.update(values[row] for row in np.flatnonzero(chosen))
    return {value: counts[value] for value in sorted(counts, key=natural) if value}


def split(recordings: Sequence[Recording], rule: Rule, way: str) -> list[Rule]:
    """One rule for each of those values that is frequent enough for a class."""
    values = [quoted(v) for v, n in values_for(recordings, rule, way).items() if n >= FEWEST_TRIALS]
    if not 2 <= len(values) <= MOST_CLASSES:
        raise InputError(
            f"That would make {len(values)} classes of {FEWEST_TRIALS} or more events, and there "
            f"must be 2 to {MOST_CLASSES}. Tick other events, or split them another way."
        )
    if way in RELATIONS:
        return [replace(rule, neighbours=(*rule.neighbours, Neighbour(way, v))) for v in values]
    return [replace(rule, conditions=(*rule.conditions, Condition(way, IS, v))) for v in values]


def siblings(recordings: Sequence[Recording], rule: Rule) -> list[str]:
    """The classes that differ from this one only in the value of its last clause."""
    if rule.neighbours:
        way, rest = rule.neighbours[-1].relation, replace(rule, neighbours=rule.neighbours[:-1])
    elif rule.conditions:
        way, rest = rule.conditions[-1].field, replace(rule, conditions=rule.conditions[:-1])
    else:
        return []
    try:
        rules = split(recordings, rest, way)
    except InputError:
        return []
    return class_texts(rules) if rule in rules else []


@dataclass(frozen=True)
class ClassOffer:
    """A class that the sidebar offers."""

    name: str
    meaning: str  # its events or its rule
    count: int
    members: tuple[str, ...] = ()  # its events or files; none if it has a rule

    @property
    def uncounted(self) -> str:
        return self.name if self.meaning == self.name else f"{self.name} = {self.meaning}"

    @property
    def title(self) -> str:
        if self.members or self.meaning == self.name:
            return f"{self.uncounted} ({self.count})"
        # A rule is long, and the count must not be cut off with it.
        return f"{self.name} ({self.count}) = {self.meaning}"


def offers(
    recordings: Sequence[Recording], specs: Sequence[str], class_from: str | None
) -> dict[str, ClassOffer]:
    """By their texts: these classes, others like their rules, and each event or file."""
    choices = class_choices(recordings, class_from)
    found = {}
    for spec in specs:
        picked = None if by_file(class_from) else pick(recordings, spec)
        if picked and picked.renamed:
            found[spec] = ClassOffer(picked.name, picked.renamed, picked.count)
        else:
            name, members = parse_class(spec, choices)
            count = sum(choices[member] for member in members)
            found[spec] = ClassOffer(name, "+".join(members), count, members)
    if specs and not found[specs[-1]].members:
        meanings = {offer.meaning for offer in found.values()}
        for text in siblings(recordings, pick(recordings, specs[-1]).rule):
            if (picked := pick(recordings, text)).renamed not in meanings:
                found[text] = ClassOffer(picked.name, picked.renamed, picked.count)
    plain = {
        name: ClassOffer(name, name, n, (name,)) for name, n in list(choices.items())[:MOST_OFFERED]
    }
    return plain | found if all(offer.members for offer in found.values()) else found | plain


@dataclass(frozen=True, eq=False)
class ClassPreview:
    specs: tuple[str, ...]
    names: tuple[str, ...]
    counts: tuple[int, ...]
    problem: str  # why these cannot be the classes
    timeline: Figure


def preview(recordings: Sequence[Recording], specs: Sequence[str]) -> ClassPreview:
    """An empty text stands for a class that has no events yet."""
    picked: dict[int, Picked] = {}
    problems = []
    for number, spec in enumerate(specs):
        try:
            if not spec:
                raise InputError(f"Tick the events of class {number + 1}.")
            picked[number] = pick(recordings, spec)
        except InputError as error:
            problems.append(str(error))
    classes = list(picked.values())
    try:
        require_apart(recordings, classes)
    except InputError as error:
        problems.append(str(error))
    if len({each.name for each in classes}) < len(classes):
        problems.append("Give each class its own name.")
    problems += [
        f'"{each.name}" has {counted(each.count, "event")}. Loosen its rule.'
        for each in classes
        if not each.count
    ]
    counts = tuple(picked[n].count if n in picked else 0 for n in range(len(specs)))
    names = tuple(picked[n].name if n in picked else f"Class {n + 1}" for n in range(len(specs)))
    return ClassPreview(
        tuple(specs), names, counts, "".join(problems[:1]), timeline(recordings, picked)
    )


def timeline(recordings: Sequence[Recording], classes: dict[int, Picked]) -> Figure:
    """A row for each kind of event, with the recordings end to end and the classes in colour."""
    starts = np.cumsum([0, *(recording.duration for recording in recordings)])
    onset = np.concatenate(
        [start + r.events.sample / r.rate for start, r in zip(starts[:-1], recordings, strict=True)]
    )
    duration = np.concatenate([recording.events.duration for recording in recordings])
    label = np.full(len(onset), -1)
    for number, each in classes.items():
        chosen = np.concatenate(each.chosen)
        label[chosen], duration[chosen] = number, np.concatenate(each.duration)[chosen]
    names, row = _rows([name for r in recordings for name in r.events.name], label >= 0)

    y = Axis.named("", names, downwards=True)
    marks: list[Mark] = [Line((start, start), y.limits, "muted", dash=1) for start in starts[1:-1]]
    step = starts[-1] / TIME_STEPS
    for number in [-1, *classes]:
        cells = np.c_[onset // step, row][label == number]
        drawn = np.flatnonzero(label == number)[np.unique(cells, axis=0, return_index=True)[1]]
        at, height, lasting = onset[drawn], row[drawn], duration[drawn] > 0
        colour = series_colour(number) if number >= 0 else "faint"
        sides = at, at + duration[drawn], height - 0.3, height + 0.3
        left, right, top, bottom = (side[lasting] for side in sides)
        marks.append(Boxes(left, right, top, bottom, colour, alpha=0.3))
        strokes = (height[:, None] + [-0.35, 0.35, np.nan]).ravel()
        marks.append(Line(np.repeat(at, 3), strokes, colour))
    across = "Time (s)" if len(recordings) == 1 else "Time (s), with the recordings end to end"
    return Figure([Plot(marks, Axis(across, (0, starts[-1])), y)], "events")


def _rows(names: list[str], in_class: NDArray[np.bool_]) -> tuple[list[str], NDArray[np.intp]]:
    """The titles of the rows, and each event's row. Rare kinds share the last one."""
    counts, used = Counter(names), {names[event] for event in np.flatnonzero(in_class)}
    kinds = sorted(counts, key=lambda name: (name not in used, -counts[name]))
    own = sorted(kinds if len(kinds) <= MOST_ROWS else kinds[: MOST_ROWS - 1], key=natural)
    places = {name: row for row, name in enumerate(own)}
    titles = [name if len(name) <= 24 else f"{name[:23]}…" for name in own]
    if len(own) < len(kinds):
        titles.append(f"{len(kinds) - len(own):,} others")
    return titles, np.array([places.get(name, len(own)) for name in names], np.intp)
