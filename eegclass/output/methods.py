"""The methods of a paper. Each sentence follows from what was run, and cites what it rests on."""

from collections.abc import Callable, Sequence

from eegclass import __version__
from eegclass.comparison import Comparison, ResultTable
from eegclass.comparison.record import Record
from eegclass.output.methods_of_tests import (
    has_row,
    on_controls,
    on_group_tests,
    on_own_tests,
    on_tests,
)
from eegclass.settings import Settings
from eegclass.settings.catalogue import BOTH, CLASSIFIERS, COMBINERS, DERIVATIONS, classifier_words
from eegclass.statistics import LEVEL
from eegclass.studies import Study
from eegclass.studies.findings import on_order
from eegclass.studies.grouping import run_numbers
from eegclass.studies.plan import MOST_NAMED_RUNS
from eegclass.words import counted, listed, ranging

ON_THRESHOLD = (
    "For sensitivity, specificity and balanced accuracy, the threshold of a class was its share "
    "of the training cases."
)
ON_ORDER = (
    "Class and time were confounded within participants, so the test assumes that the order of "
    "the classes was varied at random between them."
)
ON_PREVALENCE = (
    "The share of people with the effect was estimated from the number of participants whose own "
    f"permutation test gave p ≤ {LEVEL}, with a uniform prior, as the most probable value and its "
    "95% highest-density interval (Ince et al., 2021)."
)
REFERENCES = {
    "DeLong et al., 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas "
    "under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach. Biometrics 44(3), 837–845.",
    "Fawcett, 2006": "Fawcett T (2006). An introduction to ROC analysis. Pattern Recognition "
    "Letters 27(8), 861–874.",
    "Gramfort et al., 2013": "Gramfort A, Luessi M, Larson E, et al. (2013). MEG and EEG data "
    "analysis with MNE-Python. Frontiers in Neuroscience 7, 267.",
    "Gratton et al., 1983": "Gratton G, Coles MGH, Donchin E (1983). A new method for off-line "
    "removal of ocular artifact. Electroencephalography and Clinical Neurophysiology 55(4), "
    "468–484.",
    "Haufe et al., 2014": "Haufe S, Meinecke F, Görgen K, et al. (2014). On the interpretation of "
    "weight vectors of linear models in multivariate neuroimaging. NeuroImage 87, 96–110.",
    "Holm, 1979": "Holm S (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics 6(2), 65–70.",
    "Ince et al., 2021": "Ince RAA, Paton AT, Kay JW, Schyns PG (2021). Bayesian inference of "
    "population prevalence. eLife 10, e62461.",
    "Maris and Oostenveld, 2007": "Maris E, Oostenveld R (2007). Nonparametric statistical testing "
    "of EEG- and MEG-data. Journal of Neuroscience Methods 164(1), 177–190.",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization "
    "error. Machine Learning 52(3), 239–281.",
    "Nichols and Holmes, 2002": "Nichols TE, Holmes AP (2002). Nonparametric permutation tests "
    "for functional neuroimaging: a primer with examples. Human Brain Mapping 15(1), 1–25.",
    "Pedregosa et al., 2011": "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: "
    "machine learning in Python. Journal of Machine Learning Research 12, 2825–2830.",
    "Perrin et al., 1989": "Perrin F, Pernier J, Bertrand O, Echallier JF (1989). Spherical "
    "splines for scalp potential and current density mapping. Electroencephalography and Clinical "
    "Neurophysiology 72(2), 184–187.",
    "Welch, 1967": "Welch PD (1967). The use of fast Fourier transform for the estimation of "
    "power spectra: a method based on time averaging over short, modified periodograms. IEEE "
    "Transactions on Audio and Electroacoustics 15(2), 70–73.",
    "Wolpert, 1992": "Wolpert DH (1992). Stacked generalization. Neural Networks 5(2), 241–259.",
}


