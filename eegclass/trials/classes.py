"""Which events, or which files, make up each class."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from eegclass.errors import InputError
from eegclass.recordings.guard import refusals_name_cut_files
from eegclass.recordings.readers import IN_MEMORY, is_array_file
from eegclass.recordings.recording import Recording, composed
from eegclass.settings.fields import by_file
from eegclass.trials.file_names import file_classes, file_names, files_by_word, groupings
from eegclass.trials.suggesting import likely_classes
from eegclass.trials.window import are_single_trials
from eegclass.words import counted, listed, tally

MARKER_TYPES = "stimulus", "response", "comment"  # BrainVision's, which are no tags
MOST_EVIDENT_LABELS = 10  # of an array's trials; with more, the user names the classes


def class_choices(recordings: Sequence[Recording], class_from: str | None) -> dict[str, int]:
    """The names that classes can be made of, with the number of events of each."""
    if by_file(class_from):
        groups = {w: len(files) for each in groupings(recordings) for w, files in each.items()}
        return groups | dict.fromkeys(file_classes(recordings), 1)
    return tally(name for recording in recordings for name in recording.events.name)


def parse_class(spec: str, choices: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """The name and the events of a class that is typed as "T1", "T1,T3" or "left=T1,T3"."""
    return _parse_events(spec, choices, "There is no event", "The events")


@refusals_name_cut_files
def resolve_classes(
    recordings: Sequence[Recording], specs: Sequence[str], class_from: str | None
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The names of the classes, and the class of each event name or file."""
    choices = class_choices(recordings, class_from)
    lack, have = subject(recordings, class_from)
    names: list[str] = []
    labels: dict[str, int] = {}
    for label, spec in enumerate(specs):
        if by_file(class_from):
            name, members = _parse_files(spec, recordings, lack, have)
        else:
            name, members = _parse_events(spec, choices, lack, have)
        for member in members:
            if labels.setdefault(member, label) != label:
                raise InputError(f'"{member}" is in two classes. Put it in only one.')
        if name in names:
            raise InputError(f'Two classes are named "{name}". Give each its own name.')
        names.append(name)
    return tuple(names), labels


@refusals_name_cut_files
def classes_to_compare(
    recordings: Sequence[Recording], specs: Sequence[str], class_from: str | None
) -> Sequence[str]:
    """The typed classes or, if there are none, those that go without saying."""
    if len(specs) >= 2:
        return specs
    choices = class_choices(recordings, class_from)
    files = listed(file_names(recordings), 3)
    if by_file(class_from) and not specs and len(choices) > 2:
        return evident_file_classes(recordings)
    arrays = all(is_array_file(r.path) or r.name == IN_MEMORY for r in recordings)
    labelled_trials = arrays and all(recording.epoched for recording in recordings)
    most = MOST_EVIDENT_LABELS if labelled_trials else 2
    if not specs and 2 <= len(choices) <= most:
        return list(choices)
    if by_file(class_from) and len(choices) < 2:
        raise InputError(f"Each file is a class, and {files} is only one. Add another recording.")
    likely = () if specs or by_file(class_from) else likely_classes(recordings)
    hint = " A likely choice is --classes " + " ".join(f'"{text}"' for text in likely) + "."
    if not likely or any(set(text) & set('"$`') for text in likely):  # shells would misread those
        hint = ""
    if len(choices) < 2:
        found = f"only one kind of event, {_described(choices)}," if choices else "no events"
        own = "labels (--labels)" if arrays else "an events file (--events)"
        raise InputError(
            f"There {'is' if choices else 'are'} {found} in {files}. Take the classes from another "
            f"field (--class-from), {own} or the files (--class-from file).{hint}"
        )
    have = subject(recordings, class_from)[1]
    raise InputError(
        f"Choose two or more classes for {files} with --classes. "
        f"{have} are {_described(choices)}.{hint}"
    )


def evident_file_classes(recordings: Sequence[Recording]) -> list[str]:
    """Each file is a class, unless each is one trial. Then their names or folders sort them."""
    if not are_single_trials(recordings):
        return list(dict.fromkeys(file_classes(recordings)))
    ways = groupings(recordings)
    if len(ways) != 1:
        examples = " or ".join(" ".join(list(way)[:4]) for way in ways) or "left right"
        raise InputError(
            f"Each of {listed(file_names(recordings), 2)} is one trial. Name the classes by words "
            f"in the names of the files or their folders, as in --classes {examples}."
        )
    return list(ways[0])


def subject(recordings: Sequence[Recording], class_from: str | None) -> tuple[str, str]:
    if by_file(class_from):
        return "There is no file", "The files"
    if len(recordings) == 1:
        return f"{recordings[0].name} has no event", "Its events"
    return f"None of the {counted(len(recordings), 'file')} has an event", "Their events"


