"""Everything that the user has chosen, as one immutable value. Undo returns to an earlier one."""

from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from eegclass.project.kept import Pin, Sheet
from eegclass.settings import Marks, Reading, Request, Settings
from eegclass.settings.cells import GroupPin
from eegclass.settings.fields import PER_RECORDING
from eegclass.settings.model import File, Files, Frozen, Names
from eegclass.settings.request import StudyChoices
from eegclass.words import listed

STEPS = 200


class Entry(Frozen):
    """A recording in the list."""

    path: File
    ticked: bool = False
    held_out: bool = False  # when pooled, it tests the models that the others train
    reading: Reading = Field(default_factory=Reading)


class Workspace(Frozen):
    recordings: tuple[Entry, ...] = ()
    current: File | None = None
    classes: Names = ()
    named_in: Files = ()  # the recordings shown when the classes were chosen; see `visiting`
    settings: Settings = Field(default_factory=Settings)
    marks: tuple[Marks, ...] = ()
    pins: tuple[Pin, ...] = ()
    group_pins: tuple[GroupPin, ...] = ()
    study: StudyChoices = Field(default_factory=StudyChoices)
    sheet: Sheet = Field(default_factory=Sheet)

    @model_validator(mode="after")
    def _classes_have_a_home(self) -> Self:
        """Projects of format 1 do not say where their classes were chosen."""
        if self.classes and not self.named_in:
            object.__setattr__(self, "named_in", self.pooled)
        return self

    def entry(self, path: Path | None) -> Entry | None:
        return next((entry for entry in self.recordings if entry.path == path), None)

    @property
    def pool(self) -> list[Entry]:
        """What is analysed: the current recording and, if it is ticked, the other ticked ones."""
        current = self.entry(self.current)
        if current and current.ticked:
            return [entry for entry in self.recordings if entry.ticked]
        return [current] if current else []

    @property
    def pooled(self) -> tuple[Path, ...]:
        return tuple(entry.path for entry in self.pool)

    def showing(self, files: Sequence[Path]) -> Self:
        """Pool exactly these recordings."""
        pooled = set(files) if len(files) > 1 else set()
        entries = [
            e if e.ticked == (e.path in pooled) else e.but(ticked=not e.ticked)
            for e in self.recordings
        ]
        return self.but(recordings=entries, current=files[0])

    def setting(self, name: str) -> Any:
        entry = self.entry(self.current)
        return getattr(entry.reading if entry and name in PER_RECORDING else self.settings, name)

    def request(self) -> Request:
        pool = sorted(self.pool, key=lambda entry: entry.held_out)
        reading = Reading.pooled([e.reading for e in pool], listed(e.path.name for e in pool))
        paths = [entry.path for entry in pool]
        training = [entry.path for entry in pool if not entry.held_out] or paths
        return Request(
            files=tuple(training),
            test_files=tuple(paths[len(training) :]),
            classes=self.classes,
            marks=tuple(marks for marks in self.marks if marks.file in paths),
            settings=self.settings.but(**reading),
        )

    def with_settings(self, **changes: Any) -> Self:
        own = {name: changes.pop(name) for name in PER_RECORDING if name in changes}
        targets = [self.current] if "events" in own else self.pooled
        return self.with_reading(targets, **own).but(settings=self.settings.but(**changes))

    def with_reading(self, paths: Iterable[Path | None], **changes: Any) -> Self:
        paths = set(paths)
        return self.but(
            recordings=[
                e.but(reading=e.reading.but(**changes)) if changes and e.path in paths else e
                for e in self.recordings
            ]
        )

    def with_entries(self, paths: Iterable[Path], **changes: Any) -> Self:
        paths = set(paths)
        entries = [e.but(**changes) if e.path in paths else e for e in self.recordings]
        return self.but(recordings=entries)

    def with_recordings(self, paths: list[Path]) -> Self:
        """Add those that are new, and go to the first."""
        known = {entry.path for entry in self.recordings}
        new = [Entry(path=path) for path in dict.fromkeys(paths) if path not in known]
        return self.but(recordings=[*self.recordings, *new], current=paths[0])

    def without_recordings(self, paths: Iterable[Path]) -> Self:
        gone = set(paths)
        kept = [entry for entry in self.recordings if entry.path not in gone]
        current = self.current
        if current in gone:
            place = [entry.path for entry in self.recordings].index(current)
            current = kept[min(place, len(kept) - 1)].path if kept else None
        return self.but(recordings=kept, current=current)

    def with_request(self, request: Request, classifier: str) -> Self:
        """Return to an analysis. The table keeps its rows, and other recordings their marks."""
        paths, given = [*request.files, *request.test_files], request.settings
        workspace = self.with_recordings(paths).showing(paths)
        own = Reading(**{name: getattr(given, name) for name in PER_RECORDING})
        for path, reading in zip(paths, own.for_each(len(paths)), strict=True):
            held_out = path in request.test_files
            workspace = workspace.with_entries([path], held_out=held_out, reading=reading)
        unset = {name: getattr(Reading(), name) for name in PER_RECORDING}
        shared = given.but(**unset, combine=self.settings.combine, classifier=classifier)
        marks = [marks for marks in self.marks if marks.file not in paths] + list(request.marks)
        return workspace.but(classes=request.classes, named_in=paths, settings=shared, marks=marks)

    def marks_of(self, file: Path) -> Marks:
        return Marks.of(file, self.marks)

    def with_mark_toggled(self, file: Path, kind: str, value: str | float) -> Self:
        """`kind` is "channels" or "trials"."""
        marks = self.marks_of(file)
        return self.with_marks(marks.but(**{kind: sorted(set(getattr(marks, kind)) ^ {value})}))

    def with_marks(self, marks: Marks) -> Self:
        others = [other for other in self.marks if other.file != marks.file]
        return self.but(marks=others if marks.empty else [*others, marks])


class History:
    def __init__(self) -> None:
        self.past: deque[tuple[str, Workspace]] = deque(maxlen=STEPS)
        self.future: deque[tuple[str, Workspace]] = deque()

    def record(self, what: str, before: Workspace) -> None:
        self.past.append((what, before))
        self.future.clear()

    def undo(self, now: Workspace) -> Workspace:
        return _move(self.past, self.future, now)

    def redo(self, now: Workspace) -> Workspace:
        return _move(self.future, self.past, now)


def _move(source: deque, target: deque, now: Workspace) -> Workspace:
    if not source:
        return now
    what, workspace = source.pop()
    target.append((what, now))
    return workspace
