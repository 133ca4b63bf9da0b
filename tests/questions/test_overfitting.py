import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegclass.plotting.printing.drawing import figure_bytes
from eegclass.questions.overfitting import (
    ALL_TRIALS,
    SHARES,
    _growing,
    learning_curve,
    learning_figure,
    penalty_curve,
    penalty_figure,
    training_gap_figure,
)
from tests.statistics.designs import pipeline_of, planted, pooled_by_hand, shuffled, table_of


@pytest.fixture(scope="module")
def pipeline():
    return pipeline_of(planted(shuffled(120), {"Pz": 1.5}), folds=4, features="waveform")


def test_both_aucs_under_a_penalty_match_scikit_learn(pipeline):
    rows, folds, y = pipeline.rows[1:2], pipeline.design.folds, pipeline.design.trials.label
    (curve,) = penalty_curve(pipeline, rows, "waveform")
    X, trained, scores = pipeline.inputs(rows, "waveform")[0], [], []
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / curve.steps[8], tol=1e-8))
    for train, test in zip(folds.train, folds.test, strict=True):
        each = model.fit(X[train], y[train]).decision_function(X)
        trained.append(roc_auc_score(y[train], each[train]))
        scores += list(each[test])
    assert curve.training[8] == pytest.approx(np.mean(trained), abs=2e-3)
    held_out = pooled_by_hand(y[folds.trial], scores, folds.fold)
    assert curve.held_out[8] == pytest.approx(held_out, abs=2e-3)
    used = curve.held_out[curve.steps == curve.used][0]
    assert used == pytest.approx(table_of(pipeline).column("waveform")["all"].auc)
    assert b"Penalty" in figure_bytes(penalty_figure([curve]), "svg")


def test_noise_is_learned_by_heart(pipeline):
    gaps = learning_curve(pipeline, pipeline.rows[2:], "waveform", "logistic", ALL_TRIALS)
    assert gaps[2].name == "C3"
    assert gaps[2].training.mean() > 0.7 > 0.6 > gaps[2].held_out.mean()
    assert training_gap_figure(gaps).plots[0].y.ticks[2] == (2, "C3")


def test_the_learning_curve_rises_to_the_table(pipeline):
    result = table_of(pipeline).column("waveform")["all"]
    (curve,) = learning_curve(pipeline, [result.row], "waveform", "logistic")
    assert curve.steps[-1] == 90
    assert curve.held_out[0].mean() < result.auc - 0.05
    assert curve.held_out[-1] == pytest.approx(result.auc)
    assert np.array_equal(learning_figure([curve]).plots[0].legend[0].y, curve.held_out)


def test_smaller_training_sets_are_nested_and_hold_whole_blocks():
    design = pipeline_of(planted(np.arange(160) // 8 % 2)).design
    masks = np.array(_growing(design.folds, design.trials.label, SHARES, 0))
    assert (masks[:-1] <= masks[1:]).all()
    assert (masks[-1] == design.folds.train).all()
    assert set(masks.reshape(-1, 8).sum(1)) == {0, 8}


@pytest.mark.parametrize("classifier", ["logistic", "tree"])
def test_held_out_files_and_three_classes(classifier):
    a, b = (planted(shuffled(30, 3, seed), {"Pz": 3}, seed) for seed in (1, 2))
    options = {"features": "waveform", "classifier": classifier}
    for each in pipeline_of(a, test=[b], **options), pipeline_of(a, b, scheme="by-file", **options):
        result = table_of(each).column("waveform")["all"]
        (curve,) = learning_curve(each, [result.row], "waveform", classifier)
        assert curve.held_out[-1] == pytest.approx(result.auc)