def methods_text(table: Comparison | Study) -> str:
    """A paragraph on the analysis and, after a blank line, one on the combined model if any."""
    if isinstance(table, Study):
        sentences, records = _of_study(table), table.records
    else:
        assert table.record
        sentences, records = _of_recording(table, table.record), [table.record]
    on_combined = _by_participant([record.combined for record in records if record.combined])
    return f"{' '.join(filter(None, sentences))}\n\n{on_combined}".strip()


def _of_recording(table: Comparison, record: Record) -> list[str]:
    return [
        f"The recordings were analysed with eegclass {__version__}.",
        _on_classes(table.request.classes, table.classes),
        _on_trials([record], table.classes, table.settings),
        _on_rows(table),
        _on_own_rows(table),
        _on_models(table.settings, "trials"),
        *table.design.method,
        ON_THRESHOLD,
        on_tests(table),
        on_controls(table),
    ]


def _of_study(study: Study) -> list[str]:
    classes = () if study.between else study.classes
    return [
        f"The recordings of {counted(len(study.subjects), 'participant')} were analysed with "
        f"eegclass {__version__}.",
        _on_runs(study),
        *study.on_one_grid,
        _on_groups(study) if study.between else _on_classes(study.request.classes, classes),
        _on_trials(study.records, classes, study.settings),
        _on_rows(study),
        _on_models(study.settings, "participants" if study.between else "trials"),
        _on_design(study),
        ON_THRESHOLD,
        on_group_tests(study),
        on_controls(study),
        ON_ORDER if study.across and on_order(study) else "",
        on_own_tests(study),
        ON_PREVALENCE if study.prevalence else "",
    ]


def _on_runs(study: Study) -> str:
    used = {file for subject in study.subjects for file in study.usable_request(subject).files}
    if len(used) == len(study.subjects):
        return ""
    numbers = run_numbers(run for run in study.plan.runs if run.file in used)
    which = f" ({listed(numbers, MOST_NAMED_RUNS)})" if all(numbers) else ""
    return f"Each participant's runs{which} were pooled."


def _by_participant(sentences: Sequence[Sequence[str]]) -> str:
    """Each sentence once. One that does not hold for everyone says for how many it does."""
    merged: list[str] = []
    for own in sentences:
        for place, sentence in enumerate(own):
            if sentence not in merged:
                following = [merged.index(later) for later in own[place:] if later in merged]
                merged.insert(min(following, default=len(merged)), sentence)
    texts = []
    for sentence in merged:
        count = sum(sentence in own for own in sentences)
        some = f" ({counted(count, 'participant')})" if count < len(sentences) else ""
        texts.append(f"{sentence.removesuffix('.')}{some}.")
    return " ".join(texts)


def _on_classes(typed: Sequence[str], names: Sequence[str]) -> str:
    """The events or the rule behind each class, where its name does not say it all."""
    own = [f'"{text}"' for text in typed if text not in names]
    return f"Classes were defined by their events, as {listed(own, len(own))}." if own else ""


def _on_groups(study: Study) -> str:
    """Where the classes belong to participants, events only say where the trials lie."""
    groups = [each.group for each in study.plan.participants if each.subject in study.subjects]
    sizes = (f'"{name}" ({groups.count(name)})' for name in study.plan.groups)
    text = f"The classes were those of the participants: {listed(sizes)}."
    if events := [f'"{typed}"' for typed in study.request.classes]:
        text += f" Trials were taken at the events {listed(events, len(events))}."
    return text


