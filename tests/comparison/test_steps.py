import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegclass import work
from eegclass.comparison import Cache, Cell, Evidence, Pair, Pipeline, chance
from eegclass.comparison.chance import permutation_seconds
from eegclass.comparison.findings import findings
from eegclass.comparison.pairs import KINDS
from eegclass.comparison.steps import add_statistics
from eegclass.errors import InputError
from eegclass.output.tables import auc_table, pairs_table
from eegclass.plotting.roc import roc_figure
from eegclass.settings.file import make_request
from eegclass.statistics import relabel
from tests.statistics.designs import (
    pipeline_of,
    planted,
    pooled_by_hand,
    shuffled,
    statistics_of,
    table_of,
)

QUICK = {"features": "waveform", "permutations": 39}
OF_ALL = {"combined", "best channel", "all", "all decorrelated"}
PZ = Cell("Pz", "waveform")


def significant(table):
    return {cell.channels for cell, evidence in table.evidence.items() if evidence.significant}


def test_intervals_and_findings_come_first_and_then_the_planted_channel():
    pipeline = pipeline_of(planted(shuffled(60), {"Pz": 3}), permutations=39)
    first, _, last = add_statistics(pipeline, table_of(pipeline))
    assert first.evidence[PZ].ci_low > 0.5
    assert first.evidence[PZ].p is first.null_maximum is None
    assert first.findings[0].startswith("Whether the classes can be told apart has not been tested")
    assert "The best channel is Pz" in first.findings[0]
    assert first.findings[1].startswith("Combining channels brings no clear gain")
    assert last.findings[0].startswith("The classes can be told apart")
    assert "1 of 4 channels is above chance: Pz." in last.findings[0]
    assert last.evidence[PZ].p_corrected == 1 / 40
    assert significant(last) == {"Pz", *OF_ALL}
    assert all(last.evidence[cell].p <= last.evidence[cell].p_corrected for cell in last.cells)
    assert 0.55 < last.null_maximum < last.needed < last.cells[PZ].auc
    assert not last.cautions


def test_p_matches_refitting_with_scikit_learn():
    pipeline = pipeline_of(planted(shuffled(40)), folds=3, features="waveform", permutations=9)
    table, folds = statistics_of(pipeline), pipeline.design.folds
    X = pipeline.inputs([table.cells[PZ].row], "waveform")[0]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / min(X.shape), tol=1e-8))

    def auc(y):
        masks = zip(folds.train, folds.test, strict=True)
        scores = [model.fit(X[a], y[a]).decision_function(X[b]) for a, b in masks]
        return pooled_by_hand(y[folds.trial], np.concatenate(scores), folds.fold)

    label = pipeline.design.trials.label
    permuted = np.array([auc(y) for y in relabel(label, folds, 9, 0)])
    assert table.evidence[PZ].p == (1 + (permuted >= auc(label) - 1e-9).sum()) / 10
    assert "9 permutations, p cannot reach 0.05" in table.findings[0]


def test_combining_helps_when_every_channel_holds_a_little():
    names = tuple(f"E{number}" for number in range(12))
    recording = planted(shuffled(400), dict.fromkeys(names, 0.5), channels=names)
    table = statistics_of(pipeline_of(recording, features=["waveform", "spectrum"], permutations=0))
    assert table.findings[1].startswith("Combining channels helps: the combined model has")
    assert table.findings[2].startswith("The waveform does better:")
    assert re.search(r": .* \(spectrum\)", table.findings_on("spectrum").combining)
    assert all(each.p is None for each in table.evidence.values())


def test_the_nested_best_channel_is_not_flattered_by_noise():
    names, nested, best = tuple(f"E{number}" for number in range(12)), [], []
    for seed in range(10):
        recording = planted(shuffled(40, seed=seed), seed=seed, channels=names)
        table = statistics_of(pipeline_of(recording, features="spectrum", folds=5, permutations=0))
        nested.append(table.column("spectrum")["best channel"].auc)
        best.append(max(result.auc for result in table.results if result.row.single))
    assert np.mean(nested) < 0.57 < 0.63 < np.mean(best)


@pytest.mark.parametrize("scheme", ["contiguous", "shuffled", "by-file", "test files"])
@pytest.mark.parametrize("classes", [2, 3])
def test_every_scheme_finds_the_effect(scheme, classes):
    a, b = (planted(shuffled(36, classes, seed), {"Pz": 3}, seed) for seed in (1, 2))
    if scheme == "test files":
        pipeline = pipeline_of(a, test=[b], **QUICK)
    else:
        pipeline = pipeline_of(a, b, scheme=scheme, folds=4, repeats=2, **QUICK)
    table = statistics_of(pipeline)
    assert significant(table) - OF_ALL == {"Pz"}
    assert table.evidence[PZ].ci_low < table.cells[PZ].auc <= table.evidence[PZ].ci_high
    assert table.column("waveform")["best channel"].auc == table.cells[PZ].auc


