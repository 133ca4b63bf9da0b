"""The plain sentences that stand above a table, of one recording or of a group."""

from collections.abc import Callable, Mapping, Sequence

from eegclass.analysis.families import COMBINING, KINDS, Contrast
from eegclass.analysis.results import Cell, Comparison, Evidence, Sentences
from eegclass.settings import Settings
from eegclass.settings.catalogue import USUAL_CLASSIFIER, title_of_classifier
from eegclass.words import counted, listed, p_text

CONFOUNDED = "Class and time are confounded, so drift alone could give these AUCs."


def findings(table: Comparison, tests: Sequence[Contrast]) -> Sentences:
    def first(classifier: str) -> str:
        singles = [r for r in table.results if r.row.single and r.classifier == classifier]
        singles.sort(key=lambda result: -result.auc)
        evidence = {r.cell: table.evidence.get(r.cell, Evidence()) for r in singles}
        return on_channels(evidence, singles[0].cell, singles[0].auc, "AUC")

    found = by_column(table.request.settings, first, tests, table.evidence, "AUC")
    if table.design.folds.confounded:
        return {column: (CONFOUNDED, *sentences) for column, sentences in found.items()}
    return found


def by_column(
    settings: Settings,
    first: Callable[[str], str],
    tests: Sequence[Contrast],
    evidence: Mapping[Cell, Evidence],
    what: str,
) -> Sentences:
    """Each classifier's `first` sentence, then whether combining helps, then which kind wins."""
    found = {}
    for classifier in settings.classifier:
        own, start = [t for t in tests if t.first.classifier == classifier], first(classifier)
        end = [_on_kinds(test, evidence, what) for test in own if test.family == KINDS]
        whose = f"{title_of_classifier(classifier)}: " * (
            settings.classifier != (USUAL_CLASSIFIER,)
        )
        for features in settings.features:
            combined = [t for t in own if (t.family, t.first.features) == (COMBINING, features)]
            middle = [_on_combining(combined, evidence, what)] if combined else []
            found[features, classifier] = tuple(whose + text for text in (start, *middle, *end))
    return found


def _has_no_winner(test: Contrast, evidence: Mapping[Cell, Evidence]) -> bool:
    """A significant difference is no finding if it only beats an AUC below 0.5 by luck."""
    if not test.significant:
        return False
    low = evidence[test.first if test.difference > 0 else test.second].ci_low
    return low is not None and low <= 0.5


def on_channels(evidence: Mapping[Cell, Evidence], best: Cell, auc: float, what: str) -> str:
    """`evidence` is of every cell of a single channel, from the highest AUC down."""
    highest = f"{best.channels} ({best.features}) has the highest {what} of any channel, {auc:.2f}."
    if all(each.p_corrected is None for each in evidence.values()):
        return highest
    real = list(dict.fromkeys(cell.channels for cell, each in evidence.items() if each.significant))
    if not real:
        return f"No single channel is clearly above chance. {highest}"
    total = counted(len({cell.channels for cell in evidence}), "channel")
    verb = "are" if real[1:] else "is"
    return f"{len(real)} of {total} {verb} above chance: {listed(real, 4)}. {highest}"


def _on_combining(tests: Sequence[Contrast], evidence: Mapping[Cell, Evidence], what: str) -> str:
    test = max(tests, key=lambda t: (t.significant and t.difference > 0, t.difference))
    cell, auc, channel = test.first, test.auc_first, test.auc_second
    if test.p_holm is None:
        verdict = "Whether combining channels helps cannot be tested here"
    elif _has_no_winner(test, evidence):
        verdict = "Neither a combination nor the best channel is clearly above chance"
    elif test.significant:
        verdict = "Combining channels " + ("helps" if test.difference > 0 else "does harm")
    else:
        verdict = "Combining channels brings no clear gain"
    return (
        f'{verdict}: "{cell.channels}" ({cell.features}) has {what} {auc:.2f}, against '
        f"{channel:.2f} for the best channel chosen in training{_p(test, evidence, 'corrected ')}."
    )


def _on_kinds(test: Contrast, evidence: Mapping[Cell, Evidence], what: str) -> str:
    waveform, spectrum = test.auc_first, test.auc_second
    if test.p_holm is None:
        verdict = "Waveform against spectrum cannot be tested here"
    elif _has_no_winner(test, evidence):
        verdict = "Neither waveform nor spectrum is clearly above chance"
    elif test.significant:
        verdict = f"The {'waveform' if test.difference > 0 else 'spectrum'} does better"
    else:
        verdict = "Waveform and spectrum do not clearly differ"
    return (
        f"{verdict}: {what} {waveform:.2f} for the waveform and {spectrum:.2f} for the spectrum, "
        f"each at its best row chosen in training{_p(test, evidence)}."
    )


def _p(test: Contrast, evidence: Mapping[Cell, Evidence], kind: str = "") -> str:
    if test.p_holm is None or _has_no_winner(test, evidence):
        return ""
    return f" ({kind}{p_text(test.p_holm)})"
