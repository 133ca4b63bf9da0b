"""The plain sentences that stand above a table, of one recording or of a group."""

from collections.abc import Sequence

from eegclass.comparison.pairs import COMBINING, KINDS
from eegclass.comparison.result_table import (
    EYES,
    Cell,
    Control,
    Findings,
    Pair,
    ResultTable,
    Scored,
)
from eegclass.settings.catalogue import COMBINERS, STACKED, USUAL_CLASSIFIER, title_of_classifier
from eegclass.statistics import LEVEL
from eegclass.words import counted, listed, p_text

MOST_NAMES = 4
WARNINGS = {
    EYES: "Eye movements alone reach {auc}.",
    "muscle": "Muscle activity alone (power above 30 Hz at the rim of the cap) reaches {auc}, so "
    "it could explain {result}.",
    "before": "The signal before the event already reaches {auc}, so expectation, the previous "
    "trial or an earlier filter could explain {result}.",
    "time": "The order and time of the trials alone, without any EEG, reach {auc}, so traces of "
    "earlier trials or slow changes could explain {result}.",
}


def findings(table: ResultTable, tests: Sequence[Pair]) -> dict[tuple[str, str], Findings]:
    """For each features and classifier. Only the sentence on combining differs by features."""
    found = {}
    for classifier in table.classifiers:
        own = [test for test in tests if test.first.classifier == classifier]
        ranked = _ranked(table, classifier)
        told_apart, verdict = _verdict(table, ranked, table.headline(None, classifier))
        where = _on_channels(table, ranked)
        usual = table.classifiers == (USUAL_CLASSIFIER,)
        for features in table.features:
            combined = [t for t in own if (t.family, t.first.features) == (COMBINING, features)]
            found[features, classifier] = Findings(
                told_apart=told_apart,
                verdict=verdict,
                where=where,
                combining="".join(_on_combining(table, test) for test in combined),
                kinds="".join(_on_kinds(table, test) for test in own if test.family == KINDS),
                warnings=tuple(_warning(table, each) for each in table.controls if each.decodes),
                checked=_on_other_controls(table.controls),
                classifier="" if usual else title_of_classifier(classifier),
            )
    return found


def _ranked(table: ResultTable, classifier: str) -> list[Scored]:
    return sorted((r for r in table.in_order if r.cell.classifier == classifier), key=table.rank)


def _tested(table: ResultTable, results: Sequence[Scored]) -> bool:
    has_p = any(table.evidence_on(result.cell).p_corrected is not None for result in results)
    return has_p and not table.no_claim


def _above_chance(table: ResultTable, cell: Cell) -> bool:
    """By its p, which is corrected unless it is the combined model's. Else by its interval."""
    own = table.evidence_on(cell)
    if own.p is not None and _is_combined(table, cell):
        return own.p <= LEVEL
    if own.p_corrected is not None:
        return own.significant
    others = _ranked(table, cell.classifier)
    if _tested(table, others) and not any(map(table.significant, others)):
        return False
    return own.ci_low is not None and own.ci_low > 0.5


def _auc(table: ResultTable) -> str:
    return "mean AUC" if table.averaged else "AUC"


def _is_combined(table: ResultTable, cell: Cell) -> bool:
    return table.cells[cell].row.combiner == STACKED


def _named(table: ResultTable, cell: Cell) -> str:
    if _is_combined(table, cell):
        column = "" if cell.features == table.main_features else f" ({cell.features})"
        return f"the combined model{column}"
    row = f'"{cell.channels}"' if cell.channels in table.combinations else cell.channels
    return f"{row} ({cell.features})"


def _verdict(
    table: ResultTable, ranked: Sequence[Scored], headline: Scored | None
) -> tuple[bool | None, str]:
    """The combined model is chosen beforehand, so its p needs no correction."""
    if not headline or not _is_combined(table, headline.cell):
        return _verdict_on_highest(table, ranked)
    evidence = table.evidence_on(headline.cell)
    found = f"the combined model has {_auc(table)} {headline.auc:.2f}"
    if evidence.ci_low is not None:
        found += f" ({evidence.ci_low:.2f} to {evidence.ci_high:.2f})"
    if table.no_claim:
        return None, f"{table.no_claim} Untested, {found}."
    if evidence.p is None:
        return None, f"Whether the classes can be told apart has not been tested: {found}."
    found += f", {p_text(evidence.p)}."
    if evidence.p <= LEVEL:
        return True, f"The classes can be told apart: {found}"
    if above := [result for result in ranked if table.significant(result)]:
        name = _named(table, above[0].cell)
        return None, f"The evidence is mixed: {name} is above chance, but {found}"
    return False, f"The classes cannot be clearly told apart: {found}"


