"""Models within each participant, worked on side by side."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

from eegclass.studies.participant import analyse, attempts, duplicates, problems_of
from eegclass.studies.plan import Plan
from eegclass.studies.results import Outcome, Study
from eegclass.studies.store import Store
from eegclass.studies.workers import Pace, Workers


def each_alone(plan: Plan, workers: Workers, store: Store) -> Generator[Study]:
    order = [participant.subject for participant in plan.participants]
    outcomes: dict[str, Outcome] = {}
    problems: dict[str, tuple[str, ...]] = {}
    keys, pace = {}, Pace("Finished", len(order), workers)

    def so_far() -> Study:
        copies = duplicates({s: outcomes[s].digests for s in order if s in outcomes})
        subjects = tuple(s for s in order if s in outcomes and s not in copies)
        found = problems_of(plan, problems, copies)
        return Study(plan, tuple(outcomes[s] for s in subjects), subjects, found, reused)

    def keep(outcome: Outcome) -> None:
        """Participants share their lists of cells and channels, so that memory barely grows."""
        cells, channels = (shared.setdefault(x, x) for x in (outcome.cells, outcome.channels))
        outcomes[outcome.subject] = replace(outcome, cells=cells, channels=channels)
        problems[outcome.subject] = outcome.problems

    shared: dict[Any, Any] = {}
    for participant in plan.participants:
        key = keys[participant.subject] = store.key(participant.subject, participant.request)
        if outcome := store.load(key):
            keep(outcome)
            pace.advance(computed=False)
    if reused := len(outcomes):
        yield so_far()
    todo = [participant for participant in plan.participants if participant.subject not in outcomes]
    for subject, attempt in attempts(analyse, todo, workers, pace):
        problems[subject] = attempt.problems
        if attempt.made:
            if attempt.lasting:
                store.save(keys[subject], attempt.made, attempt.read)
            keep(attempt.made)
        yield so_far()
