"""The plain sentences that stand above a table, of one recording or of a group."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from eegclass.analysis.families import COMBINING, KINDS
from eegclass.analysis.pairs import Pair
from eegclass.analysis.results import Cell, Comparison, Evidence
from eegclass.words import counted, listed, p_text

CONFOUNDED = "Class and time are confounded, so drift alone could give these AUCs."


class Tested(Protocol):
    """A difference between two results, of one recording or of a group."""

    @property
    def difference(self) -> float: ...
    @property
    def p_holm(self) -> float | None: ...
    @property
    def significant(self) -> bool: ...


Test = TypeVar("Test", bound=Tested)


def findings(table: Comparison, pairs: Sequence[Pair]) -> dict[tuple[str, str], tuple[str, ...]]:
    """For each features and classifier. `pairs` are the table's `asked_pairs`."""
    found = {}
    for classifier in table.classifiers:
        own = [pair for pair in pairs if pair.first.classifier == classifier]
        first = [CONFOUNDED] * table.design.folds.confounded + [_on_channels(table, classifier)]
        last = [kinds_sentence(p, p.first.auc, p.second.auc) for p in own if p.family == KINDS]
        for features in table.features:
            combined = [p for p in own if (p.family, p.first.features) == (COMBINING, features)]
            middle = [
                combining_sentence(best, best.first.cell, best.first.auc, best.second.auc)
                for best in ([strongest(combined)] if combined else [])
            ]
            found[features, classifier] = (*first, *middle, *last)
    return found


def _on_channels(table: Comparison, classifier: str) -> str:
    singles = [r for r in table.results if r.row.single and r.classifier == classifier]
    singles.sort(key=lambda result: -result.auc)
    evidence = {r.cell: table.evidence.get(r.cell, Evidence()) for r in singles}
    return channels_sentence(evidence, singles[0].cell, singles[0].auc)


def channels_sentence(
    evidence: Mapping[Cell, Evidence], best: Cell, auc: float, what: str = "AUC"
) -> str:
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


def strongest(tests: Iterable[Test]) -> Test:
    return max(tests, key=lambda test: (test.significant and test.difference > 0, test.difference))


def combining_sentence(
    test: Tested, cell: Cell, auc: float, channel: float, what: str = "AUC"
) -> str:
    if test.p_holm is None:
        verdict = "Whether combining channels helps cannot be tested here"
    elif test.significant:
        verdict = "Combining channels " + ("helps" if test.difference > 0 else "does harm")
    else:
        verdict = "Combining channels brings no clear gain"
    return (
        f'{verdict}: "{cell.channels}" ({cell.features}) has {what} {auc:.2f}, against '
        f"{channel:.2f} for the best channel chosen in training{_p(test, 'corrected ')}."
    )


def kinds_sentence(test: Tested, waveform: float, spectrum: float, what: str = "AUC") -> str:
    """The test is of waveform minus spectrum."""
    if test.p_holm is None:
        verdict = "Waveform against spectrum cannot be tested here"
    elif test.significant:
        verdict = f"The {'waveform' if test.difference > 0 else 'spectrum'} does better"
    else:
        verdict = "Waveform and spectrum do not clearly differ"
    return (
        f"{verdict}: {what} {waveform:.2f} for the waveform and {spectrum:.2f} for the spectrum, "
        f"each at its best row chosen in training{_p(test)}."
    )


def _p(test: Tested, kind: str = "") -> str:
    return "" if test.p_holm is None else f" ({kind}{p_text(test.p_holm)})"
