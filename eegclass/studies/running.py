"""A study from start to finish, and the choice of its workers."""

import sys
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from eegclass import work
from eegclass.errors import InputError
from eegclass.files import stamps
from eegclass.studies.cluster import Cluster
from eegclass.studies.designs.across import leave_each_out
from eegclass.studies.designs.between import classify_participants
from eegclass.studies.designs.within import each_alone
from eegclass.studies.findings import with_findings
from eegclass.studies.group import with_tests
from eegclass.studies.participant import open_runs
from eegclass.studies.plan import Plan
from eegclass.studies.results import Study
from eegclass.studies.store import Store
from eegclass.studies.workers import Processes, Workers
from eegclass.trials.classes import classes_to_compare

MOST_JOBS = 1024
WORKER_MEMORY = 1 << 30  # bytes that must be free for each worker, unless the user names a number


def run_study(plan: Plan, workers: Workers, store: Store) -> Generator[Study]:
    """The study as it grows, and at last with its tests. It closes the workers as it ends."""
    with workers:
        store.start()
        read = stamps(run.file for run in plan.runs)
        study = Study(_with_classes(plan))
        yield study
        design = {"within": each_alone, "across": leave_each_out, "between": classify_participants}
        with closing(design[plan.design](study.plan, workers, store)) as steps:
            for study in steps:
                yield study
    if not study.outcomes:
        first = "".join(f" {subject}: {text}" for subject, text in study.problems[:1])
        raise InputError(f"Too few participants could be analysed.{first}")
    notes = (*study.notes, *filter(None, [store.trouble]))
    yield replace(with_findings(with_tests(replace(study, notes=notes, read=read))), complete=True)


def _with_classes(plan: Plan) -> Plan:
    """Classes that go without saying are those of the first participant, and then everyone's."""
    request = plan.request
    if plan.design == "between" or len(request.classes) > 1:
        return plan
    for participant in plan.participants:
        if recordings := open_runs(participant.request)[0]:
            specs = classes_to_compare(recordings, request.classes, request.settings.class_from)
            return plan.with_classes(specs)
    return plan


def workers_for(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """By default a process for each core. A bundle has no interpreter, and uses threads."""
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MOST_JOBS):
        raise InputError(f"jobs cannot be {jobs!r}: it should be from 1 to {MOST_JOBS}.")
    if scheduler:
        return Cluster(scheduler, jobs)
    import psutil

    room = psutil.virtual_memory().available // WORKER_MEMORY
    kind = Workers if getattr(sys, "frozen", False) or not sys.executable else Processes
    return kind(jobs or max(1, min(work.cores(), room)))
