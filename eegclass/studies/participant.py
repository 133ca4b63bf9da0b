"""The work on one participant, as a worker does it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, cast

import numpy as np

from eegclass.comparison.cache import Cache
from eegclass.comparison.controls import with_eyes_removed
from eegclass.comparison.held_out import HeldOut
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.results import Comparison, Result
from eegclass.comparison.steps import numbers_only, with_controls
from eegclass.errors import InputError
from eegclass.files import Stamp, stamps
from eegclass.recordings import Recording, open_recording
from eegclass.settings import Reading, Request
from eegclass.settings.fields import by_file
from eegclass.statistics.roc import pooled_labels
from eegclass.studies.plan import Participant, Plan
from eegclass.studies.results import MOST_STEPS, Floats, Outcome, Problem
from eegclass.studies.workers import Lost, Made, Pace, Workers
from eegclass.trials import Trials
from eegclass.trials.channels import pool_channels
from eegclass.trials.classes import resolve_classes
from eegclass.trials.picking import with_rules
from eegclass.words import listed

CACHE_BUDGET = 1 << 22  # enough for the folds, and not for signals


@dataclass(frozen=True, eq=False)
class Attempt(Generic[Made]):
    """What came of a participant's runs."""

    made: Made | None
    problems: tuple[str, ...] = ()  # each is a `Problem`, unless the worker failed
    notes: tuple[str, ...] = ()
    read: tuple[Stamp, ...] = ()  # every file, as it was when it was opened
    lasting: bool = False  # no problem is one that could pass, so the result may be stored


def attempts(
    function: Callable[[Participant], Attempt[Made]],
    participants: Sequence[Participant],
    workers: Workers,
    pace: Pace,
) -> Iterator[tuple[str, Attempt[Made]]]:
    """Each participant's name and attempt, as they finish. One that is lost has made nothing."""
    for participant, attempt in workers.each(function, participants, pace.checkpoint):
        pace.advance()
        if isinstance(attempt, Lost):
            attempt = Attempt(None, (attempt.cause,))
        yield participant.subject, attempt


def with_usable_runs(
    participant: Participant, make: Callable[[Request, list[Recording]], Made]
) -> Attempt[Made]:
    """Call `make` on the runs that open and have a class, and again without one that it blames."""
    request = participant.request
    recordings, problems = open_runs(request)
    read = stamps(part for r in recordings for part in (r.path, *r.parts))
    lasting = not problems
    while recordings:
        try:
            lacking = _without_classes(recordings, request)
            for each in lacking:
                problems.append(
                    Problem.of(f"{each.name} has no event of these classes.", each.path)
                )
            recordings = [r for r in recordings if r not in lacking]
            suited, notes = _suited(request, recordings)
            return Attempt(make(suited, recordings), tuple(problems), notes, read, lasting)
        except InputError as error:
            problems.append(Problem.of(str(error), error.file))
            others = [r for r in recordings if r.path != error.file]
            recordings = others if len(others) < len(recordings) else []
            lasting = False
    return Attempt(None, tuple(problems))


def open_runs(request: Request) -> tuple[list[Recording], list[Problem]]:
    readings = request.settings.only(Reading).for_each(len(request.files))
    recordings, problems = [], []
    for file, own in zip(request.files, readings, strict=True):
        try:
            recordings.append(open_recording(file, own))
        except InputError as error:
            problems.append(Problem.of(str(error), file))
    return recordings, problems


def _without_classes(recordings: list[Recording], request: Request) -> list[Recording]:
    class_from = request.settings.class_from
    if by_file(class_from):
        if absent := [spec[:-1] for spec in request.classes if spec.endswith("=")]:
            raise InputError(f"There is no recording of the class {listed(absent)}.")
        return []
    ruled = with_rules(recordings, request.classes)
    labels = resolve_classes(ruled, request.classes, class_from)[1]
    return [
        recording
        for recording, own in zip(recordings, ruled, strict=True)
        if labels and labels.keys().isdisjoint(own.events.name)
    ]


