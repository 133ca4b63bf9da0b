"""One request says everything that decides a result. A study adds its choices to it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from eegclass.settings.fields import Settings
from eegclass.settings.model import AnyCase, File, Files, Frozen, Names

# The options that mark something in particular recordings, and the field of `Marks` for each.
MARK_OPTIONS = {
    "bad_trials": "trials",
    "keep_components": "keep_components",
    "remove_components": "remove_components",
}
DESIGNS = {
    "within": "within each participant",
    "across": "across participants",
    "between": "between classes of participants",
}


class Marks(Frozen):
    """What the user has marked as bad in one recording."""

    file: File
    channels: Names = ()
    trials: tuple[float, ...] = ()  # `Trials.onset` of each, in seconds
    keep_components: tuple[PositiveInt, ...] = ()  # of its ICA, counted from 1
    remove_components: tuple[PositiveInt, ...] = ()
    decomposition: str = ""  # `Components.digest` of the ICA in which they were chosen, if known

    @property
    def empty(self) -> bool:
        return self == Marks(file=self.file)

    @classmethod
    def of(cls, file: Path, among: Iterable["Marks"]) -> "Marks":
        return next((marks for marks in among if marks.file == file), None) or cls(file=file)


class Request(Frozen):
    files: Files = ()
    test_files: Files = ()  # if any, models train on `files` and are tested on these alone
    classes: Names = ()  # event names, or merges such as "left=T1,T3"; the last is positive
    marks: tuple[Marks, ...] = ()
    settings: Settings = Field(default_factory=Settings)

    def marks_of(self, file: Path) -> Marks:
        return Marks.of(file, self.marks)


class Assignment(Frozen):
    """A correction to where one recording belongs. None keeps what its path says."""

    file: File
    subject: str | None = None
    task: str | None = None
    run: str | None = None
    group: str | None = None  # the class of its participant
    used: bool = True


class StudyChoices(Frozen):
    """Who is who, which runs count, and how participants are used."""

    assignments: tuple[Assignment, ...] = ()
    include: Names = ()  # globs on a file's name or the end of its path; none means all
    tasks: Names = ()
    runs: Names = ()
    # Models for each participant; models tested on one left out; or classes of participants.
    design: Annotated[Literal["within", "across", "between"], AnyCase] = "within"
    participants: File | None = None  # a table of participants; by default participants.tsv
    group_by: str | None = None  # its column that holds the participants' classes
    groups: Names = ()  # the two classes of participants to tell apart, the positive one last
    hold_fixed: str | None = None  # a column: only participants who share its value are compared
    whole_files: bool = False  # with classes of participants: ignore the events
