"""The methods paragraph of a study."""

from eegclass import __version__
from eegclass.analysis.study import Study
from eegclass.analysis.study.group import testable
from eegclass.analysis.study.pooling import cut
from eegclass.export.methods import CORRECTED_VARIANCE, ON_ROWS, on_cleaning, on_features, on_models
from eegclass.features import extract
from eegclass.inference.group import FLIPS
from eegclass.settings import Extraction
from eegclass.words import counted, ranging


def study_methods(study: Study) -> str:
    settings, first = study.plan.request.settings, study.subjects[0]
    example = next(p for p in study.plan.participants if p.subject == first)
    sentences = [
        f"The recordings of {counted(len(study.subjects), 'participant')} were analysed with "
        f"eegclass {__version__}. Each participant's runs were pooled. {_on_trials(study)}"
    ]
    if made := cut(example, not study.between, None).made:
        recipe = extract(made, settings.only(Extraction)).recipe
        sentences += [
            f"All were treated alike, and the counts that follow are those of {first}.",
            on_cleaning(made, settings),
        ]
        sentences.append(on_features(recipe, settings))
    sentences += [
        ON_ROWS,
        on_models(settings, "participants" if study.between else "trials"),
        _on_design(study),
    ]
    return " ".join(sentences)


def _on_trials(study: Study) -> str:
    counts = [outcome.trials for outcome in study.outcomes]
    each = "" if study.between else f", {ranging(counts)} for each participant"
    return f"In all, {counted(sum(counts), 'trial')} were kept{each}."


def _on_design(study: Study) -> str:
    settings, folds = study.plan.request.settings, {outcome.folds for outcome in study.outcomes}
    count = settings.shuffles
    corrected = (
        f"(seed {settings.seed}), corrected by the maximum statistic (Nichols and Holmes, 2002)"
    )
    if study.between:
        scheme = (
            "Each participant was one case: the mean of their trials' features. Models were "
            f"cross-validated in {max(folds)} random stratified folds of whole participants, with "
            "whitening and the clipping of those means fitted on the training participants. The "
            "AUC is over participants, averaged over folds."
        )
        chance = f"up to {count} permutations of participants within folds, with refitting"
        pairs = f"Intervals and two-sided paired t-tests used {CORRECTED_VARIANCE}"
    elif study.plan.design == "across":
        scheme = (
            "Each participant in turn tested models trained on all the others, on whom clipping "
            "and whitening were fitted too. The group's AUC is the mean of the participants'."
        )
        chance = f"up to {count} swaps of the class names within whole participants, with refitting"
        pairs = (
            f"Intervals and two-sided paired t-tests over participants used {CORRECTED_VARIANCE}"
        )
    else:
        scheme = (
            f"Models were cross-validated within each participant, in up to {max(folds)} "
            f"{settings.scheme} folds. Clipping and whitening use no labels and were fitted on "
            f"{'the training files' if settings.scheme == 'by-file' else 'all their trials'}. "
            "The group's AUC is the mean of the participants'."
        )
        chance = f"up to {FLIPS:,} sign flips of the participants' AUC − 0.5"
        pairs = "Intervals are t intervals, and paired tests were two-sided sign-flip tests"
    if not (study.between or testable(study)):
        return f"{scheme} No group test was valid."
    return (
        f"{scheme} "
        + f"One-sided p-values against chance come from {chance} {corrected}. " * study.tested
        + f"{pairs}, corrected within each family of pairs (Holm, 1979). Where a best channel is "
        "compared, training data alone chose it."
    )
