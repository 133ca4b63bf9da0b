"""The part of the methods on intervals, tests and controls. It names only what was run."""

from eegclass.comparison import Comparison, ResultTable
from eegclass.comparison.control_features import EYE_BANDS
from eegclass.comparison.result_table import EYES
from eegclass.settings.catalogue import BEST_CHANNEL, COMBINERS, STACKED, USUAL_CLASSIFIER
from eegclass.statistics.group import FLIPS
from eegclass.studies import Study
from eegclass.words import counted, ranging

ON_COMBINING = (
    "Whether combining helps was tested one-sided, against the best channel chosen on training "
    "data alone."
)
ON_OWN_FEATURES = (
    "The combined model differs from that channel in its features too, so a gain was put down to "
    'the channels only if "all" or "all decorrelated" showed at least half of it{}.'
)
OR_ONE_CHANNEL = ", or the combined model lost half of it on the highest channel alone"
ON_PAIRS = (
    "Other differences were tested two-sided, and corrected within each family of pairs "
    "(Holm, 1979)."
)
ON_VARIANCE = (
    "The 95% intervals are t intervals with DeLong's variance (DeLong et al., 1988){changes}. "
    "The degrees of freedom were the lesser of ({units} − classes) and (2 × {units} of the rarest "
    "class − 2). Intervals were widened to Wilson's interval for n effective {cases} where that "
    "reached further, with n = 3 × positives × negatives / ({cases} + 1). Paired t-tests used the "
    "same variance for the difference d of two AUCs, but at least (d² + 1/n) / n. The band of a "
    "curve covers Wilson's 95% intervals of sensitivity and specificity."
)
CONTROLS = {
    "eyes": f"on the waveform and the power below {EYE_BANDS[-1]:g} Hz (or else in the lowest "
    "octave of the pass band) of the EOG channels or, without any, of derivations next to the "
    "eyes, filtered like the trials",
    "muscle": "on the unfiltered broadband power above 30 Hz at the rim of the cap",
    "before": "on all channels' waveform and band power, filtered like the trials, in up to 1 s "
    "that ended 50 ms before the event",
    "time": "on a trial's onset and the classes of the three trials before it",
}


def has_row(table: ResultTable, combiner: str) -> bool:
    return any(result.row.name == COMBINERS[combiner].row for result in table.in_order)


def _on_variance(cases: str, *, in_blocks: bool, cross_validated: bool, repeats: int = 1) -> str:
    changes = ", summed within blocks" if in_blocks else ""
    if repeats > 1:
        changes += ", averaged over the repeats"
    if cross_validated:
        changes += ", doubled for the overlap of training sets"
    return ON_VARIANCE.format(changes=changes, cases=cases, units="blocks" if in_blocks else cases)


def _on_pairs(table: ResultTable) -> str:
    if not has_row(table, BEST_CHANNEL):
        return ON_PAIRS.replace("Other differences", "Differences")
    if not has_row(table, STACKED):
        return f"{ON_COMBINING} {ON_PAIRS}"
    own = ON_OWN_FEATURES.format(OR_ONE_CHANNEL if isinstance(table, Comparison) else "")
    return f"{ON_COMBINING} {own} {ON_PAIRS}"


def _on_verdict(table: ResultTable) -> str:
    """Which p the verdict rests on, in a table that has p-values against chance."""
    if table.no_claim:
        return "No p-value could decide whether the classes differ, so no verdict was given."
    combined = table.column(table.main_features, USUAL_CLASSIFIER).get(COMBINERS[STACKED].row)
    if combined and table.evidence_on(combined.cell).p is not None:
        return (
            "The verdict rested on one test that was fixed beforehand, and so on its uncorrected "
            f'p: that of the combined model in the column "{table.main_features}".'
        )
    return "The verdict rested on the corrected p-values."