def _suited(request: Request, recordings: list[Recording]) -> tuple[Request, tuple[str, ...]]:
    """The request without the names of channels that this participant lacks."""
    pool, settings = pool_channels(recordings), request.settings
    changes, absent = {}, []
    for setting in "channels", "add_channels", "bad_channels":
        typed = getattr(settings, setting)
        names = [n for word in typed for n in ([word] if pool.named(word) else word.split(","))]
        present = [name for name in names if pool.named(name)]
        changes[setting] = present or (typed if setting == "channels" else ())
        absent += [f'"{name}"' for name in names if name not in present]
    notes = (f"There is no channel {listed(absent)}.",) if absent else ()
    files: list[Path] = [recording.path for recording in recordings]
    return request.but(files=files, settings=settings.but(events=(), **changes)), notes


def analyse(participant: Participant) -> Attempt[Outcome]:
    def compare(request: Request, recordings: list[Recording]) -> Outcome:
        pipeline = Pipeline(request, Cache(CACHE_BUDGET), recordings)
        pipeline, notes = pipeline.with_usable_combinations()
        table = with_controls(pipeline, numbers_only(pipeline))
        # The group's eyes may decode though this participant's do not.
        table = replace(table, controls=with_eyes_removed(pipeline, table.controls))
        outcome = outcome_of(participant.subject, table)
        return replace(
            outcome,
            notes=(*outcome.notes, *notes),
            faults=tuple(fault.sentence for fault in table.design.trials.faults),
            digests=run_digests(pipeline.trials),
        )

    attempt = with_usable_runs(participant, compare)
    if not (made := attempt.made):
        return attempt
    problems = cast(tuple[Problem, ...], attempt.problems)
    made = replace(made, problems=problems, notes=attempt.notes + made.notes)
    return replace(attempt, made=made)


def outcome_of(subject: str, table: Comparison) -> Outcome:
    trials, folds, results = table.design.trials, table.design.folds, table.in_order
    held_out = HeldOut.of(table.design, [result for result in results if not result.row.single])
    if len(folds) == 1:  # across participants, the count starts at their own first trial
        held_out.entries[:, 0] -= held_out.entries[0, 0]
    return Outcome(
        subject=subject,
        cells=tuple(result.cell for result in results),
        numbers=np.array([table.numbers(result) for result in results], float),
        curves=np.array([_heights(result) for result in results], np.float32),
        combinations=tuple(row for row in table.rows if not row.single),
        channels=trials.channels,
        classes=trials.classes,
        trials=int(folds.test.sum()) if len(folds) == 1 else len(trials),
        records=(table.record,) if table.record else (),
        sides=table.design.blocks_by_side,
        too_small=table.too_small,
        folding=table.design.method,
        permutations=table.permutations,
        confounded=folds.confounded,
        simulated=trials.simulated,
        notes=table.notes,
        files=held_out.files,
        entries=held_out.entries,
        scores=np.array([held_out.scores(n) for n in range(len(held_out.cells))], np.float32),
        controls=table.controls,
    )


def _heights(result: Result) -> Floats:
    """The curve's height above each negative trial, which keeps its steps and its area."""
    (fpr, tpr), design = result.points, result.design
    negatives = (~pooled_labels(design.targets, design.folds)).sum(1).max()
    edges = np.linspace(0, 1, min(negatives, MOST_STEPS) + 1)
    area = np.r_[0, np.cumsum(np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)]
    before = np.searchsorted(fpr, edges, "right") - 1
    beyond = (edges - fpr[before]) * (tpr[before] + np.interp(edges, fpr, tpr)) / 2
    return np.diff(area[before] + beyond) * (len(edges) - 1)


def run_digests(trials: Trials) -> tuple[str, ...]:
    runs = (trials.data[0, trials.file == run] for run in np.unique(trials.file))
    return tuple(hashlib.sha256(run.tobytes()).hexdigest() for run in runs)


def duplicates(digests: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Those who have a run of an earlier participant, each with the reason to leave them out."""
    owners: dict[str, str] = {}
    reasons = {}
    for subject, own in digests.items():
        if twin := next((owners[each] for each in own if each in owners), None):
            reasons[subject] = f"Left out, as a run is a copy of one of {twin}."
        else:
            owners |= dict.fromkeys(own, subject)
    return reasons


def problems_of(
    plan: Plan, problems: Mapping[str, Sequence[str]], copies: Mapping[str, str]
) -> tuple[tuple[str, str], ...]:
    """A participant and what of theirs was left out, in the order of the plan."""
    subjects = (participant.subject for participant in plan.participants)
    return tuple(
        (s, text) for s in subjects for text in (*problems.get(s, ()), copies.get(s)) if text
    )