def _verdict_on_highest(table: ResultTable, ranked: Sequence[Scored]) -> tuple[bool | None, str]:
    above = [result for result in ranked if table.significant(result)]
    best = (above or ranked)[0]
    name, p = _named(table, best.cell), table.evidence_on(best.cell).p_corrected
    highest = f"the highest {_auc(table)} is {best.auc:.2f}, for {name}"
    if table.no_claim:
        return None, f"{table.no_claim} Untested, {highest}."
    if p is None:
        return None, f"Whether the classes can be told apart has not been tested: {highest}."
    test = f"(corrected {p_text(p)})"
    if not above:
        return False, f"The classes cannot be clearly told apart: {highest} {test}."
    return True, f"The classes can be told apart: {name} has {_auc(table)} {best.auc:.2f} {test}."


def _on_channels(table: ResultTable, ranked: Sequence[Scored]) -> str:
    singles = [result for result in ranked if result.row.single]
    best = f"The best channel is {_named(table, singles[0].cell)}, with {singles[0].auc:.2f}."
    if not _tested(table, ranked):
        return best
    above = list(dict.fromkeys(r.row.name for r in singles if table.significant(r)))
    if not above:
        return f"No single channel is clearly above chance. {best}"
    total, verb = counted(len(table.channels), "channel"), "are" if len(above) > 1 else "is"
    return f"{len(above)} of {total} {verb} above chance: {listed(above, MOST_NAMES)}. {best}"


def _has_no_winner(table: ResultTable, test: Pair) -> bool:
    """A significant difference is no finding if it only beats an AUC below 0.5 by luck."""
    winner = test.first if test.difference > 0 else test.second
    return test.significant and not _above_chance(table, winner)


def _on_combining(table: ResultTable, test: Pair) -> str:
    p = doubt = ""
    if test.p_holm is None or table.no_claim:
        verdict = "Whether combining channels helps cannot be tested here"
    elif _has_no_winner(table, test):
        verdict = "Neither the combination nor the best channel is clearly above chance"
    elif (test.ci_high or 0) < 0 and _above_chance(table, test.second):
        verdict = "Combining channels does harm"
    else:
        p = f" ({p_text(test.p_holm)})"
        if not test.significant:
            verdict = "Combining channels brings no clear gain"
        elif gain_is_in_doubt(table, test):
            verdict = "There is a gain, but perhaps not from combining channels"
            doubt = (
                "With the features and the classifier of that channel, all channels reach "
                f"{_plain_auc(table, test):.2f}."
            )
        else:
            verdict = "Combining channels helps"
    return (
        f"{verdict}: {_named(table, test.first)} has {_auc(table)} {test.auc_first:.2f}, against "
        f"{test.auc_second:.2f} for the best channel chosen in training{p}. {doubt}"
    ).strip()


def gain_is_in_doubt(table: ResultTable, test: Pair) -> bool:
    """Whether nothing shows that half of the gain over the best channel comes from the channels.

    The combined model has features of its own, and can beat the best channel with that channel
    alone, as where the effect is a narrow peak. Two comparisons differ only in their channels: a
    plain row against the best channel, and the combined model against itself on one channel.
    """
    gains = [_plain_auc(table, test) - test.auc_second]
    if test.first in table.one_channel_auc:
        gains.append(test.auc_first - table.one_channel_auc[test.first])
    return max(gains) < test.difference / 2


def _plain_auc(table: ResultTable, test: Pair) -> float:
    """The highest of the plain rows of all channels."""
    rows = [combiner.row for combiner in COMBINERS.values() if not combiner.model]
    column = table.column(test.first.features, test.first.classifier)
    return max(column[row].auc for row in rows if row in column)


def _on_kinds(table: ResultTable, test: Pair) -> str:
    p = ""
    if test.p_holm is None or table.no_claim:
        verdict = "Waveform against spectrum cannot be tested here"
    elif _has_no_winner(table, test):
        verdict = "Neither waveform nor spectrum is clearly above chance"
    else:
        winner = f"The {'waveform' if test.difference > 0 else 'spectrum'} does better"
        verdict = winner if test.significant else "Waveform and spectrum do not clearly differ"
        p = f" ({p_text(test.p_holm)})"
    return (
        f"{verdict}: {_auc(table)} {test.auc_first:.2f} for the waveform and "
        f"{test.auc_second:.2f} for the spectrum, each from all channels{p}."
    )


def _warning(table: ResultTable, control: Control) -> str:
    headline = table.headline()
    # With under half of the headline's lead over chance, a control cannot account for all of it.
    weaker = headline and control.auc and control.auc - 0.5 < (headline.auc - 0.5) / 2
    result = "part of the result" if weaker else "the result"
    text = WARNINGS[control.name].format(auc=f"{control.auc:.2f}", result=result)
    if control.auc_without is not None:
        left = f"With them removed, the combined model reaches {control.auc_without:.2f}."
        return f"{text} {left} Traces of them may remain."
    return f"{text} They could explain {result}." if control.name == EYES else text


def _on_other_controls(controls: Sequence[Control]) -> str:
    quiet = [each.name for each in controls if each.p_holm is not None and not each.decodes]
    sentences = [f"Controls that do not clearly decode: {listed(quiet)}."] if quiet else []
    if absent := [f"{each.name} ({each.not_run})" for each in controls if each.not_run]:
        sentences.append(f"Controls not run: {listed(absent)}.")
    return " ".join(sentences)
