"""The comparison from top to bottom: the table, its intervals and tests, and its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, starmap

from eegclass.comparison import combined
from eegclass.comparison.chance import (
    Chance,
    against_chance,
    permutation_seconds,
    permuted_classifiers,
)
from eegclass.comparison.controls import controls
from eegclass.comparison.findings import findings, gain_is_in_doubt
from eegclass.comparison.pairs import COMBINING, contrasts, estimates
from eegclass.comparison.pipeline import Pipeline, batches
from eegclass.comparison.record import Record
from eegclass.comparison.result_table import Cell, Evidence, Pair
from eegclass.comparison.results import Comparison, Design
from eegclass.settings.catalogue import STACKED
from eegclass.settings.fields import USUAL_PERMUTATIONS
from eegclass.statistics import LEVEL, interval
from eegclass.statistics.permutations import smallest_p
from eegclass.words import counted, duration, listed
from eegclass.work import last, progress, spread

TOO_FEW_PARTICIPANTS = f"There are too few participants for a corrected p to reach {LEVEL}."


def full_comparison(pipeline: Pipeline) -> Iterator[Comparison]:
    """The table as it fills, and then as it gains its intervals and its tests."""
    key = "comparison", pipeline.key, pipeline.request
    if finished := pipeline.cache.find(key):
        yield finished
        return
    for table in compare_channels(pipeline):
        yield table
    for tested in add_statistics(pipeline, table):
        yield tested
    pipeline.cache.put(key, tested)


def compare_channels(pipeline: Pipeline) -> Iterator[Comparison]:
    """The table as it fills: first empty, then the plain rows, then the models of their own."""
    table = Comparison(pipeline.request, pipeline.design, pipeline.rows)
    yield table
    pipeline.prepare(table.rows)
    recipe = pipeline.features(fold=0).recipe
    table = replace(table, record=Record.of(table.design.trials, recipe, pipeline.settings))
    columns = sorted(table.features, key=lambda features: features != table.main_features)
    todo = [
        (rows, features, classifier)
        for classifier in table.classifiers
        for rows in batches(pipeline, classifier)
        for features in columns
    ]
    later = [
        ([row], features, classifier)
        for row in table.rows
        for classifier in table.classifiers
        for features in columns
        if not row.plain and row.has(features, classifier)
    ]
    scored = chain(
        spread(lambda batch: pipeline.score(*batch), todo), starmap(pipeline.score, later)
    )
    for done, results in enumerate(scored, 1):
        progress("Classifying", done / (len(todo) + len(later)))
        table = replace(table, results=table.results + tuple(results))
        yield table


def add_statistics(pipeline: Pipeline, table: Comparison) -> Iterator[Comparison]:
    """A complete table with its intervals and findings, then its controls, then any p-values."""
    table = with_intervals(pipeline, table)
    pairs = contrasts(table)
    table = with_one_channel(pipeline, table, pairs)
    yield with_findings(table, pairs)
    table = with_controls(pipeline, table)
    yield with_findings(table, pairs)
    if permuted_classifiers(pipeline):
        yield with_findings(with_p_values(pipeline, table), pairs)


def numbers_only(pipeline: Pipeline) -> Comparison:
    """The table with its intervals, p-values and notes. `explained` adds the rest."""
    return with_p_values(pipeline, with_intervals(pipeline, last(compare_channels(pipeline))))


def explained(pipeline: Pipeline, table: Comparison) -> Comparison:
    """With its controls and findings."""
    pairs = contrasts(table)
    table = with_one_channel(pipeline, table, pairs)
    return with_findings(with_controls(pipeline, table), pairs)


def with_controls(pipeline: Pipeline, table: Comparison) -> Comparison:
    return replace(table, controls=controls(pipeline))


def with_one_channel(pipeline: Pipeline, table: Comparison, pairs: Sequence[Pair]) -> Comparison:
    """Where a gain is in doubt, try the combined model on the column's highest channel."""
    aucs = {}
    for test in pairs:
        if test.family == COMBINING and test.significant and gain_is_in_doubt(table, test):
            column = table.column(test.first.features, test.first.classifier)
            best = min((each for each in column.values() if each.row.single), key=table.rank)
            aucs[test.first] = combined.auc_of_channel(pipeline, best.row.name, test.first.features)
    return replace(table, one_channel_auc=aucs)


def with_findings(table: Comparison, pairs: Sequence[Pair]) -> Comparison:
    return replace(table, findings_by_column=findings(table, pairs))


def with_intervals(pipeline: Pipeline, table: Comparison) -> Comparison:
    if table.record and any(result.row.combiner == STACKED for result in table.results):
        table = replace(table, record=replace(table.record, combined=combined.method(pipeline)))
    return replace(
        table,
        evidence=_intervals(table),
        too_small=_too_few_ways(table.design),
        cautions=_why_p_is_missing(table, permuted_classifiers(pipeline)),
    )


def with_p_values(pipeline: Pipeline, table: Comparison) -> Comparison:
    classifiers = permuted_classifiers(pipeline)
    if not classifiers:
        return table
    chance = against_chance(pipeline, table, classifiers)
    evidence = dict(table.evidence)
    for cell, (p, corrected) in chance.p.items():
        evidence[cell] = replace(evidence[cell], p=p, p_corrected=corrected)
    return replace(
        table,
        evidence=evidence,
        null_maximum=chance.null_maximum,
        needed=chance.needed,
        permutations=chance.permutations,
        too_small=table.too_small or _out_of_reach(chance, table.design),
    )


def _intervals(table: Comparison) -> dict[Cell, Evidence]:
    if table.design.folds.confounded:
        return {}
    results = table.results
    low, high = interval(estimates(results))
    return {
        r.cell: Evidence(a, b) for r, a, b in zip(results, low.tolist(), high.tolist(), strict=True)
    }


def _why_p_is_missing(table: Comparison, permuted: tuple[str, ...]) -> tuple[str, ...]:
    """Skipped permutations need no reason, and a confounded design has given its own."""
    slow = [name for name in table.classifiers if name not in permuted]
    if not slow or table.design.folds.confounded or table.request.settings.permutations == 0:
        return ()
    return (
        f"There are no p-values for {listed(slow)} until you set a number of permutations: "
        f"{USUAL_PERMUTATIONS} would take about {duration(permutation_seconds(table))}.",
    )


def _too_few_ways(design: Design) -> str:
    """Why no p can reach the level, however many permutations there are."""
    least = smallest_p(design.trials.label, design.folds.first_repeat)
    if design.folds.confounded or least <= LEVEL:
        return ""
    if design.case == "participant":
        return TOO_FEW_PARTICIPANTS
    return (
        f"This design is too small for p to reach {LEVEL}: its blocks can trade labels in too few "
        "ways. Pool more recordings."
    )


def _out_of_reach(chance: Chance, design: Design) -> str:
    """Why no corrected p could reach the level."""
    if chance.needed is None:
        count = counted(chance.permutations, "permutation")
        return f"With {count}, p cannot reach {LEVEL}. Ask for {USUAL_PERMUTATIONS} or more."
    if chance.needed < 1:
        return ""
    if design.case == "participant":
        return TOO_FEW_PARTICIPANTS
    return (
        f"This design is too small for a corrected p to reach {LEVEL}: luck alone gives some "
        "cell of the table an AUC of 1. Pool more recordings, or choose fewer channels."
    )
