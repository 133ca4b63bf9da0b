"""The line-up, components, relevance, classes and the model, with their figures and tables."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegclass.comparison import Comparison
from eegclass.comparison.final_model import fit_model
from eegclass.errors import InputError
from eegclass.plotting.printing.drawing import figure_bytes
from eegclass.questions import model as model_figures
from eegclass.questions import question
from eegclass.questions.answer import Focus
from eegclass.questions.calibration import calibration_figure, reliability
from eegclass.questions.classes import (
    class_report,
    classes_figure,
    classes_table,
    confusion_figure,
    confusion_table,
    probabilities_table,
)
from eegclass.questions.classifiers import (
    classifiers_figure,
    classifiers_table,
    compare_classifiers,
    differences_figure,
)
from eegclass.questions.components import component_curve, components_figure
from eegclass.questions.model import odds_table
from eegclass.questions.plots import cell_text
from eegclass.questions.relevance import relevance_figure, relevance_maps, relevance_table
from eegclass.questions.time_maps import MAPS, auc_map, map_figure
from tests.comparison.planting import pipeline_of, planted, row_of, wave
from tests.statistics.designs import pooled_by_hand


@pytest.fixture(scope="module")
def two():
    return pipeline_of(planted(wave, trials=90), folds=3, permutations=19)


@pytest.fixture(scope="module")
def three():
    return pipeline_of(planted(wave, "ABC", 90), classes=list("ABC"), folds=3)


def drawn(figure):
    """The figure's data, once it has been rendered."""
    assert b"<svg" in figure_bytes(figure, "svg")
    return figure


def peer(C):
    return make_pipeline(StandardScaler(), LogisticRegression(C=C, tol=1e-9))


def test_classifiers_stream_and_are_paired_with_logistic_regression(two):
    row = row_of(two, "Cz")
    stream = list(compare_classifiers(two, row, "both", ["Tree", "lda", "logistic"]))
    assert [len(each.results) for each in stream] == [1, 2, 3]
    assert stream[-1].results[1] is two.score([row], "both", "tree")[0]
    table = classifiers_table(stream[-1]).frame()
    assert list(table.classifier) == ["logistic", "tree", "lda"]
    assert list(table.difference[1:]) == pytest.approx(list(table.auc[1:] - table.auc[0]))
    assert (table.ci_low < table.difference)[1:].all()
    for lineup in stream[0], stream[-1]:
        assert len(drawn(classifiers_figure(lineup)).plots[0].legend) == len(lineup.results)
        assert drawn(differences_figure(lineup)).plots[0].y.ticks[0][1] == "Decision tree"


@pytest.mark.parametrize("scheme", ["contiguous", "by-file"])
def test_the_component_curve_holds_the_tables_results(scheme):
    pipeline = pipeline_of(
        planted(wave), planted(wave, seed=1, path="b.edf"), scheme=scheme, folds=3
    )
    row = row_of(pipeline, "Cz")
    curve = component_curve(pipeline, row, "waveform")
    assert tuple(curve) == (1, 2, 5, 10, 20, 32)
    for result, settings in (curve[10], {"derive": "pca"}), (curve[32], {}):
        expected = pipeline.but(**settings).score([row], "waveform", "logistic")[0]
        assert result.scores == pytest.approx(expected.scores, abs=3e-3)
    assert drawn(components_figure(curve)).plots[0].x.ticks[-1][1] == "all 32"


def test_relevance_peaks_at_the_planted_wave(two):
    found = relevance_maps(two, "both")
    table = relevance_table(found).frame()
    for score in "correlation", "information_bits":
        best = table.loc[table[score][table.feature.str.endswith(" s")].idxmax()]
        assert best.channel == "Cz" and 0.33 < float(best.feature.split()[0]) < 0.45
    assert len(drawn(relevance_figure(found)).plots) == 4


def test_telling_files_apart_earns_no_correlation():
    def file(classes, hum, path):
        def effect(label, times):
            return hum * np.sin(2 * np.pi * 11 * times)

        return planted(effect, classes, 80, seed=hum, path=path)

    pipeline = pipeline_of(file("AAAB", 0, "a.edf"), file("ABBB", 30, "b.edf"))
    found = relevance_maps(pipeline, "spectrum")
    assert abs(found.correlation["spectrum"].values).max() < 0.3


def test_classes_match_one_against_the_rest(three):
    row, folds, label = row_of(three, "all"), three.design.folds, three.design.trials.label
    report = class_report(three.score([row], "waveform", "logistic")[0])
    X = three.inputs([row], "waveform")[0].astype(float)
    fitted = [
        OneVsRestClassifier(peer(1 / 90)).fit(X[train], label[train]) for train in folds.train
    ]
    pairs = list(zip(fitted, folds.test, strict=True))
    expected = np.vstack([model.predict_proba(X[test]) for model, test in pairs])
    assert pytest.approx(expected, abs=1e-3) == report.probability.T
    shares = [np.bincount(label[train]) / train.sum() for train in folds.train]
    logits = np.vstack([model.decision_function(X[test]) for model, test in pairs])
    predicted = (logits - logit(shares)[folds.fold]).argmax(1)
    assert (report.mean.confusion == confusion_matrix(label[folds.trial], predicted)).all()
    for k, result in enumerate(report.each.values()):
        own = pooled_by_hand(label[folds.trial] == k, logits[:, k], folds.fold)
        assert result.auc == pytest.approx(own, abs=0.003)
    assert report.mean.auc == pytest.approx(np.mean([r.auc for r in report.each.values()]))

    table = probabilities_table(report).frame()
    assert list(table.trial) == list(range(1, 91))
    assert ["ABC"[each] for each in predicted] == list(table.predicted)
    counts = confusion_table(report.mean.confusion, report.classes).frame().set_index("class")
    assert counts.loc["B", "predicted A"] == sum((table["class"] == "B") & (table.predicted == "A"))
    assert list(classes_table(report).frame()["class"][:3]) == list("ABC")
    assert len(drawn(classes_figure(report)).plots[0].legend) == 4
    written = drawn(confusion_figure(report)).plots[0].marks[-1].texts
    assert written == [str(count) for count in report.mean.confusion.flat]