@pytest.mark.parametrize("scheme", ["by-file", "test files"])
def test_a_held_out_file_does_not_sway_the_cleaning(scheme):
    train, test, scores = planted(shuffled(40), {"Pz": 2}), planted(shuffled(30), seed=1), []

    def louder_at_the_end(channels, start, stop):
        gain = np.where(np.arange(start, stop) > 1100, np.c_[[50, 1, 9, 1]][list(channels)], 1)
        return test.read(channels, start, stop) * gain.astype("f4")

    for tested in test, replace(test, read=louder_at_the_end):
        if scheme == "by-file":
            pipeline = pipeline_of(tested, train, scheme=scheme, **QUICK)
        else:
            pipeline = pipeline_of(train, test=[tested], **QUICK)
        scores.append([result.scores[0, :15] for result in table_of(pipeline).results])
    assert np.allclose(*scores, atol=1e-3)


def test_a_test_file_that_copies_the_training_file_is_refused():
    recording = planted(shuffled(40))
    with pytest.raises(InputError, match="copy"):
        table_of(pipeline_of(recording, test=[planted(shuffled(40))]))


def test_recognising_the_file_earns_nothing():
    labels = shuffled(60, 5) == 0, shuffled(60, 5, 1) > 0
    files = [planted(label, seed=i, gain=1 + 3 * i) for i, label in enumerate(labels)]
    table = statistics_of(pipeline_of(*files, features="spectrum", permutations=39))
    assert np.mean([result.auc for result in table.results]) < 0.6
    assert not significant(table)


