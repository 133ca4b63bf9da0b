"""The group's tests: against chance, in pairs, and of its controls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from eegclass.comparison import Cell, Evidence, Pair
from eegclass.comparison.pairs import KINDS, RIVALS, Family, asked, of_rivals
from eegclass.comparison.result_table import Control, corrected
from eegclass.settings.catalogue import BEST_CHANNEL
from eegclass.statistics import Tally
from eegclass.statistics.estimates import CROSS_VALIDATION
from eegclass.statistics.group import sign_flips, t_test
from eegclass.statistics.roc import Flags
from eegclass.studies.pairing import over_participants
from eegclass.studies.results import Floats, Study
from eegclass.table import known

KINDS_BY_ROW = f"{KINDS}, by row"
OTHER_COMBINATIONS = "other combinations against best channel"
TIED = 1e-3  # AUCs that differ by less may come from the same model
SMALLEST_P = 1e-12  # so that no participant counts without bound


def families(study: Study) -> Iterator[Family]:
    yield from asked(study)
    if set(RIVALS) <= set(study.features):
        for classifier in study.classifiers:
            pairs = (of_rivals(row, classifier) for row in study.row_names)
            yield KINDS_BY_ROW, [pair for pair in pairs if pair[0] in study.index]
    for column in product(study.features, study.classifiers):
        taken, best = (study.headline_row(*column).name, BEST_CHANNEL), Cell(BEST_CHANNEL, *column)
        others = [Cell(row, *column) for row in study.combinations if row not in taken]
        if best in study.index:
            yield OTHER_COMBINATIONS, [(cell, best) for cell in others if cell in study.index]


def with_tests(study: Study) -> Study:
    study = replace(study, controls=group_controls(study))
    if study.between:
        found = (Evidence(*known(row[2:6])) for row in study.outcomes[0].numbers)
        return replace(study, evidence=dict(zip(study.index, found, strict=True)))
    return replace(study, evidence=_against_chance(study), pairs=tuple(_pairs(study)))


def _against_chance(study: Study) -> dict[Cell, Evidence]:
    if not study.testable:
        return {}
    aucs = study.aucs
    low, high = np.clip(t_test(aucs, shared_training=study.across)[:2], 0, 1)
    p = np.full((2, len(aucs)), np.nan)
    if study.across:
        renamed = sum(o.extra.astype(float) for o in study.outcomes) / len(study.outcomes)
        tested, tally = _refitted(aucs.mean(1), np.asarray(renamed))
    else:
        tested = np.isfinite(aucs).sum(1) > 1
        tally = sign_flips(aucs[tested] - 0.5, study.settings.seed)
    p[:, tested] = tally.p, tally.p_corrected
    numbers = np.transpose([low, high, *p])
    return {cell: Evidence(*known(numbers[place])) for cell, place in study.index.items()}


def _refitted(observed: Floats, renamed: Floats) -> tuple[Flags, Tally]:
    tested = np.isfinite(renamed).sum(1) > 0
    # Naming the classes the other way round in everyone refits the same model, up to the solver's
    # tolerance. Such a tie must count against the finding.
    tally = Tally(observed[tested] - TIED, renamed.shape[1])
    if tested.any():
        tally.add(np.arange(tested.sum()), slice(None), renamed[tested])
    return tested, tally


def _pairs(study: Study) -> Iterator[Pair]:
    seed = study.settings.seed
    for family, pairs in families(study):
        a, b = (study.aucs[[study.index[c] for c in side]] for side in zip(*pairs, strict=True))
        yield from over_participants(
            pairs, a, b, family=family, valid=study.testable, across=study.across, seed=seed
        )


def group_controls(study: Study) -> tuple[Control, ...]:
    if len(study.outcomes) == 1:
        return study.outcomes[0].controls
    by_control = zip(*(outcome.controls for outcome in study.outcomes), strict=True)
    return corrected(_of_group(each, study.across) for each in by_control)


def _of_group(each: Sequence[Control], shared_training: bool) -> Control:
    """The mean AUC with its t interval, and the participants' p-values pooled (Stouffer).

    A control asks whether these recordings hold an artefact, not whether the population would. So
    unlike the group's own test, it can give a warning in a study of few people.
    """
    name, run = each[0].name, [control for control in each if not control.not_run]
    if not run:
        return each[0]
    aucs = np.array([[control.auc for control in run]], float)
    low = high = p = None
    if len(run) > 1:
        low, high = known(np.clip(t_test(aucs, shared_training=shared_training)[:2], 0, 1).ravel())
    if tested := [control.p for control in run if control.p is not None]:
        z = ndtri(np.clip(tested, SMALLEST_P, 1 - SMALLEST_P))
        p = float(ndtr(z.sum() / np.sqrt(len(z) * (CROSS_VALIDATION if shared_training else 1))))
    without = [control.auc_without for control in run if control.auc_without is not None]
    mean_without = float(np.mean(without)) if len(without) == len(run) else None
    return Control(name, float(aucs.mean()), low, high, p, auc_without=mean_without)
