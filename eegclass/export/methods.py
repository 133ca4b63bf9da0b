"""The methods paragraph. Each sentence follows from what was run, and cites what it rests on."""

from eegclass import __version__
from eegclass.analysis import Comparison, Design, Pipeline
from eegclass.features import Recipe
from eegclass.features.decorrelation import SHRINKAGE
from eegclass.inference import relabel
from eegclass.settings import Settings
from eegclass.settings.catalogue import BOTH, CLASSIFIERS, DERIVATIONS, classifier_words
from eegclass.trials import Trials
from eegclass.words import counted, listed

ON_ROWS = (
    'Each channel was classified alone, and all were classified together, as they were ("all") '
    f"and after whitening by the mean trace-normalised trial covariance with {SHRINKAGE:.0%} "
    'shrinkage ("all decorrelated").'
)
CORRECTED_VARIANCE = (
    "a variance corrected for the overlap of training sets (Nadeau and Bengio, 2003)"
)


def methods_text(table: Comparison, pipeline: Pipeline) -> str:
    settings, design = table.request.settings, table.design
    return " ".join(
        [
            f"The recordings were analysed with eegclass {__version__}.",
            on_cleaning(design.trials, settings),
            on_features(pipeline.features().recipe, settings),
            _on_rows(table),
            on_models(settings),
            on_folds(design, settings),
            on_statistics(table),
        ]
    )


def on_cleaning(trials: Trials, settings: Settings) -> str:
    low, high = trials.band
    edges = [f"high-pass at {low:g} Hz"] * (low > 0)
    edges += [f"low-pass at {high:g} Hz"] * (high < trials.rate / 2)
    if settings.notch:
        edges.append(f"notches at {settings.notch:g} Hz and its harmonics")
    filtered = f"filtered with a zero-phase FIR filter ({listed(edges)})" if edges else ""
    sentences = [
        f"The signal of {counted(len(trials.channels), 'channel')} from "
        f"{counted(len(trials.files), 'file')}, at {trials.rate:g} Hz, was "
        f"{filtered or 'not filtered'} and {_reference(settings)}."
    ]
    if trials.left_out:
        reasons = listed(f"{name} ({why})" for name, why in trials.left_out.items())
        sentences.append(f"These channels were left out: {reasons}.")
    if trials.in_pieces:
        sentences.append(f"Long events or files were cut into trials of {trials.duration:.3g} s.")
    else:
        end = trials.tmax
        sentences.append(f"Trials ran from {trials.tmin:.3g} to {end:.3g} s after each event.")
    if settings.baseline:
        start, end = settings.baseline
        sentences.append(f"Each trial's mean from {start:g} to {end:g} s was subtracted.")
    if settings.reject:
        sentences.append(f"Trials over {settings.reject:g} µV peak to peak were rejected.")
    sizes = (f'{(trials.label == n).sum():,} of "{name}"' for n, name in enumerate(trials.classes))
    dropped = f"{len(trials.dropped):,}" if trials.dropped else "none"
    sentences.append(
        f"Of {counted(len(trials) + len(trials.dropped), 'trial')}, {dropped} "
        f"{'was' if len(trials.dropped) < 2 else 'were'} dropped, leaving {listed(sizes)}."
    )
    return " ".join(sentences)


def _reference(settings: Settings) -> str:
    match settings.reference:
        case []:
            return "kept the recording's reference"
        case ["average"]:
            return "re-referenced to the average of the good EEG channels"
        case ["laplacian"]:
            return "re-referenced to the distance-weighted mean of each channel's neighbours"
    mean = "the mean of " * (len(settings.reference) > 1)
    return f"re-referenced to {mean}{listed(settings.reference)}"


def on_features(recipe: Recipe, settings: Settings) -> str:
    every = BOTH in settings.features
    sentences = [
        kind.method(settings)
        for name, kind in recipe.kinds.items()
        if every or name in settings.features
    ]
    if every:
        sentences.append(f'For "{BOTH}", these were concatenated.')
    if settings.clip:
        sentences.append("Each feature was clipped at its median ± 3 robust standard deviations.")
    return " ".join(sentences)


def _on_rows(table: Comparison) -> str:
    steps = "Clipping and whitening use" if table.request.settings.clip else "Whitening uses"
    fitted = "were" if table.request.settings.clip else "was"
    trials = "the training recordings" if table.design.folds.whole_files else "all trials"
    own = [
        f'"{row.name}" ({listed(row.channels)})'
        for row in table.rows
        if not row.single and row.channels != table.rows[0].channels
    ]
    return (
        f"{ON_ROWS} "
        + (f"So were these combinations, without whitening: {listed(own)}. " if own else "")
        + f"{steps} no labels and {fitted} fitted on {trials}."
    )


