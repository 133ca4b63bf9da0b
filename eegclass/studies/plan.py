"""Who takes part, with which recordings. No recording is opened here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eegclass.errors import InputError
from eegclass.settings import Reading, Request
from eegclass.settings.catalogue import OWN
from eegclass.settings.fields import by_file
from eegclass.settings.request import StudyChoices
from eegclass.studies.grouping import list_runs, run_numbers, split, token, with_groups
from eegclass.studies.listing import participants_table, read_traits
from eegclass.studies.naming import CONTROLS, Run, alike, common_folder, homes, rivals
from eegclass.trials.file_names import words_in
from eegclass.words import counted, listed, natural

FEWEST_IN_A_GROUP = 2
MOST_NAMED_RUNS = 30  # in a sentence
RECORDED = "sampling rate", "recording length", "file format"  # columns that need no table


@dataclass(frozen=True)
class Participant:
    subject: str
    request: Request  # as `eegclass run` would get it
    group: str = ""
    traits: tuple[tuple[str, str], ...] = ()  # a column of the table of participants, and its value

    def but(self, **settings: object) -> "Participant":
        request = self.request.but(settings=self.request.settings.but(**settings))
        return replace(self, request=request)


@dataclass(frozen=True)
class Plan:
    request: Request  # what all participants share
    design: str
    participants: tuple[Participant, ...]
    runs: tuple[Run, ...]  # of those participants
    groups: tuple[str, ...] = ()  # the participants' classes, the positive one last
    notes: tuple[str, ...] = ()
    hold_fixed: str | None = None  # a column of the participants' traits
    participants_table: Path | None = None  # if the user named one

    @property
    def choices(self) -> StudyChoices:
        """What it takes, beside the table of files, to lay this study out again."""
        choices = {"design": self.design, "groups": self.groups, "hold_fixed": self.hold_fixed}
        return StudyChoices.checked(choices | {"participants": self.participants_table})

    @property
    def which_runs(self) -> str:
        """Such as "runs 4, 8 and 12" or, if they have no numbers, "12 recordings"."""
        numbers = run_numbers(self.runs)
        if all(numbers) and len(numbers) <= 6:
            return f"runs {listed(numbers)}" if len(numbers) > 1 else f"run {numbers[0]}"
        return counted(len(self.runs), "recording")

    def with_classes(self, classes: Sequence[str]) -> "Plan":
        members = (replace(p, request=p.request.but(classes=classes)) for p in self.participants)
        return replace(self, request=self.request.but(classes=classes), participants=tuple(members))


def plan_study(
    request: Request, choices: StudyChoices, readings: Mapping[Path, Reading] | None = None
) -> Plan:
    """`request.files` are all the recordings. `readings` give some their own rate, unit, events."""
    if request.test_files or any(name.startswith(OWN) for name in request.settings.classifier):
        raise InputError("A study takes neither test files nor estimators of your own.")
    every = list_runs(request.files, choices)
    between = choices.design == "between"
    runs = [r for r in (with_groups(every, choices) if between else every) if r.used and r.passes]
    if not runs:
        raise InputError(_nothing_left(every))
    readings = readings or _paired_events(request, runs)
    groups: tuple[str, ...] = ()
    notes = []
    if between:
        request, groups = _groups(request, choices, runs)
        if out := sorted({r.subject for r in runs if r.group not in groups}, key=natural):
            notes.append(f"Left out {listed(out)}: not in the classes {listed(groups)}.")
        runs = [run for run in runs if run.group in groups]
    elif by_file(request.settings.class_from):
        runs = _with_tasks_from_words(runs, request.classes)
        request = request.but(classes=_classes_of_runs(request.classes, runs))
        runs = [run for run in runs if any(in_class(run, spec) for spec in request.classes)]
    own: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: natural(run.subject)):
        own.setdefault(run.subject, []).append(run)
    notes += _on_guessing(runs, request, choices)
    notes += _on_pooling(own, request)
    if _takes_all_runs(every, choices) and not by_file(request.settings.class_from):
        notes += _on_unnamed_runs(own)
    if choices.design == "across" and len(own) < 2:
        raise InputError("Leaving one participant out needs two or more. Check the grouping.")
    members = tuple(_participant(its, request, readings) for its in own.values())
    shared = request.but(files=(), marks=[m for p in members for m in p.request.marks])
    kept = tuple(run for its in own.values() for run in its)
    plan = Plan(shared, choices.design, members, kept, groups, tuple(notes))
    return _with_traits(plan, request.files, choices) if between else plan


def _with_traits(plan: Plan, files: Sequence[Path], choices: StudyChoices) -> Plan:
    """With the other columns of the table of participants, of which one may be held fixed."""
    subjects = [participant.subject for participant in plan.participants]
    traits: dict[str, dict[str, str]] = {subject: {} for subject in subjects}
    column, notes = alike(choices.hold_fixed) if choices.hold_fixed else None, plan.notes
    if table := participants_table(files, choices):
        try:
            traits = read_traits(table, subjects)
        except InputError as error:
            notes = (*notes, f"The participants' table was not checked for confounds. {error}")
    if column and column not in RECORDED:
        known = dict.fromkeys([*(name for own in traits.values() for name in own), *RECORDED])
        if column not in known:
            raise InputError(
                f'There is no column "{choices.hold_fixed}" to hold fixed. Choose one of '
                f"{listed(known)} (--hold-fixed), or name a table that has it (--participants)."
            )
        if lacking := [subject for subject in subjects if column not in traits[subject]]:
            raise InputError(
                f'The table of participants gives no "{column}" for {listed(lacking, 3)}. Fill it '
                "in, or leave them out."
            )
    everyone = (replace(p, traits=tuple(traits[p.subject].items())) for p in plan.participants)
    return replace(
        plan,
        participants=tuple(everyone),
        notes=notes,
        hold_fixed=column,
        participants_table=choices.participants,
    )


def _on_guessing(runs: Sequence[Run], request: Request, choices: StudyChoices) -> Iterator[str]:
    given = {each.file for each in choices.assignments if each.subject}
    doubts = rivals([run for run in runs if run.file not in given], common_folder(request.files))
    if doubts and not by_file(request.settings.class_from):
        yield (
            f"The paths do not say who is who: {listed(doubts, 3)} "
            f"{'are taken for participants' if len(doubts) > 1 else 'is taken for a participant'}, "
            f"and {listed(next(iter(doubts.values())), 3)} for tasks. If those are people, give a "
            "table of files."
        )


def _on_pooling(own: Mapping[str, Sequence[Run]], request: Request) -> Iterator[str]:
    root = common_folder(request.files)
    if spread := [name for name, its in own.items() if len(homes(its, root)) > 1]:
        yield (
            f"The runs of {listed(spread, 3)} lie in several folders, and are pooled by name. "
            "If they come from different people, give a table of files."
        )
    mixed = (tasks for its in own.values() if len(tasks := {run.task for run in its} - {""}) > 1)
    if (tasks := next(mixed, set())) and not by_file(request.settings.class_from):
        yield (
            f"Runs of the tasks {listed(sorted(tasks), 4)} are pooled. If the classes mean "
            "something else in each, choose one task."
        )


def _takes_all_runs(runs: Sequence[Run], choices: StudyChoices) -> bool:
    """Whether the user has chosen no runs: by no filter, by no unticking and in no table."""
    numbered_by_user = any(each.run for each in choices.assignments)
    filtered = choices.runs or choices.include or not all(run.used for run in runs)
    return not (numbered_by_user or filtered)


def _on_unnamed_runs(own: Mapping[str, Sequence[Run]]) -> Iterator[str]:
    """Runs that have a number but no task may be different tasks, as PhysioNet's are."""
    each = [[run for run in its if run.run and not run.task] for its in own.values()]
    if any(len(run_numbers(runs)) > 1 for runs in each):
        pooled = listed(run_numbers(run for runs in each for run in runs), MOST_NAMED_RUNS)
        yield (
            f"All runs of each participant are pooled: {pooled}. Their names do not say whether "
            "they are the same task. If the classes mean something else in some, choose the runs "
            "of one task by their numbers (--runs)."
        )