def test_one_block_for_each_class_has_no_interval_or_p():
    table = statistics_of(pipeline_of(planted(np.arange(60) // 30, {"Pz": 3})))
    assert not table.evidence
    reason, *others = table.findings[:3]
    assert "confounded" in reason
    assert all("cannot be tested" in sentence for sentence in others)
    assert any("confounded" in note for note in table.notes)


def test_a_design_of_few_blocks_says_that_it_is_too_small():
    table = statistics_of(pipeline_of(planted(np.arange(60) // 10 % 2, {"Pz": 4}), **QUICK))
    assert "too small" in table.findings[0] and "above chance" not in table.findings[0]
    assert "cannot be tested" in table.findings[1]


def test_slow_classifiers_are_permuted_on_request():
    options = {"classifier": ["logistic", "knn"], "folds": 2, "channels": "Pz"}
    pipeline = pipeline_of(planted(shuffled(30), {"Pz": 4}), features="waveform", **options)
    table, knn = statistics_of(pipeline), PZ._replace(classifier="knn")
    assert table.evidence[PZ].p == 1 / 201
    assert table.evidence[knn].p is None
    assert "no p-values for knn" in table.cautions[0]
    assert permutation_seconds(table) > 0
    assert statistics_of(pipeline.but(permutations=4)).evidence[knn].p == 1 / 5


def test_neither_the_cache_nor_the_size_of_jobs_changes_p(monkeypatch):
    recording, cache = planted(shuffled(30)), Cache(10**8)
    table = statistics_of(pipeline_of(recording, cache=cache, **QUICK))
    assert statistics_of(pipeline_of(recording, seed=1, **QUICK)).evidence != table.evidence
    with monkeypatch.context() as patch:
        patch.setattr(chance, "MOST_MARGINS", 5000)
        assert statistics_of(pipeline_of(recording, **QUICK)).evidence == table.evidence
    monkeypatch.delattr(Pipeline, "inputs")
    assert statistics_of(pipeline_of(recording, cache=cache, **QUICK)).evidence == table.evidence


def test_permutations_report_progress_and_can_be_cancelled():
    class Impatient:
        def checkpoint(self):
            pass

        def progress(self, step, fraction):
            if step == "Permuting labels" and fraction > 0:
                raise work.Cancelled

    with work.watched_by(Impatient()), pytest.raises(work.Cancelled):
        statistics_of(pipeline_of(planted(shuffled(30)), **QUICK))


def test_the_muse_oddball_runs_have_no_blocks(data):
    files = sorted((data / "muse" / "p300").glob("*.csv"))
    design = Pipeline(make_request(files=files, classes=["1", "2"])).design
    assert len(files) == 6
    assert len(set(design.folds.block)) == len(design.trials)


def test_the_switch_recording_has_blocks(data):
    classes = [f"switch,3,{each},2" for each in range(3)]
    request = make_request(files=data / "xdf" / "switch_example.xdf", classes=classes)
    design = Pipeline(request).design
    runs = np.cumsum(np.diff(design.trials.label, prepend=-1) != 0)
    assert runs[-1] <= 10 < len(design.trials)
    assert "block" in design.folds.notes[0]
    if not design.folds.confounded:
        assert len(set(zip(runs, design.folds.test.argmax(0), strict=True))) == runs[-1]


def test_motor_imagery_survives_the_correction(data):
    files = [next(data.rglob(f"S007R{run}.edf")) for run in ("04", "08", "12")]
    options = {"preset": "motor", "features": "spectrum", "permutations": 39}
    channels = ["C3", "C4", "Oz", "T7"]
    request = make_request(files=files, classes=["T1", "T2"], channels=channels, **options)
    assert "C4" in significant(statistics_of(Pipeline(request)))


def test_nothing_does_better_where_nothing_is_above_chance():
    waveform, spectrum = Cell("all", "waveform"), Cell("all", "spectrum")
    test = Pair(waveform, spectrum, 0.55, 0.25, 0.1, 0.5, 0.01, 0.01, KINDS)
    table = statistics_of(pipeline_of(planted(shuffled(60), {}), **QUICK))
    said = findings(replace(table, evidence={waveform: Evidence(0.4, 0.7)}), [test])
    (kinds,) = {each.kinds for each in said.values()}
    assert kinds.startswith("Neither waveform nor spectrum is clearly above chance")


def test_the_verdict_rests_on_the_combined_model():
    names = tuple(f"E{number}" for number in range(24))
    recording = planted(shuffled(60), dict.fromkeys(names, 0.5), channels=names)
    first = statistics_of(pipeline_of(recording, **QUICK)).findings[0]
    assert first.startswith("The classes can be told apart: the combined model has AUC")


@pytest.mark.parametrize("label", [shuffled(60), np.arange(60) // 30])
def test_every_number_of_the_findings_is_in_a_table(label):
    table = statistics_of(pipeline_of(planted(label, {"Pz": 1.5}), permutations=39))
    cells = [
        cell for made in (auc_table(table), pairs_table(table)) for r in made.rows for cell in r
    ]
    known = {f"{cell:.{digits}f}" for cell in cells if isinstance(cell, float) for digits in (2, 3)}
    said = re.findall(r"\d\.\d+", " ".join(table.findings))
    assert len(said) >= 6 and set(said) <= known


@pytest.mark.parametrize("classifier", ["logistic", "svm", "lda"])
def test_the_threshold_allows_for_a_rare_class(classifier):
    recording = planted(shuffled(300, 6) == 0, {"Pz": 1.2})
    options = {"features": "waveform", "channels": "Pz", "classifier": classifier}
    result = table_of(pipeline_of(recording, **options)).results[0]
    truth = result.design.trials.label[result.design.folds.trial]
    balanced, sensitivity, specificity = result.accuracy
    assert balanced == pytest.approx(balanced_accuracy_score(truth, result.predicted))
    assert sensitivity == pytest.approx(recall_score(truth, result.predicted))
    assert min(sensitivity, specificity) > 0.6


def test_the_muse_p300_has_a_balanced_accuracy_of_seventy_per_cent(data):
    request = make_request(files=sorted(data.glob("muse/p300/*.csv")), classes=["1", "2"])
    assert table_of(Pipeline(request)).column("both")["all"].accuracy.balanced_accuracy > 0.67


def test_each_classifier_has_findings_under_its_name():
    options = {"classifier": ["logistic", "lda"], "features": "waveform"}
    table = statistics_of(pipeline_of(planted(shuffled(40), {"Pz": 1}), **options))
    named = [text.partition(":")[0] for text in table.findings if not text.startswith("Controls")]
    assert named == ["Logistic regression"] * 2 + ["Shrinkage LDA"] * 2
    own = table.of_classifier("lda")
    assert own.complete and own.null_maximum is None and "combined" not in own.row_names
    assert table.of_classifier("logistic").null_maximum
    assert f"{own.cells[PZ._replace(classifier='lda')].auc:.2f}" in own.findings[0]
    assert roc_figure(own).plots[0].title.endswith("waveform, shrinkage LDA")