def on_tests(table: Comparison) -> str:
    folds = table.design.folds
    if folds.confounded:
        return "Class and time were confounded, so no interval or p-value was computed."
    if not table.evidence:
        return "No interval or p-value was computed."
    in_blocks = len(set(folds.block)) < len(folds.block)
    variance = _on_variance(
        "trials", in_blocks=in_blocks, cross_validated=len(folds) > 1, repeats=folds.repeats
    )
    sentences = [variance, _on_pairs(table)]
    if tested := sum(evidence.p is not None for evidence in table.evidence.values()):
        units = "whole blocks" if in_blocks else "trials"
        among = f"the held-out {units} of one fold" if len(folds) > 1 else f"the tested {units}"
        if len(set(folds.stratum[folds.trial])) > 1:
            among += " (within a file or a stretch of time, as for the centring)"
        refitted = "every model was refitted" if len(folds) > 1 else "no model was refitted"
        sentences += [
            f"One-sided p-values against chance come from "
            f"{counted(table.permutations, 'permutation')} (seed {table.settings.seed}), in which "
            f"{among} traded labels, and {refitted}. They were corrected for "
            f"{counted(tested, 'result')} by the maximum statistic (Nichols and Holmes, 2002).",
            _on_best_channel(table),
            _on_verdict(table),
        ]
    return " ".join(filter(None, sentences))


def _on_best_channel(table: ResultTable) -> str:
    if not has_row(table, BEST_CHANNEL):
        return ""
    return "The best channel was held against the highest AUC of any channel in each permutation."


def on_group_tests(study: Study) -> str:
    first, seed = study.outcomes[0], f"(seed {study.settings.seed})"
    if study.between:
        variance = _on_variance("participants", in_blocks=False, cross_validated=True)
        chance = (
            f"{first.permutations} permutations of participants within folds, with refitting {seed}"
        )
    elif not study.testable:
        return "No group test was valid."
    elif study.across:
        variance = (
            "Intervals, bands and paired t-tests over participants used a variance corrected for "
            "the overlap of training sets (Nadeau and Bengio, 2003), and no p was taken to be "
            "smaller than that of all participants agreeing in sign."
        )
        swaps = first.extra.shape[1]
        chance = (
            f"{swaps} swaps of the class names within whole participants, with refitting {seed}"
        )
    else:
        variance = (
            "Intervals and bands are t intervals over participants, and paired tests were "
            "sign-flip tests."
        )
        patterns = 2 ** len(study.outcomes)
        flips = (
            f"all {patterns:,} patterns" if patterns <= FLIPS + 1 else f"{FLIPS:,} patterns {seed}"
        )
        chance = (
            f"{flips} of the signs of the participants' x = AUC − 0.5, with the statistic Σx / √Σx²"
        )
    sentences = [variance, _on_pairs(study)]
    if study.tested:
        sentences += [
            f"One-sided p-values against chance come from {chance}. They were corrected by the "
            "maximum statistic (Nichols and Holmes, 2002).",
            _on_verdict(study),
        ]
    return " ".join(sentences)


def on_own_tests(study: Study) -> str:
    """The tests of each participant, which their table and the prevalence rest on."""
    counts = [outcome.permutations for outcome in study.outcomes if outcome.permutations]
    if study.between or not counts:
        return ""
    refitted = "without" if study.across else "with"
    return (
        f"Each participant's own p-values come from {ranging(counts)} permutations of their "
        f"labels, within the same sets of trials as the centring, {refitted} refitting."
    )


def on_controls(table: ResultTable) -> str:
    run = [each for each in table.controls if not each.not_run]
    if not run:
        return ""
    kinds = "; ".join(f'"{each.name}", {CONTROLS[each.name]}' for each in run)
    sentences = [f"Controls were logistic regressions on the same folds: {kinds}."]
    if any(each.p is not None for each in run):
        sentences.append(_on_tests_of_controls(table))
    removed = any(e.name == EYES and e.decodes and e.auc_without is not None for e in run)
    if removed and table.settings.eyes == "keep":
        sentences.append(
            "For the AUC with eye movements removed, the analysis was repeated after the eye "
            "signals had been regressed out (Gratton et al., 1983)."
        )
    return " ".join(sentences)


def _on_tests_of_controls(table: ResultTable) -> str:
    if not (isinstance(table, Study) and table.averaged):
        return (
            "Each had a one-sided t-test against 0.5 with the variance of the intervals, corrected "
            "for the number of controls (Holm, 1979)."
        )
    doubled = "doubled for the overlap of training sets"
    if table.across:
        how = f". These were pooled by Stouffer's method, with its variance {doubled},"
    else:
        how = f", {doubled}. These were pooled by Stouffer's method,"
    return (
        "In each participant, each had a one-sided t-test against 0.5 with DeLong's variance "
        f"(DeLong et al., 1988){how} and corrected for the number of controls (Holm, 1979)."
    )
