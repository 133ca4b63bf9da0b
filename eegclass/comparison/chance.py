"""The table against chance: every cell refitted to permuted labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.combined import relabelled_aucs
from eegclass.comparison.pipeline import Pipeline, batches
from eegclass.comparison.result_table import Cell
from eegclass.comparison.results import Comparison, Result
from eegclass.comparison.rows import Row
from eegclass.models.classifiers import is_fast
from eegclass.settings.catalogue import BEST_CHANNEL, STACKED
from eegclass.settings.fields import USUAL_PERMUTATIONS
from eegclass.statistics import Tally, pooled_auc, relabel
from eegclass.work import slices

MOST_MARGINS = 1 << 22  # in one job
JOB_SECONDS = 1  # of a slow classifier, so that progress shows


@dataclass(frozen=True, eq=False)
class Chance:
    p: dict[Cell, tuple[float, float]]  # by itself, and corrected for all the cells here
    null_maximum: float  # the mean AUC of the best channel
    needed: float | None
    permutations: int  # fewer than were asked for, if the design has no more


def permuted_classifiers(pipeline: Pipeline) -> tuple[str, ...]:
    """Those that get a p-value. With test files nothing is refitted, so all are fast."""
    settings = pipeline.settings
    if settings.permutations == 0 or pipeline.design.folds.confounded:
        return ()
    every = settings.permutations is not None or len(pipeline.design.folds) == 1
    names = settings.classifier
    return tuple(name for name in names if every or _fast(pipeline, name))


def _fast(pipeline: Pipeline, classifier: str) -> bool:
    return is_fast(pipeline.model(classifier), pipeline.settings)


def permutation_seconds(table: Comparison, permutations: int = USUAL_PERMUTATIONS) -> float:
    """About how long it would take to permute every classifier, from what the table took.

    It errs on the long side for the logistic model, whose permutations share their preparation.
    """
    folds = len(table.design.folds.first_repeat)
    if folds == 1:
        return 0.0
    return permutations * sum(_seconds(r) for r in table.results if r.row.plain)


def _seconds(result: Result) -> float:
    fits = len(result.design.targets) * len(result.design.folds.first_repeat)
    return fits * (result.cost.training + result.cost.scoring)


def against_chance(pipeline: Pipeline, table: Comparison, classifiers: Sequence[str]) -> Chance:
    """Repeated folds are held against the permutations of their first repeat.

    A mean over repeats varies less than one repeat does, so that test is on the safe side.
    """
    design, settings = table.design, pipeline.settings
    folds, count = design.folds.first_repeat, settings.shuffles
    drawn = relabel(design.trials.label, folds, count, settings.seed)
    results = [result for result in table.results if result.classifier in classifiers]
    place = {result: number for number, result in enumerate(results)}

    def permute(job: tuple[list[Result], slice]) -> NDArray[np.floating]:
        group, part = job
        cells = tuple((result.row, result.features, result.classifier) for result in group)
        key = "permuted", pipeline.key, settings.model_key(), cells, count, part.start, part.stop
        return pipeline.cache.get(key, lambda: _permuted(pipeline, group, drawn[part]))

    tally = Tally(np.array([result.auc for result in results]), len(drawn))
    best_channel = np.zeros(len(drawn))
    work.progress("Permuting labels", 0)
    stacked = [result for result in results if result.row.combiner == STACKED]
    for part in slices(len(drawn), MOST_MARGINS / design.targets.size) if stacked else ():
        tally.add(np.array([place[result] for result in stacked]), part, permute((stacked, part)))
    jobs = list(_jobs(pipeline, table, classifiers, len(drawn)))
    effort = np.cumsum([sum(map(_seconds, group)) * (p.stop - p.start) for group, p in jobs])
    for number, aucs in enumerate(work.spread(permute, jobs)):
        group, part = jobs[number]
        tally.add(np.array([place[result] for result in group]), part, aucs)
        if group[0].row.single:
            best_channel[part] = np.maximum(best_channel[part], aucs.max(0))
        work.progress("Permuting labels", effort[number] / (effort[-1] or 1))
    # Choosing anew in each permutation would take five times as long. So the best channel is held
    # against the highest AUC of any channel, which errs on the safe side.
    channels = Tally(np.array([result.auc for result in results]), len(drawn))
    channels.highest = best_channel
    chosen = [result.row.combiner == BEST_CHANNEL for result in results]
    alone = np.where(chosen, channels.p_corrected, tally.p)
    values = zip(alone.tolist(), tally.p_corrected.tolist(), strict=True)
    p = dict(zip((result.cell for result in results), values, strict=True))
    luck = float(best_channel.mean()) if len(best_channel) else 0.5
    return Chance(p, luck, tally.needed, len(drawn))


def _jobs(
    pipeline: Pipeline, table: Comparison, classifiers: Sequence[str], count: int
) -> Iterator[tuple[list[Result], slice]]:
    """Results of one size with a part of the permutations, each job within bounded memory."""
    design = table.design
    room = max(1, MOST_MARGINS // (design.folds.first_repeat.train.size * len(design.targets)))
    for classifier in classifiers:
        for rows in batches(pipeline, classifier):
            for features in table.features:
                group = [table.cells[Cell(row.name, features, classifier)] for row in rows]
                sets = min(count, room)
                if len(design.folds) > 1 and not _fast(pipeline, classifier):
                    sets = min(sets, ceil(JOB_SECONDS / max(sum(map(_seconds, group)), 1e-6)))
                sets = max(sets, 1)
                models = room // sets
                for first in range(0, len(group), models):
                    for start in range(0, count, sets):
                        yield group[first : first + models], slice(start, min(start + sets, count))


def _permuted(
    pipeline: Pipeline, group: Sequence[Result], labels: NDArray[np.integer]
) -> NDArray[np.floating]:
    """The AUCs (results, permutations)."""
    folds, first = pipeline.design.folds.first_repeat, group[0]
    if len(folds) > 1 and first.row.combiner == STACKED:
        aucs = relabelled_aucs(pipeline, labels)
        return np.array([aucs[result.features] for result in group])
    if len(folds) > 1:
        rows = [result.row for result in group]
        return refitted_aucs(pipeline, rows, first.features, first.classifier, labels)
    # Only the test files' labels move, so the models stay as they are.
    scores = np.array([result.scores for result in group])[:, None]
    scores = np.broadcast_to(scores, (len(group), len(labels), *first.scores.shape))
    return pooled_auc(scores, pipeline.design.targets_of(labels), folds).mean(2)


def refitted_aucs(
    pipeline: Pipeline,
    rows: Sequence[Row],
    features: str,
    classifier: str,
    labels: NDArray[np.integer],
) -> NDArray[np.floating]:
    """Labels (sets, trials) → the AUCs (rows, sets) of models that are fitted to them."""
    targets, folds = pipeline.design.targets_of(labels), pipeline.design.folds.first_repeat
    fit = pipeline.fit(rows, features, classifier, targets.reshape(-1, labels.shape[1]), folds)
    scores = fit.scores.reshape(len(rows), *targets.shape[:2], -1)
    return pooled_auc(scores, targets, folds).mean(2)
