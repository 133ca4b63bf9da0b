"""Classes that belong to participants. Each is one case: the mean of their trials' features."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from eegclass.comparison.control_features import Values
from eegclass.comparison.pairs import contrasts
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.results import Design
from eegclass.comparison.steps import numbers_only, with_controls
from eegclass.errors import InputError
from eegclass.statistics import Folds
from eegclass.statistics.dealing import (
    FEWEST_FOLDS,
    MOST_FOLDS,
    TRIALS_IN_A_FOLD,
    class_counts,
    deal,
)
from eegclass.statistics.stretches import Numbers
from eegclass.studies.designs import confounds
from eegclass.studies.designs.cohort import Cohort, gather, of_everyone, with_eyes_regressed
from eegclass.studies.designs.joint import (
    JointFeatures,
    JointPipeline,
    Measured,
    Recipes,
    clipped,
    fit_recipes,
    joined_controls,
)
from eegclass.studies.designs.member import Controls, Member
from eegclass.studies.group import families
from eegclass.studies.participant import outcome_of
from eegclass.studies.plan import FEWEST_IN_A_GROUP, Plan
from eegclass.studies.results import Study
from eegclass.studies.store import Store
from eegclass.studies.workers import Workers
from eegclass.words import listed, merged_notes, ranging

EVERYONE = "all"  # in the place of a participant's name
ORDER_CONTROLS = "before", "time"


def classify_participants(plan: Plan, workers: Workers, store: Store) -> Generator[Study]:
    cohort = gather(plan, workers, store)
    study = Study(plan, problems=cohort.problems, on_one_grid=cohort.notes)
    yield study
    members, settings = cohort.members, plan.request.settings
    label = np.array([plan.groups.index(m.participant.group) for m in members], np.intp)
    if np.bincount(label, minlength=2).min() < FEWEST_IN_A_GROUP:
        return
    traits = confounds.traits_of(members)
    stratum = confounds.strata(traits, plan.hold_fixed, label)
    folds = participant_folds(label, settings.folds, settings.seed, stratum)
    design = _design(plan, cohort, label, folds)

    def without_eyes() -> Pipeline:
        cleaned = gather(with_eyes_regressed(plan), workers, store)
        if cleaned.subjects != cohort.subjects:
            raise InputError("Not every participant can be analysed without eye movements.")
        return JointPipeline(cleaned, design, _features(cleaned, design, workers, store)[0])

    each, _ = of_everyone(_mean_controls, cohort, workers, store, "Measured the controls of")
    features, reused = _features(cohort, design, workers, store)
    pipeline = JointPipeline(cohort, design, features, joined_controls(each), without_eyes)
    table = with_controls(pipeline, numbers_only(pipeline))
    log_odds = np.array([result.log_odds[0] for result in table.in_order], float)
    outcome = outcome_of(EVERYONE, table)
    unstratified = replace(design, folds=replace(folds, stratum=np.zeros_like(label)))
    outcome = replace(
        outcome,
        trials=sum(len(member.trials) for member in members),
        notes=(),
        records=tuple(cohort.record(member, outcome.records[0].combined) for member in members),
        folding=(*unstratified.method, *confounds.method(plan.hold_fixed)),
        confounds=confounds.warnings(traits, label, plan.groups, stratum),
        extra=expit(log_odds[:, np.argsort(folds.trial)]),
    )
    notes = [
        *table.notes,
        _on_cases(cohort),
        *_on_strata(plan, cohort, folds),
        *cohort.notes,
        *merged_notes({member.subject: member.notes for member in members}),
    ]
    study = replace(
        study, outcomes=(outcome,), subjects=cohort.subjects, notes=tuple(notes), reused=reused
    )
    tested = (replace(each, subjects=len(label)) for each in contrasts(table, families(study)))
    yield replace(study, pairs=tuple(tested))


def _on_cases(cohort: Cohort) -> str:
    span = ranging([len(member.trials) for member in cohort.members])
    events = listed(cohort.request.classes)
    source = f"at the events {events}" if events else "that fill their recordings"
    return f"Each participant counts as the mean of {span} trials {source}."


def _on_strata(plan: Plan, cohort: Cohort, folds: Folds) -> list[str]:
    if not plan.hold_fixed:
        return []
    notes = [f'Participants are compared only with those of the same "{plan.hold_fixed}".']
    if alone := [cohort.subjects[n] for n in np.setdiff1d(folds.trial, folds.trial[folds.pooled])]:
        notes.append(
            f'Nobody of the other class has the "{plan.hold_fixed}" of {listed(alone, 3)}. Their '
            "trials train the models, but earn no AUC."
        )
    return notes


def participant_folds(
    label: Numbers, wanted: int | None, seed: int, stratum: Numbers | None = None
) -> Folds:
    """Stratified folds in a random order, with two or more of each class where there are enough.

    A fold with one of each could only score 0 or 1, and luck would often give some channel all 1s.
    Participants are compared within their `stratum`, so one that lacks a class earns no AUC.
    """
    stratum = np.zeros_like(label) if stratum is None else stratum
    rarest = class_counts(label, stratum, 2).min(1)
    usual = np.clip(round(rarest.sum() / TRIALS_IN_A_FOLD), FEWEST_FOLDS, MOST_FOLDS)
    count = min(wanted or usual, max(2, rarest.sum() // 2))
    none, everyone = np.zeros((0, len(label)), bool), np.ones(len(label), bool)
    rules = Folds(none, none, stratum, np.arange(len(label)), scored=rarest[stratum] > 0)
    random = np.random.default_rng(seed)
    test = deal(label, rules, everyone, int(count), in_stretches=False, random=random)
    return replace(rules, train=~test, test=test, whole_files=True, order="shuffled")


def _design(plan: Plan, cohort: Cohort, label: Numbers, folds: Folds) -> Design:
    number, layout = np.arange(len(label)), cohort.layout
    cases = replace(
        layout,
        data=np.zeros((0, len(label), layout.data.shape[2]), np.float32),
        classes=plan.groups,
        files=cohort.subjects,
        run_starts=(),
        label=label,
        file=number,
        onset=np.zeros(len(label)),
        event=number,
    )
    return Design(cases, folds, "participant")


def _features(
    cohort: Cohort, design: Design, workers: Workers, store: Store
) -> tuple[list[JointFeatures], int]:
    """Everyone's means under each cleaning, and how many participants came from the store."""
    parts = JointPipeline(cohort, design).parts_of(design.folds)
    masks = [np.logical_and.reduce(folds.train) for _, folds in parts]
    cleanings = fit_recipes(cohort, masks, workers)
    measure, key = partial(_mean_features, cleanings), np.array(masks).tolist()
    each, reused = of_everyone(measure, cohort, workers, store, "Measured", key)
    features = []
    for number, recipes in enumerate(cleanings):
        names = *recipes.plain, *recipes.views
        own = ({name: means[f"{name} {number}"] for name in names} for means in each)
        features.append(JointFeatures.of(own, recipes, np.arange(len(each))))
    return features, reused


def _mean_features(cleanings: Sequence[Recipes], member: Member) -> Measured:
    """Each name ends in the number of its cleaning."""
    signal, means = member.signal(), {}
    for number, recipes in enumerate(cleanings):
        for name, values in recipes.apply(signal).items():
            tamed = clipped(values) if name in recipes.plain and recipes.experts.clip else values
            means[f"{name} {number}"] = _mean(tamed)
    return means


def _mean_controls(member: Member) -> Controls:
    found = member.controls()
    means = {name: v if isinstance(v, str) else _mean(v) for name, v in found.items()}
    reason = "the classes belong to participants, not to trials"
    return means | dict.fromkeys(ORDER_CONTROLS, reason)


def _mean(values: Values) -> Values:
    return values.mean(1, keepdims=True)