def _nothing_left(runs: Sequence[Run]) -> str:
    tasks, numbers = {run.task for run in runs} - {""}, run_numbers(r for r in runs if r.run)
    return (
        f"None of the {counted(len(runs), 'recording')} passes the filters. "
        f"They are named like {listed(run.file.name for run in runs[:2])}"
        + (f"; their tasks are {listed(sorted(tasks))}" if tasks else "")
        + (f"; their runs are {listed(numbers)}." if numbers else ".")
    )


def _paired_events(request: Request, runs: Sequence[Run]) -> dict[Path, Reading]:
    reading = request.settings.only(Reading)
    if len(reading.events) < 2 and not reading.own_labels:
        return {}
    return dict(zip((run.file for run in runs), reading.for_each(len(runs)), strict=True))


def _participant(
    runs: list[Run], request: Request, readings: Mapping[Path, Reading]
) -> Participant:
    files, settings, classes = [run.file for run in runs], request.settings, request.classes
    if own := [readings[file] for file in files if file in readings]:
        settings = settings.but(**Reading.pooled(own, f"The runs of {runs[0].subject}"))
    if by_file(settings.class_from):
        classes = tuple(
            f"{spec.partition('=')[0]}="
            + ",".join(run.file.as_posix() for run in runs if in_class(run, spec))
            for spec in classes
        )
    marks = [marks for marks in request.marks if marks.file in files]
    its = request.but(files=files, classes=classes, marks=marks, settings=settings)
    return Participant(runs[0].subject, its, runs[0].group)


