"""The table against chance: every cell refitted to permuted labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.pipeline import Pipeline, batches
from eegclass.comparison.result_table import Cell
from eegclass.comparison.results import Comparison, Result
from eegclass.models.classifiers import is_fast
from eegclass.models.logistic import TOLERANCE
from eegclass.settings.catalogue import BEST_CHANNEL, COMBINERS, load
from eegclass.settings.fields import USUAL_PERMUTATIONS
from eegclass.statistics import Tally, pooled_auc, relabel
from eegclass.work import slices

MOST_MARGINS = 1 << 22  # in one job
JOB_SECONDS = 1  # of a slow classifier, so that progress shows
# Among this many independent trials an AUC moves in tiny steps, so a permutation's fit can stop
# early. That halves the time, and moves no AUC by more than a tenth of its SD under chance.
MANY_TRIALS = 400
ROUGH_TOLERANCE = 0.2

Labels = NDArray[np.integer]  # (permutations, trials)
Aucs = NDArray[np.floating]  # (results, permutations)
Job = tuple[list[Result], slice]  # results that are fitted together, and some of the permutations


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


def permutation_seconds(table: Comparison) -> float:
    """About how long it would take to permute every classifier, from what the table took.

    It errs on the long side for the logistic model, whose permutations share their preparation.
    """
    folds = len(table.design.folds.first_repeat)
    if folds == 1:
        return 0.0
    return USUAL_PERMUTATIONS * sum(_seconds(r) for r in table.results if r.row.plain)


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
    # Choosing anew in each permutation would take five times as long. So the best channel is held
    # against the highest AUC of any channel, which errs on the safe side.
    chosen = [result for result in results if result.row.combiner == BEST_CHANNEL]
    refitted = [result for result in results if can_be_refitted(result)]
    tested = [*refitted, *chosen]
    place = {result: number for number, result in enumerate(tested)}
    tolerance = ROUGH_TOLERANCE if len(np.unique(folds.block)) >= MANY_TRIALS else TOLERANCE

    def permute(job: Job) -> Aucs:
        group, part = job
        if len(folds) == 1:
            return _held_out_aucs(pipeline, group, drawn[part])
        cells = tuple((result.row, result.features, result.classifier) for result in group)
        key = "permuted", pipeline.key, settings.model_key(), cells, count, part.start, part.stop
        return pipeline.cache.get(
            key, lambda: refitted_aucs(pipeline, group, drawn[part], tolerance)
        )

    tally = Tally(np.array([result.auc for result in tested]), len(drawn))
    best_channel = np.zeros(len(drawn))
    work.progress("Permuting labels", 0)
    whole, done = len(drawn) * sum(map(_seconds, refitted)), 0.0
    for (group, part), aucs in in_jobs(permute, pipeline, refitted, len(drawn)):
        tally.add(np.array([place[result] for result in group]), part, aucs)
        if group[0].row.single:
            best_channel[part] = np.maximum(best_channel[part], aucs.max(0))
        done += (part.stop - part.start) * sum(map(_seconds, group))
        work.progress("Permuting labels", min(1, done / (whole or 1)))
    for result in chosen:
        tally.add(np.array([place[result]]), slice(None), best_channel[None])
    values = zip(tally.p.tolist(), tally.p_corrected.tolist(), strict=True)
    p = dict(zip((result.cell for result in tested), values, strict=True))
    null_maximum = float(best_channel.mean()) if len(best_channel) else 0.5
    return Chance(p, null_maximum, tally.needed, len(drawn))


def can_be_refitted(result: Result) -> bool:
    return result.row.plain or bool(COMBINERS[result.row.combiner].permuted)


def in_jobs(
    compute: Callable[[Job], Aucs], pipeline: Pipeline, results: Sequence[Result], count: int
) -> Iterator[tuple[Job, Aucs]]:
    """Share out `count` permutations of the results, in jobs of bounded memory."""
    for row in dict.fromkeys(result.row for result in results if not result.row.plain):
        group = [result for result in results if result.row == row]
        for part in slices(count, MOST_MARGINS / pipeline.design.targets.size):
            yield (group, part), compute((group, part))  # it uses all cores by itself
    jobs = list(_plain_jobs(pipeline, results, count))
    yield from zip(jobs, work.spread(compute, jobs), strict=True)


def _plain_jobs(pipeline: Pipeline, results: Sequence[Result], count: int) -> Iterator[Job]:
    design, cells = pipeline.design, {result.cell: result for result in results}
    room = max(1, MOST_MARGINS // (design.folds.first_repeat.train.size * len(design.targets)))
    for classifier in dict.fromkeys(result.classifier for result in results if result.row.plain):
        for rows in batches(pipeline, classifier):
            for features in pipeline.settings.features:
                group = [cells[Cell(row.name, features, classifier)] for row in rows]
                sets = min(count, room)
                if len(design.folds) > 1 and not _fast(pipeline, classifier):
                    sets = min(sets, ceil(JOB_SECONDS / max(sum(map(_seconds, group)), 1e-6)))
                sets = max(sets, 1)
                models = room // sets
                for first in range(0, len(group), models):
                    for start in range(0, count, sets):
                        yield group[first : first + models], slice(start, min(start + sets, count))


def refitted_aucs(
    pipeline: Pipeline, group: Sequence[Result], labels: Labels, tolerance: float = TOLERANCE
) -> Aucs:
    """Of the same models, fitted anew to each set of labels."""
    first, folds = group[0], pipeline.design.folds.first_repeat
    if not first.row.plain:
        return load(COMBINERS[first.row.combiner].permuted)(pipeline, group, labels)
    rows, targets = [result.row for result in group], pipeline.design.targets_of(labels)
    fit = pipeline.fit(
        rows,
        first.features,
        first.classifier,
        targets.reshape(-1, labels.shape[1]),
        folds,
        tolerance=tolerance,
    )
    scores = fit.scores.reshape(len(rows), *targets.shape[:2], -1)
    return pooled_auc(scores, targets, folds).mean(2)


def _held_out_aucs(pipeline: Pipeline, group: Sequence[Result], labels: Labels) -> Aucs:
    """Only the test files' labels move, so the models stay as they are."""
    scores = np.array([result.scores for result in group])[:, None]
    scores = np.broadcast_to(scores, (len(group), len(labels), *scores.shape[2:]))
    return pooled_auc(scores, pipeline.design.targets_of(labels), pipeline.design.folds).mean(2)