def on_models(settings: Settings, cases: str = "trials") -> str:
    names = settings.classifier
    sentences = [f"Features were standardised on the training {cases}."]
    if settings.derive != "none":
        sentences.append(
            f"They were then reduced to at most {settings.components} "
            f"{DERIVATIONS[settings.derive].title}, again on the training {cases}."
        )
    titles = listed(map(classifier_words, names))
    sentences.append(f"The classifier{'s were' if len(names) > 1 else ' was'} {titles}.")
    known = [CLASSIFIERS[name] for name in names if name in CLASSIFIERS]
    penalised = [each.title for each in known if each.penalised]
    if penalised:
        c = f"{settings.C:g}" if settings.C else f"1 / min({cases}, features)"
        of = f" of {listed(penalised)}" if len(names) > 1 else ""
        sentences.append(f"The L2 penalty{of} was set by C = {c}.")
    if settings.tune and "logistic" in names:
        sentences.append(
            f"For logistic regression, nested cross-validation on the training {cases} chose "
            "between 0.001 and 100 times that C."
        )
    if borrowed := [each.title for each in known if each.borrowed]:
        sentences.append(f"Scikit-learn (Pedregosa et al., 2011) provided {listed(borrowed)}.")
    return " ".join(sentences)


def on_folds(design: Design, settings: Settings) -> str:
    folds, count = design.folds, len(design.folds.first_repeat)
    if len(folds) == 1:
        scheme = (
            f"Models were trained on {counted(int(folds.train.sum()), 'trial')} and tested on "
            f"{counted(int(folds.test.sum()), 'trial')} from separate recordings."
        )
    elif folds.whole_files:
        scheme = f"Each of {count} files was left out in turn to test models trained on the rest."
    elif settings.scheme == "shuffled" and not folds.confounded:
        again = f", repeated {folds.repeats} times" if folds.repeats > 1 else ""
        scheme = f"Models were cross-validated in {count} shuffled stratified folds{again}."
    else:
        scheme = f"Models were cross-validated in {count} stratified folds, contiguous in time."
    sentences = [scheme]
    if not folds.whole_files:
        if (blocks := len(set(folds.block.tolist()))) < len(design.trials):
            sentences.append(f"The trials formed {blocks} blocks, and no fold split a block.")
        if (folds.train != ~folds.test).any():
            sentences.append("Training trials that overlapped a test trial were left out.")
    within = ", comparing trials only within a file" * (len(set(folds.stratum.tolist())) > 1)
    sentences.append(
        "Performance is the area under the ROC curve of the held-out scores (AUC; Fawcett, 2006)"
        f"{within}{', as mean ± SD over folds' * (len(folds) > 1)}."
    )
    if len(design.trials.classes) > 2:
        sentences.append("Each class was classified against the rest, and the AUCs were averaged.")
    return " ".join(sentences)


def on_statistics(table: Comparison) -> str:
    folds = table.design.folds
    if folds.confounded:
        return "Class and time were confounded, so no interval or p-value was computed."
    if not table.evidence:
        return "No interval or p-value was computed."
    variance = "the variance of DeLong et al., 1988" if len(folds) == 1 else CORRECTED_VARIANCE
    sentences = [
        f"The 95% intervals are t intervals with {variance}, widened to a Wilson interval where "
        "that reaches further."
    ]
    if tested := sum(evidence.p is not None for evidence in table.evidence.values()):
        sentences.append(_on_permutations(table, tested))
    sentences.append(
        "Differences between results were tested by two-sided paired t-tests with the same "
        "variance, corrected within each family of pairs (Holm, 1979). The tests of combining "
        "formed one family for each column of the table."
    )
    if table.chosen:
        sentences.append("Where a best channel is compared, training trials alone chose it.")
    return " ".join(sentences)


def _on_permutations(table: Comparison, tested: int) -> str:
    design, settings = table.design, table.request.settings
    asked = settings.shuffles
    count = len(
        relabel(design.trials.label, design.folds.first_repeat, asked, settings.seed).labels
    )
    how = "in the test recordings" if len(design.folds) == 1 else "within folds, with refitting"
    return (
        f"One-sided p-values against chance come from {counted(count, 'permutation')} of the "
        f"labels {how} (seed {settings.seed}), and were corrected for {counted(tested, 'result')} "
        "by the maximum statistic (Nichols and Holmes, 2002)."
    )
