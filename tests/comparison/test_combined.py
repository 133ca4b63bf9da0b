"""The row `combined`, through the pipeline that the table uses."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from eegclass.comparison import combined
from eegclass.models.combiners.stacked import COLUMNS, cross_validate_stack
from eegclass.statistics import pooled_auc
from tests.comparison.planting import pipeline_of, planted, wave
from tests.trials.building import noise, recording


def result_of(pipeline, features="both"):
    assert pipeline.rows[0].name == "combined"
    return pipeline.score([pipeline.rows[0]], features, "logistic")[0]


def test_each_of_three_classes_is_found():
    result = result_of(pipeline_of(planted(wave, "ABC", trials=90), classes=list("ABC")))
    label = result.design.trials.label[result.design.folds.trial]
    aucs = [roc_auc_score(label == k, result.scores[k]) for k in range(3)]
    assert min(aucs) > 0.85
    assert result.auc == pytest.approx(np.mean(aucs), abs=0.02)


def test_one_channel_has_no_experts_that_need_two():
    pipeline = pipeline_of(planted(wave), channels=["Cz"])
    assert result_of(pipeline, "waveform").auc > 0.9
    names = " ".join(expert.name for expert in combined.validated(pipeline)[0].experts)
    assert "band power" in names and "covariance" not in names and "decorrelated" not in names
    assert result_of(pipeline_of(planted(wave), channels=["C3"])).auc < 0.7


def test_the_methods_name_only_the_experts_of_the_tables_columns():
    whole = pipeline_of(planted(wave))
    assert '"evoked waveform"' in " ".join(combined.method(whole))
    text = " ".join(combined.method(whole.but(features="spectrum")))
    assert '"band power"' in text and "waveform" not in text and "Time bins" not in text


def blocks(seed, effect):
    """Each block of 14 s has its own gain at each channel, which gives its pieces away."""
    random, signal = np.random.default_rng(seed), noise(330, 100, seed=seed)
    classes = random.permutation(20) % 2
    for k, label in enumerate(classes):
        own = signal[:, 100 * (2 + 16 * k) :][:, :1600]
        own *= np.exp(random.normal(0, 0.4, (4, 1)))
        own[1] += effect * label * np.sin(2 * np.pi * 11 * np.arange(1600) / 100)
    return recording(signal, [(3 + 16 * k, "AB"[c], 14) for k, c in enumerate(classes)], 100)


def test_blocks_cannot_be_learned_by_heart():
    def auc(seed, effect):
        return result_of(pipeline_of(blocks(seed, effect), piece=2)).auc

    assert np.mean([auc(seed, 0) for seed in range(5)]) < 0.62
    assert auc(0, 20) > 0.95


def test_a_held_out_file_is_scored_whatever_else_is_held_out():
    own, first, second = (planted(wave, seed=s, path=f"{s}.edf") for s in range(3))
    alone = result_of(pipeline_of(own, tested=[first]))
    together = result_of(pipeline_of(own, tested=[first, second]))
    assert alone.auc > 0.9
    assert together.log_odds[:, :60] == pytest.approx(alone.log_odds, abs=1e-3)


def test_the_labels_of_a_held_out_file_cannot_change_its_scores():
    own, other = planted(wave, seed=0), planted(wave, seed=1, path="b.edf")
    swapped = tuple({"A": "B", "B": "A"}[name] for name in other.events.name)
    wrong = replace(other, events=replace(other.events, name=swapped))
    right, turned = (result_of(pipeline_of(own, tested=[each])) for each in (other, wrong))
    assert turned.log_odds == pytest.approx(right.log_odds, abs=1e-5)
    assert turned.auc == pytest.approx(1 - right.auc, abs=0.03)


def test_the_labels_of_a_fold_cannot_change_its_scores():
    pipeline = pipeline_of(planted(wave), folds=5)
    folds, label = pipeline.design.folds, pipeline.design.trials.label
    changed = np.where(folds.test[2], 1 - label, label)
    found = cross_validate_stack(pipeline.expert_features(0), np.array([label, changed]), folds)
    true, other = found.log_odds["both"][:, 0]
    assert other[folds.fold == 2] == pytest.approx(true[folds.fold == 2], abs=1e-3)
    assert abs(other - true)[folds.fold != 2].mean() > 0.1


@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_permutations_refit_every_weight(classes):
    pipeline = pipeline_of(planted(wave, classes), classes=list(classes), folds=5)
    design, random = pipeline.design, np.random.default_rng(0)
    labels = np.array([random.permutation(design.trials.label) for _ in range(3)])
    results = [result_of(pipeline, column) for column in COLUMNS]
    found = dict(zip(COLUMNS, combined.permuted(pipeline, results, labels), strict=True))
    for number, label in enumerate(labels):
        alone = cross_validate_stack(pipeline.expert_features(0), label[None], design.folds)
        for column, scores in alone.scores.items():
            expected = pooled_auc(scores, design.targets_of(label), design.folds).mean()
            assert found[column][number] == pytest.approx(expected, abs=3e-3)


def test_probabilities_are_calibrated_on_a_planted_effect():
    faint = planted(lambda label, times: 0.2 * wave(label, times), trials=600)
    result = result_of(pipeline_of(faint))
    truth, log_odds = result.design.targets[0, result.design.folds.trial], result.log_odds[0]
    assert 0.7 < result.auc < 0.95
    refit = LogisticRegression(C=1e6).fit(log_odds[:, None], truth)
    assert refit.coef_[0, 0] == pytest.approx(1, abs=0.2)
    assert expit(log_odds).mean() == pytest.approx(truth.mean(), abs=0.03)