def in_class(run: Run, spec: str) -> bool:
    return any(token(part) in (token(run.task), token(run.run)) for part in _members(spec))


def _with_tasks_from_words(runs: list[Run], specs: Sequence[str]) -> list[Run]:
    """Classes that are no tasks or runs may be words in the names of the files or their folders."""
    if all(any(in_class(run, spec) for run in runs) for spec in specs):
        return runs
    wanted = [word for spec in specs for word in _members(spec)]
    named = []
    for run in runs:
        own = {token(word) for word in words_in([run.file.parent.name], run.file.stem)}
        found = [word for word in wanted if token(word) in own]
        named.append(replace(run, task=found[0]) if len(found) == 1 else run)
    return named if all(any(in_class(run, spec) for run in named) for spec in specs) else runs


def _members(spec: str) -> list[str]:
    return split([spec.rpartition("=")[2]])


def _classes_of_runs(specs: Sequence[str], runs: Sequence[Run]) -> list[str]:
    """Where files are classes, tasks or runs name them. A file stands for its task or run."""
    by_task = len({run.task for run in runs}) > 1
    kind = {run.file: run.task if by_task else run.run and f"R{run.run}" for run in runs}
    known = sorted(set(kind.values()) - {""}, key=natural)
    named = {name: k for file, k in kind.items() for name in (file.stem, file.as_posix())}
    classes = []
    for spec in specs or (known if len(known) == 2 else ()):
        members = ",".join(dict.fromkeys(named.get(part, part) for part in _members(spec)))
        name = spec.partition("=")[0] if "=" in spec else members
        classes.append(members if name == members else f"{name}={members}")
    if len(classes) < 2 or not all(any(in_class(run, spec) for run in runs) for spec in classes):
        raise InputError(
            "Where each file is a class, --classes names two or more tasks or runs. "
            + (f"There are {listed(known)}." if known else "A table of files can give them.")
        )
    return classes


def _groups(
    request: Request, choices: StudyChoices, runs: Sequence[Run]
) -> tuple[Request, tuple[str, ...]]:
    """The two classes of participants, and the request with the events that make trials."""
    pairs = {(run.subject, run.group) for run in runs}
    if torn := [name for name, n in Counter(subject for subject, _ in pairs).items() if n > 1]:
        raise InputError(
            f"{listed(sorted(torn), 3)} would be in two classes. Correct the grouping."
        )
    sizes = Counter(group for _, group in pairs if group)
    if not sizes:
        raise InputError(
            "No participant has a class. Give a table of participants (--participants) that "
            f"names them as {listed(sorted({run.subject for run in runs}), 2)}."
        )
    known = {group.casefold(): group for group in sizes}
    wanted = choices.groups
    if not wanted and request.classes and all(c.casefold() in known for c in request.classes):
        wanted, request = request.classes, request.but(classes=())
    wanted = wanted or tuple(sorted(sizes, key=lambda g: (not CONTROLS.fullmatch(g), natural(g))))
    groups = tuple(dict.fromkeys(known.get(name.strip().casefold(), name) for name in wanted))
    if len(groups) != 2 or min(sizes[group] for group in groups) < FEWEST_IN_A_GROUP:
        raise InputError(
            f"Choose two classes of {FEWEST_IN_A_GROUP} or more participants each (--groups). "
            f"There are {listed(f'{group} ({size})' for group, size in sorted(sizes.items()))}."
        )
    if choices.whole_files or by_file(request.settings.class_from):
        request = request.but(classes=(), settings=request.settings.but(class_from=None))
    return request, groups
