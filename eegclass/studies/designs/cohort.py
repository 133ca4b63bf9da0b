"""The participants of a model that spans them, on one grid: the same channels, rate and length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eegclass.comparison.record import Record
from eegclass.comparison.rows import combinable
from eegclass.errors import InputError
from eegclass.features import Recipe, extract
from eegclass.settings import Extraction, Request
from eegclass.studies.designs.member import Cutting, Member, survey
from eegclass.studies.participant import Attempt, attempts, duplicates, problems_of
from eegclass.studies.plan import Participant, Plan
from eegclass.studies.store import Store, key_of
from eegclass.studies.workers import Item, Lost, Made, Pace, Workers
from eegclass.trials import Trials
from eegclass.words import listed
from eegclass.work import remembered


@dataclass(frozen=True, eq=False)
class Cohort:
    request: Request
    members: tuple[Member, ...]
    problems: tuple[tuple[str, str], ...]  # a participant, and what of theirs was left out
    notes: tuple[str, ...]  # what it took to bring them onto one grid
    key: str  # stands for everyone's files and settings

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(member.subject for member in self.members)

    @property
    def layout(self) -> Trials:
        """The first participant's trials, without what is said of them alone."""
        simulated = any(member.trials.simulated for member in self.members)
        first = self.members[0].trials
        return replace(first, left_out={}, dropped=(), notes=(), faults=(), simulated=simulated)

    @remembered
    def recipe(self) -> Recipe:
        """It measures, and neither whitens nor clips."""
        layout, extraction = self.layout, self.request.settings.only(Extraction)
        blank = np.zeros((len(layout.channels), 1, layout.data.shape[2]), np.float32)
        return extract(replace(layout, data=blank), extraction.but(clip=False)).recipe

    def record(self, member: Member, on_combined: tuple[str, ...]) -> Record:
        record = Record.of(member.trials, self.recipe, self.request.settings)
        return replace(record, combined=on_combined)


def gather(plan: Plan, workers: Workers, store: Store) -> Cohort:
    found, notes = _read_alike(plan, workers)
    everyone, request = plan.participants, plan.request
    members = [member for p in everyone if (member := found[p.subject].made)]
    copies = duplicates({member.subject: member.digests for member in members})
    members = [member for member in members if member.subject not in copies]
    if members:
        members, on_channels = _on_one_grid(members)
        kept, on_rows = combinable(request.settings.combine, members[0].trials.channels)
        request = request.but(settings=request.settings.but(combine=kept))
        notes = [*notes, *on_channels, *on_rows]
    problems = problems_of(plan, {subject: own.problems for subject, own in found.items()}, copies)
    keys = [(store.key(p.subject, p.request), p.group) for p in everyone]
    runs = [(member.subject, member.trials.files, member.read) for member in members]
    key = key_of(plan.design, plan.groups, keys, runs)
    return Cohort(request, tuple(members), problems, tuple(notes), key)


def with_eyes_regressed(plan: Plan) -> Plan:
    request = plan.request.but(settings=plan.request.settings.but(eyes="regress"))
    everyone = tuple(participant.but(eyes="regress") for participant in plan.participants)
    return replace(plan, request=request, participants=everyone)


def _read_alike(plan: Plan, workers: Workers) -> tuple[dict[str, Attempt[Member]], list[str]]:
    """Everyone is read, and again if they have a higher rate or longer trials than another."""
    found: dict[str, Attempt[Member]] = {}

    def read(participants: Sequence[Participant], cutting: Cutting) -> list[Member]:
        """Gives everyone who is usable, whether read now or before."""
        pace = Pace("Read", len(participants), workers)
        found.update(attempts(partial(survey, cutting=cutting), participants, workers, pace))
        return [attempt.made for attempt in found.values() if attempt.made]

    cutting, notes = Cutting(labelled=plan.design == "across"), []
    members = read(plan.participants, cutting)
    if len(rates := {member.trials.rate for member in members}) > 1:
        lowest = min(rates)
        notes.append(
            f"The sampling rates differ, so all recordings are resampled to {lowest:g} Hz."
        )
        cutting = replace(cutting, rate=lowest)
        members = read([m.participant for m in members if m.trials.rate > lowest], cutting)
    if len({member.trials.tmax for member in members}) > 1:
        shortest = min((member.trials for member in members), key=lambda each: each.tmax)
        notes.append(f"Trials differ in length, so all are cut to {shortest.duration:.3g} s.")
        # Longer trials are cut anew: shortened after filtering, they would see their future.
        longer = [m for m in members if m.trials.tmax > shortest.tmax and not m.trials.in_pieces]
        read([member.participant.but(tmax=shortest.tmax) for member in longer], cutting)
    return found, notes


def _on_one_grid(members: Sequence[Member]) -> tuple[list[Member], list[str]]:
    """With only the channels and the samples that all have, and a note on the other channels."""
    classified = _shared([member.trials.names for member in members])
    if not classified:
        raise InputError(
            "No channel is usable in every participant, as a model across participants needs. "
            "Leave out the participants with other channels."
        )
    usable = _shared([member.usable for member in members])
    samples = min(member.trials.data.shape[2] for member in members)
    narrowed = []
    lost: dict[str, str] = {}
    for member in members:
        own = {channel.name.casefold(): channel for channel in member.trials.channels}
        lost |= {name: channel.name for name, channel in own.items() if name not in classified}
        channels = tuple(own[name] for name in classified)
        trials = replace(member.trials, data=member.trials.data[:, :, :samples], channels=channels)
        spelled = {name.casefold(): name for name in member.usable}
        narrowed.append(replace(member, trials=trials, usable=tuple(spelled[n] for n in usable)))
    notes = [f"Left out {listed(lost.values())}: not usable in every participant."] if lost else []
    return narrowed, notes


def _shared(names: Sequence[Sequence[str]]) -> list[str]:
    """In lower case, and in the order of the first participant."""
    each = [dict.fromkeys(name.casefold() for name in own) for own in names]
    return [name for name in each[0] if all(name in own for own in each)]


def all_done(
    function: Callable[[Item], Made], items: Sequence[Item], workers: Workers, pace: Pace
) -> Iterator[tuple[Item, Made]]:
    """Results as they finish. Every model depends on all of them, so one failure ends the study."""
    for item, made in workers.each(function, items, pace.checkpoint):
        if isinstance(made, Lost):
            raise InputError(made.cause)
        yield item, made


def of_everyone(
    function: Callable[[Member], dict[str, Any]],
    cohort: Cohort,
    workers: Workers,
    store: Store,
    verb: str,
    key: object = None,
) -> tuple[list[dict[str, Any]], int]:
    """Each member's arrays and texts by name, and how many members came from the store.

    The `verb` shows the progress. With the `key`, it stands for the function in the store.
    """
    pace, found = Pace(verb, len(cohort.members), workers), {}
    common = key_of(cohort.key, verb, key)
    for subject in cohort.subjects:
        if entry := store.load_entry(key_of(common, subject)):
            found[subject] = entry[0] | entry[1]
            pace.advance(computed=False)
    todo = [member for member in cohort.members if member.subject not in found]
    for member, made in all_done(function, todo, workers, pace):
        texts = {name: value for name, value in made.items() if isinstance(value, str)}
        arrays = {name: value for name, value in made.items() if name not in texts}
        store.save_entry(key_of(common, member.subject), texts, arrays, ())
        found[member.subject] = made
        pace.advance()
    return [found[subject] for subject in cohort.subjects], len(found) - len(todo)
