"""Says which of a table's findings are real."""

from collections.abc import Iterator
from dataclasses import replace

from eegclass.analysis.chance import (
    Chance,
    against_chance,
    permutation_seconds,
    permuted_classifiers,
)
from eegclass.analysis.choosing import best_of, training_merits
from eegclass.analysis.findings import combining, eye_caution, waveform_or_spectrum
from eegclass.analysis.pairs import estimates
from eegclass.analysis.pipeline import Pipeline
from eegclass.analysis.results import Cell, Comparison, Evidence
from eegclass.inference import LEVEL, interval
from eegclass.settings.validation import USUAL_PERMUTATIONS
from eegclass.words import counted, duration, listed

__all__ = ["add_statistics", "permutation_seconds"]
TOO_SMALL = "This design is too small"

KINDS = "waveform", "spectrum"


def add_statistics(pipeline: Pipeline, table: Comparison) -> Iterator[Comparison]:
    """A complete table with its intervals and findings, and then with its p-values, if any."""
    table = _with_findings(pipeline, replace(table, evidence=_intervals(table)))
    classifiers = permuted_classifiers(pipeline)
    missing = _why_p_is_missing(table, classifiers)
    yield replace(table, cautions=eye_caution(table) + missing)
    if classifiers:
        chance = against_chance(pipeline, table, classifiers)
        evidence = dict(table.evidence)
        for cell, (p, corrected) in chance.p.items():
            evidence[cell] = replace(evidence[cell], p=p, p_corrected=corrected)
        table = replace(table, evidence=evidence, luck=chance.luck, needed=chance.needed)
        yield replace(table, cautions=eye_caution(table) + missing + _too_small(chance))


def _intervals(table: Comparison) -> dict[Cell, Evidence]:
    if table.design.folds.confounded:
        return {}
    low, high = interval(estimates(table.results))
    return dict(zip(table.cells, map(Evidence, low.tolist(), high.tolist()), strict=True))


def _with_findings(pipeline: Pipeline, table: Comparison) -> Comparison:
    """The findings speak of the first classifier and the main column: both fixed beforehand."""
    classifier, findings, chosen = table.classifiers[0], [], {}
    kinds = KINDS if set(KINDS) <= set(table.features) else ()
    merits = training_merits(pipeline, table.features, kinds)
    if len(table.design.trials.channels) > 1:
        chosen = {
            (features, name): best_of(table, merits[features], features, name, singles=True)
            for features in table.features
            for name in table.classifiers
        }
        combined = [r for r in table.column(table.main_features).values() if not r.row.single]
        findings.append(combining(combined, chosen[table.main_features, classifier]))
    if kinds:
        best = (best_of(table, merits[kind], kind, classifier, singles=False) for kind in kinds)
        findings.append(waveform_or_spectrum(*best))
    if table.design.folds.confounded:
        findings.insert(0, "Class and time are confounded, so drift alone could give these AUCs.")
    return replace(table, findings=tuple(findings), chosen=tuple(chosen.values()))


def _why_p_is_missing(table: Comparison, permuted: tuple[str, ...]) -> tuple[str, ...]:
    """Skipped permutations need no reason, and a confounded design has given its own."""
    slow = [name for name in table.classifiers if name not in permuted]
    if not slow or table.design.folds.confounded or table.request.settings.permutations == 0:
        return ()
    return (
        f"There are no p-values for {listed(slow)} until you set a number of permutations: "
        f"{USUAL_PERMUTATIONS} would take about {duration(permutation_seconds(table))}.",
    )


def _too_small(chance: Chance) -> tuple[str, ...]:
    if chance.smallest_p > LEVEL:
        return (
            f"{TOO_SMALL} for p to reach {LEVEL}: its blocks can trade labels in so "
            f"few ways that p is at least {chance.smallest_p:.2g}. Pool more recordings.",
        )
    if chance.needed is None:
        count = counted(chance.permutations, "permutation")
        return (f"With {count}, p cannot reach {LEVEL}. Ask for {USUAL_PERMUTATIONS} or more.",)
    if chance.needed >= 1:
        return (
            f"{TOO_SMALL} for a corrected p to reach {LEVEL}: luck alone gives some "
            "cell of the table an AUC of 1. Pool more recordings, or choose fewer channels.",
        )
    return ()