def test_two_classes_have_a_confusion_matrix_too(two):
    report = class_report(two.score([row_of(two, "Cz")], "waveform", "logistic")[0])
    assert report.probability[1] == pytest.approx(expit(report.mean.scores[0]))
    assert report.mean.confusion.sum() == 90 and report.recall.min() > 0.8


def test_the_equation_patterns_and_trace_match_scikit_learn(two):
    model = fit_model(two, row_of(two, "Cz"), "both")
    X, y = model.inputs.astype(float), two.design.trials.label
    fitted = peer(1 / X.shape[1]).fit(X, y)
    logits = fitted.decision_function(X)
    assert model.equation.logits(X)[0] == pytest.approx(logits, abs=3e-3)
    expected = LinearRegression().fit(logits[:, None], X).coef_[:, 0]
    assert model.patterns[0] == pytest.approx(expected, abs=0.01)
    trace = model.trace(7)
    assert trace.start + trace.terms.sum() == pytest.approx(logits[7], abs=3e-3)
    assert trace.probability == pytest.approx(fitted.predict_proba(X)[7, 1], abs=1e-3)

    top = odds_table(model).frame().query("unit == 'µV'").iloc[0]
    more = X[:1] + np.array([term[1] == top.feature for term in model.terms])
    odds = [p[1] / p[0] for p in fitted.predict_proba(np.vstack([X[:1], more]))]
    assert top.odds_ratio == pytest.approx(odds[1] / odds[0], rel=1e-3)
    assert f"{top.weight:.3g} × [Cz, {top.feature}]" in model.formula(most=8)


@pytest.mark.parametrize(
    "settings", [{}, {"tune": True}, {"derive": "pca"}, {"derive": "information"}]
)
def test_the_model_is_the_one_that_a_test_file_was_scored_with(settings):
    pipeline = pipeline_of(planted(wave), tested=[planted(wave, seed=1, path="b.edf")], **settings)
    model = fit_model(pipeline, pipeline.rows[2], "both")
    logits = model.equation.logits(model.inputs[~model.trained])
    assert logits == pytest.approx(model.result.scores, abs=0.02)


def test_distances_to_centres_have_no_equation(two):
    with pytest.raises(InputError, match="no equation"):
        fit_model(two.but(derive="kmeans"), two.rows[0], "both")


def test_calibration_matches_scikit_learn(two):
    result = two.score([row_of(two, "Cz")], "spectrum", "logistic")[0]
    hit, p = two.design.trials.label[two.design.folds.trial], expit(result.scores[0])
    found = reliability(result)
    observed, predicted = calibration_curve(hit, p, n_bins=6, strategy="quantile")
    assert np.r_[found.observed, found.predicted] == pytest.approx(np.r_[observed, predicted])
    assert found.brier == pytest.approx(brier_score_loss(hit, p))
    assert reliability(replace(result, scores=0 * result.scores)).trials.tolist() == [90]


@pytest.mark.parametrize(("row", "features"), [("Cz", "both"), ("all decorrelated", "spectrum")])
def test_the_models_figures_name_the_chosen_class(three, row, features):
    model = fit_model(three, row_of(three, row), features)
    for figure in model_figures.weights_figure(model, 1), model_figures.patterns_figure(model, 1):
        assert "Red points to B" in drawn(figure).caption
    assert drawn(calibration_figure(model.result, 1)).plots[0].x.label[-1] == "B"
    title = drawn(model_figures.trace_figure(model, 4, 1)).plots[1].title
    assert title.endswith(f"p = {model.trace(4, 1).probability:.2f}")


@pytest.mark.parametrize("kind", MAPS)
def test_a_map_is_drawn_and_tabled_before_and_after_its_test(two, kind):
    focus = Focus.on(Comparison(two.request, two.design, two.rows), two)
    answers = question("time-course" if kind == "course" else kind).answer(focus)
    for found, answer in zip(auc_map(two, kind), answers, strict=True):
        caption = drawn(map_figure(found, (0, 1))).caption
        assert ("no high-pass" in caption) == (kind != "channel-band")
        assert ("permutations" in caption) == (found.clusters is not None)
        table = answer.tables[0].frame()
        assert list(table.auc) == list(found.auc.values.flat)
    assert (table.p_cluster <= 0.05).sum() == found.clusters.significant.sum() > 0
    assert f"AUC {table.auc[0]:.2f}" in cell_text("", found.auc, None, found.auc.cell_at(-9, -9))