def _parse_events(
    spec: str, choices: Collection[str], lack: str, have: str
) -> tuple[str, tuple[str, ...]]:
    tags = {w.strip(): events for w in re.split("[,=]", spec) if (events := _tagged(w, choices))}
    name, members = _parse(spec, [*choices, *tags] if tags else choices, lack, have, shown=choices)
    return name, tuple(dict.fromkeys(e for member in members for e in tags.get(member, [member])))


def _tagged(typed: str, choices: Collection[str]) -> list[str]:
    """The events that have all these tags, as in MNE: "a" stands for "a/l" and "a/r"."""
    key = _squeezed(typed)
    names = {name: _squeezed(name) for name in choices}
    events = [name for name in names if set(key.split("/")) <= set(names[name].split("/"))]
    # A lone "Stimulus/S 1" keeps its name, and is never merged with "Response/S 1".
    prefixed = [names[name].partition("/") for name in events]
    if all(rest == key for _, _, rest in prefixed) and (
        len(events) == 1 or any(kind in MARKER_TYPES for kind, _, _ in prefixed)
    ):
        return []
    return events if key and key not in names.values() else []


def _parse_files(
    spec: str, recordings: Sequence[Recording], lack: str, have: str
) -> tuple[str, tuple[str, ...]]:
    classes = file_classes(recordings)
    owners: dict[str, set[str]] = {}
    for recording, name in zip(recordings, classes, strict=True):
        for start in range(len(parts := recording.path.parts)):
            tail = Path(*parts[start:])
            for spelling in tail.as_posix(), str(tail):  # Windows writes backslashes
                owners.setdefault(spelling, set()).add(name)
    spellings = {tail: names.pop() for tail, names in owners.items() if len(names) == 1}
    spellings |= {name: name for name in classes}
    taken = set(map(_squeezed, spellings))
    files = {w: of for w, of in files_by_word(recordings).items() if _squeezed(w) not in taken}
    files |= {spelling: [name] for spelling, name in spellings.items()}
    name, members = _parse(spec, files, lack, have, shown=list(dict.fromkeys(classes)))
    return spellings.get(name, name), tuple(file for member in members for file in files[member])


def _parse(
    spec: str, choices: Collection[str], lack: str, have: str, shown: Collection[str]
) -> tuple[str, tuple[str, ...]]:
    def fitting(item: str) -> list[str]:
        return [name] if (name := match_name(item, choices)) else []

    if whole := match_name(spec, choices):
        return whole, (whole,)
    if events := read_list(spec.rstrip(", ").split(","), choices, fitting):
        return "+".join(events), events
    name, equals, rest = spec.partition("=")
    named = equals and name.strip()
    if named and (events := read_list(rest.rstrip(", ").split(","), choices, fitting)):
        return name.strip(), events
    words = (rest if named else spec).split(",")
    unknown = [word.strip() for word in words if not fitting(word)]
    raise absent(unknown[0] if len(unknown) == 1 else ",".join(words), shown, lack, have)


def read_list(
    words: Sequence[str], choices: Collection[str], fitting: Callable[[str], list[str]]
) -> tuple[str, ...]:
    """The names in a list that was cut at its commas, though a name may hold commas itself.

    `fitting` gives the names that one item stands for. Longer items go first. The result is empty
    unless every word is part of an item.
    """
    most = 1 + max((name.count(",") for name in choices), default=0)
    readings: dict[int, list[str]] = {len(words): []}  # of the words from each place on
    for start in reversed(range(len(words))):
        for stop in range(min(start + most, len(words)), start, -1):
            if stop in readings and (names := fitting(",".join(words[start:stop]))):
                readings[start] = names + readings[stop]
                break
    return tuple(dict.fromkeys(readings.get(0, ())))


def absent(name: str, choices: Collection[str], lack: str, have: str) -> InputError:
    """`lack` and `have` begin its two sentences, as `subject` gives them."""
    known = f"{have} are {_described(choices)}." if choices else "There are none at all."
    return InputError(f'{lack} "{name}". {known}')


def match_name(typed: str, choices: Collection[str]) -> str | None:
    for exact in (typed, typed.strip()):
        if exact in choices:
            return exact
    key = _squeezed(typed)
    close = [name for name in choices if composed(name) == composed(typed.strip())]
    close = close or [name for name in choices if _squeezed(name) == key]
    close = close or [name for name in choices if key and _squeezed(name).partition("/")[2] == key]
    if len(close) > 1:
        quoted = listed(f'"{name}"' for name in close)
        raise InputError(f'"{typed.strip()}" fits {quoted}. Type the name exactly.')
    return close[0] if close else None


def _squeezed(name: str) -> str:
    return "".join(unicodedata.normalize("NFD", name).casefold().split())


def _described(choices: Collection[str]) -> str:
    if isinstance(choices, Mapping):
        return listed((f"{name} ({count:,})" for name, count in choices.items()), 30)
    return listed(choices, 30)
