"""A study in plain sentences, and the notes that go with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import factorial

from eegclass.analysis.findings import combining_sentence, kinds_sentence, strongest
from eegclass.analysis.results import Cell
from eegclass.analysis.study.group import COMBINING, KINDS, testable
from eegclass.analysis.study.results import Contrast, Study
from eegclass.inference import LEVEL
from eegclass.words import counted, listed, merged_notes


def with_findings(study: Study) -> Study:
    """They speak of the first classifier and the main column: both fixed beforehand."""
    own = [c for c in study.contrasts if c.first.classifier == study.classifiers[0]]
    findings = [_against_chance(study)]
    combined = [c for c in own if (c.family, c.first.features) == (COMBINING, study.main_features)]
    findings += [_combining(combined)] if combined else []
    findings += [_kinds(contrast) for contrast in own if contrast.family == KINDS]
    notes = [*study.plan.notes, *study.notes, *_cautions(study)]
    notes += merged_notes({outcome.subject: outcome.notes for outcome in study.outcomes})
    return replace(study, findings=tuple(findings), notes=tuple(notes))


def _against_chance(study: Study) -> str:
    column = study.main_features, study.classifiers[0]
    cells = {c.name: study.group[Cell(c.name, *column)] for c in study.channels}
    best = study.leading(*column, channels=1)[-1]
    if all(summary.evidence.p_corrected is None for summary in cells.values()):
        return f"The best channel is {best}, with AUC {cells[best].auc:.2f}. It is not tested."
    if not study.between and _smallest_p(study) > LEVEL:
        return (
            f"{len(study.subjects)} participants are too few for any p to reach {LEVEL}. "
            f"The best channel is {best}, with mean AUC {cells[best].auc:.2f}."
        )
    real = {
        cell.channels: None
        for cell, summary in sorted(study.group.items(), key=lambda item: -item[1].auc)
        if summary.evidence.significant and cell.classifier == column[1]
    }
    channels = [name for name in real if name in cells]
    if not channels:
        rows = listed(f'"{row}"' for row in real)
        others = f", but {rows} {'are' if len(real) > 1 else 'is'}" if real else ""
        return f"No single channel is clearly above chance in the group{others}."
    return (
        f"{len(channels)} of {counted(len(cells), 'channel')} {'are' if channels[1:] else 'is'} "
        f"above chance in the group (corrected p ≤ {LEVEL}): {listed(channels, 4)}."
    )


def _combining(contrasts: Sequence[Contrast]) -> str:
    best = strongest(contrasts)
    return combining_sentence(
        best, best.first.channels, best.auc_first, best.auc_second, "mean AUC"
    )


def _kinds(contrast: Contrast) -> str:
    return kinds_sentence(contrast, contrast.auc_first, contrast.auc_second, "mean AUC")


def _smallest_p(study: Study) -> float:
    count = len(study.outcomes)
    if study.plan.design == "across":  # renaming everyone's classes alike refits the same model
        return float(factorial(len(study.outcomes[0].classes))) ** (1 - count)
    return 0.5**count


def _cautions(study: Study) -> Iterator[str]:
    if study.between:
        return
    outcomes, count = study.outcomes, len(study.outcomes)
    across = study.plan.design == "across"
    if confounded := [outcome.subject for outcome in outcomes if outcome.confounded]:
        yield f"Class and time are confounded in {listed(confounded, 3)}" + (
            ". If the classes came in the same order for everyone, time could explain the result."
            if across
            else ", so the group has no interval or p-value."
        )
    elif count == 1:
        yield "There is one participant, so there is no group test. Check the grouping."
    if testable(study) and _smallest_p(study) > LEVEL:
        yield (
            f"With {count} participants, p is at least {_smallest_p(study):.3g} and cannot "
            f"reach {LEVEL}. A group test needs {5 + across} or more, and a paired test 6."
        )
    elif testable(study) and count < 6:
        yield f"With {count} participants, a paired test cannot reach {LEVEL}. It needs 6 or more."
    if len({frozenset(c.name.casefold() for c in o.channels) for o in outcomes}) > 1:
        yield (
            "Participants differ in their channels. A channel's numbers come from those who have "
            'it, and "all" means all of a participant\'s own.'
        )
    ends = [outcome.window[1] for outcome in outcomes]
    if max(ends) - min(ends) > 0.02:
        yield (
            f"Trials end between {min(ends):.3g} and {max(ends):.3g} s, as each participant's "
            "shortest event does. Set the trial end to give all the same."
        )
