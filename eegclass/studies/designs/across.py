"""Leave one participant out: a model of all the others is tested on each in turn."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison import combined
from eegclass.comparison.chance import Job, can_be_refitted, in_jobs, refitted_aucs
from eegclass.comparison.controls import with_eyes_removed
from eegclass.comparison.pipeline import MOST_CLEANINGS, Pipeline
from eegclass.comparison.result_table import EYES
from eegclass.comparison.results import Design, Result
from eegclass.comparison.steps import numbers_only, with_controls
from eegclass.models.classifiers import is_fast
from eegclass.statistics import split_trials
from eegclass.statistics.group import renamings
from eegclass.studies.designs.cohort import (
    Cohort,
    all_done,
    gather,
    of_everyone,
    with_eyes_regressed,
)
from eegclass.studies.designs.joint import (
    JointFeatures,
    JointPipeline,
    Recipes,
    fit_recipes,
    joined_controls,
)
from eegclass.studies.designs.member import Controls, Member
from eegclass.studies.group import group_controls
from eegclass.studies.participant import outcome_of
from eegclass.studies.plan import Plan
from eegclass.studies.results import Floats, Outcome, Study
from eegclass.studies.store import Store, key_of
from eegclass.studies.workers import Made, Pace, Workers
from eegclass.trials import Trials
from eegclass.work import slices

MOST_IN_A_TASK = 10  # held-out participants: each task reads everyone, and is stored as it ends
WORKING_COPIES = 8  # of the plain features, with the experts' features and the solver's arrays


def leave_each_out(plan: Plan, workers: Workers, store: Store) -> Generator[Study]:
    cohort = gather(plan, workers, store)
    study = Study(plan, problems=cohort.problems, notes=cohort.notes, on_one_grid=cohort.notes)
    yield study
    if len(cohort.members) < 2:
        return
    keys = {subject: key_of(cohort.key, subject) for subject in cohort.subjects}
    outcomes = {subject: kept for subject, key in keys.items() if (kept := store.load(key))}
    study = replace(study, reused=len(outcomes))

    def so_far() -> Study:
        subjects = tuple(subject for subject in cohort.subjects if subject in outcomes)
        return replace(study, subjects=subjects, outcomes=tuple(outcomes[s] for s in subjects))

    yield so_far()
    if todo := [subject for subject in cohort.subjects if subject not in outcomes]:
        each, _ = of_everyone(Member.controls, cohort, workers, store, "Measured the controls of")
        for found in _in_turn(_outcome, cohort, todo, workers, joined_controls(each)):
            for subject, outcome in found.items():
                store.save(keys[subject], outcome, ())
            outcomes |= found
            yield so_far()
    eyes_decode = any(each.name == EYES and each.decodes for each in group_controls(so_far()))
    if eyes_decode and plan.request.settings.eyes == "keep":
        aucs = _aucs_without_eyes(plan, cohort, workers, store)
        outcomes = {s: _with_auc_without(outcome, aucs.get(s)) for s, outcome in outcomes.items()}
        yield so_far()


def _aucs_without_eyes(
    plan: Plan, cohort: Cohort, workers: Workers, store: Store
) -> dict[str, float | None]:
    key = key_of(cohort.key, "without", EYES)
    if entry := store.load_entry(key):
        return entry[0]["aucs"]
    cleaned = gather(with_eyes_regressed(plan), workers, store)
    aucs: dict[str, float | None] = {}
    if cleaned.subjects == cohort.subjects:  # else the two AUCs would be of different people
        for found in _in_turn(_combined_auc, cleaned, cleaned.subjects, workers):
            aucs |= found
        store.save_entry(key, {"aucs": aucs}, {}, ())
    return aucs


def _with_auc_without(outcome: Outcome, auc: float | None) -> Outcome:
    controls = (replace(c, auc_without=auc) if c.name == EYES else c for c in outcome.controls)
    return replace(outcome, controls=tuple(controls))


@dataclass(frozen=True, eq=False)
class _Task:
    """Participants to hold out in turn. The recipes are fitted on none of them."""

    cohort: Cohort
    recipes: Recipes
    held_out: Sequence[int]
    controls: Controls | None


Test = Callable[[Pipeline, Cohort, Member], Made]


def _in_turn(
    test: Test[Made],
    cohort: Cohort,
    subjects: Sequence[str],
    workers: Workers,
    controls: Controls | None = None,
) -> Iterator[dict[str, Made]]:
    """Test these participants, and give the results of each task as it ends.

    Every fourth participant shares a cleaning, whatever the workers and whoever is still to do.
    """
    cleaning = np.arange(len(cohort.members)) % MOST_CLEANINGS
    wanted = np.isin(cohort.subjects, subjects)
    masks = [cleaning != each for each in np.unique(cleaning[wanted])]
    most, tasks = min(MOST_IN_A_TASK, ceil(len(subjects) / workers.count)), []
    for recipes in fit_recipes(cohort, masks, workers):
        own = np.flatnonzero(wanted & ~recipes.fitted_on).tolist()
        tasks += [_Task(cohort, recipes, own[part], controls) for part in slices(len(own), most)]
    verb = "Tested on" if controls else "With eye movements removed, tested on"
    pace = Pace(verb, len(cohort.members), workers)
    for _ in range(len(cohort.members) - len(subjects)):
        pace.advance(computed=False)
    for _, found in all_done(partial(_run, test), tasks, workers, pace):
        for _ in found:
            pace.advance()
        yield found


def _run(test: Test[Made], task: _Task) -> dict[str, Made]:
    """A worker does this."""
    cohort, trials, owner = task.cohort, _joined(task.cohort), _owners(task.cohort)
    size = 4.0 * len(trials.channels) * len(trials) * len(cohort.recipe.units())
    work.require_memory(
        WORKING_COPIES * size, "A model of all participants", "Choose fewer --jobs or channels."
    )
    each = (task.recipes.apply(member.signal()) for member in cohort.members)
    features, found = [JointFeatures.of(each, task.recipes, owner)], {}
    for number in task.held_out:
        folds = split_trials(trials, cohort.request.settings, held_out=owner == number)
        pipeline = JointPipeline(cohort, Design(trials, folds), features, task.controls)
        found[cohort.subjects[number]] = test(pipeline, cohort, cohort.members[number])
    return found


def _combined_auc(pipeline: Pipeline, cohort: Cohort, member: Member) -> float | None:
    return combined.auc(pipeline)


def _outcome(pipeline: Pipeline, cohort: Cohort, member: Member) -> Outcome:
    table = with_controls(pipeline, numbers_only(pipeline))
    outcome = outcome_of(member.subject, table)
    return replace(
        outcome,
        notes=member.notes,
        faults=tuple(fault.sentence for fault in member.trials.faults),
        controls=with_eyes_removed(pipeline, table.controls),
        records=(cohort.record(member, outcome.records[0].combined),),
        extra=_renamed(pipeline, cohort, [table.cells[cell] for cell in outcome.cells]),
    )


def _renamed(pipeline: Pipeline, cohort: Cohort, results: Sequence[Result]) -> Floats:
    """The AUCs (cells, renamings) of models refitted after participants swap class names.

    Held-out AUCs share their training data, so flipping their signs would not be a valid test.
    """
    settings, design = pipeline.settings, pipeline.design
    people, classes = len(cohort.members), len(design.trials.classes)
    names = renamings(people, classes, settings.shuffles, settings.seed)
    labels = names[:, _owners(cohort), design.trials.label]
    aucs = np.full((len(results), len(names)), np.nan, np.float32)
    place = {result: number for number, result in enumerate(results)}

    def affordable(result: Result) -> bool:
        asked = bool(settings.permutations)
        return asked or not result.row.plain or is_fast(result.classifier, settings)

    def refit(job: Job) -> NDArray[np.floating]:
        return refitted_aucs(pipeline, job[0], labels[job[1]])

    wanted = [result for result in results if can_be_refitted(result) and affordable(result)]
    for (group, part), found in in_jobs(refit, pipeline, wanted, len(names)):
        aucs[[place[result] for result in group], part] = found
    return aucs


def _owners(cohort: Cohort) -> NDArray[np.intp]:
    """The participant of each trial."""
    sizes = [len(member.trials) for member in cohort.members]
    return np.repeat(np.arange(len(sizes)), sizes)


def _joined(cohort: Cohort) -> Trials:
    """Everyone's trials, one participant after another, without their signal."""
    each = [member.trials for member in cohort.members]
    files = np.cumsum([0, *(len(trials.files) for trials in each)])
    events = np.cumsum([0, *(trials.event.max() + 1 for trials in each)])
    label = np.concatenate([trials.label for trials in each])
    return replace(
        cohort.layout,
        data=np.zeros((0, len(label), each[0].data.shape[2]), np.float32),
        files=tuple(name for trials in each for name in trials.files),
        run_starts=tuple(starts for trials in each for starts in trials.run_starts),
        label=label,
        file=np.concatenate([trials.file + files[n] for n, trials in enumerate(each)]),
        onset=np.concatenate([trials.onset for trials in each]),
        event=np.concatenate([trials.event + events[n] for n, trials in enumerate(each)]),
    )