def _on_trials(records: Sequence[Record], classes: Sequence[str], settings: Settings) -> str:
    """From the signal to the features, for one table or for each participant of a study."""

    def each(sentences: Callable[[Record], Sequence[str]]) -> str:
        return _by_participant([sentences(record) for record in records])

    channels = ranging([record.channels for record in records])
    files = counted(sum(record.files for record in records), "file")
    sentences = [
        f"The analysis used {channels} channel{'' if channels == '1' else 's'} from {files}.",
        each(lambda record: [f"The sampling rate was {record.rate:g} Hz."]),
        _on_left_out(records),
        each(lambda record: record.cleaning),
        each(lambda record: [_on_window(record)]),
        each(lambda record: record.screening),
        _on_counts(records, classes),
        each(lambda record: record.features),
    ]
    if BOTH in settings.features:
        sentences.append(f'For "{BOTH}", these were concatenated.')
    if settings.clip:
        sentences.append("Each feature was clipped at its median ± 3 robust standard deviations.")
    return " ".join(filter(None, sentences))


def _on_left_out(records: Sequence[Record]) -> str:
    reasons = dict.fromkeys(f"{name} ({why})" for each in records for name, why in each.left_out)
    where = " in some participants" if len({each.left_out for each in records}) > 1 else ""
    return f"These channels were left out{where}: {listed(reasons, 30)}." if reasons else ""


def _on_window(record: Record) -> str:
    start, end = record.window
    if record.in_pieces:
        return f"Long events or files were cut into trials of {end - start:.3g} s."
    return f"Trials ran from {start:.3g} to {end:.3g} s after each event."


def _on_counts(records: Sequence[Record], classes: Sequence[str]) -> str:
    kept, dropped = [sum(each.kept) for each in records], sum(each.dropped for each in records)
    sizes = [
        f'{sum(each.kept[number] for each in records):,} of "{name}"'
        for number, name in enumerate(classes)
    ]
    lost = f"{dropped:,} were" if dropped > 1 else f"{dropped or 'none'} was"
    each = f" ({ranging(kept)} for each participant)" if len(records) > 1 else ""
    leaving = listed(sizes) or f"{sum(kept):,}"
    return f"Of {counted(sum(kept) + dropped, 'trial')}, {lost} dropped, leaving {leaving}{each}."


def _on_rows(table: ResultTable) -> str:
    own = [COMBINERS[name] for name in reversed(COMBINERS) if has_row(table, name)]
    ways = "; ".join(f'{each.method} ("{each.row}")' for each in own)
    return f"Each channel was classified alone, and all were classified together: {ways}."


def _on_own_rows(table: Comparison) -> str:
    """The user's combinations, and the trials that prepared the features of all rows."""
    own = [
        f'"{row.name}" ({listed(row.channels)})'
        for row in table.rows
        if not row.single and row.channels != table.rows[0].channels
    ]
    combinations = f"So were these combinations, without whitening: {listed(own)}. " if own else ""
    trials = "the training recordings" if table.design.folds.whole_files else "all trials"
    if table.settings.clip:
        return f"{combinations}Clipping and whitening use no labels and were fitted on {trials}."
    return f"{combinations}Whitening uses no labels and was fitted on {trials}."


def _on_models(settings: Settings, cases: str) -> str:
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


def _on_design(study: Study) -> str:
    folds = _by_participant([outcome.folding for outcome in study.outcomes])
    if study.between:
        return (
            "Each participant was one case: the mean of their trials' features. Whitening and the "
            f"clipping of those means were fitted on the training participants. {folds}"
        )
    if study.across:
        return (
            "Each participant in turn tested models trained on all the others. Clipping and "
            "whitening were fitted without that participant and without every fourth one counted "
            "from them. Their held-out scores were centred within each file, "
            "or within stretches of it where a class came later on average, and pooled for the "
            "AUC (Fawcett, 2006). The group's AUC is the mean of the participants'."
        )
    by_file = study.settings.scheme == "by-file"
    return (
        f"Each participant had models of their own. {folds} Clipping and whitening use no labels "
        f"and were fitted on {'the training files' if by_file else 'all of their trials'}. "
        "The group's AUC is the mean of the participants'."
    )


def references(text: str) -> list[str]:
    """The works that a text cites, as in "(Welch, 1967)"."""
    return [work for citation, work in REFERENCES.items() if citation in text]
