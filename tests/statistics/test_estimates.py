from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from eegclass.settings import Validation
from eegclass.statistics import estimate, holm, interval, paired, split_trials
from tests.statistics.designs import design, shuffled


def scored(trials, effects, seed=0, held_out=None, **settings):
    folds = split_trials(trials, Validation(**settings), held_out=held_out)
    targets = (trials.label == 1)[None]
    noise = np.random.default_rng(seed).standard_normal((len(effects), 1, len(folds.trial)))
    return noise + np.multiply.outer(effects, targets[:, folds.trial]), targets, folds


def test_the_paired_test_is_delongs_with_twice_the_variance():
    scores, targets, folds = scored(design(shuffled(100)), [1.5, 0.3])
    known = estimate(scores, targets, folds)
    difference, low, high, p = paired(known[[0]], known[[1]])
    centred = scores[:, 0] - [
        [row[folds.fold == k].mean() for k in folds.fold] for row in scores[:, 0]
    ]
    positive = targets[0, folds.trial]
    first, second = centred[:, positive, None] > centred[:, None, ~positive]
    gains = first.astype(float) - second
    error = np.sqrt(2 * (gains.mean(0).var(ddof=1) + gains.mean(1).var(ddof=1)) / 50)
    assert difference == pytest.approx(gains.mean())
    assert p == pytest.approx(2 * stats.t.sf(gains.mean() / error, 98))
    assert np.allclose((low, high), stats.t.interval(0.95, 98, difference, error))


def test_a_test_file_gets_delongs_variance_and_covariance():
    trials = design(shuffled(20), shuffled(50, 3) == 1)
    scores, targets, folds = scored(trials, [1, 0.5], held_out=trials.file == 1)
    scores = np.round(scores + scores[::-1] / 2)
    positive = targets[0, folds.trial]
    wins = (np.sign(scores[..., positive].swapaxes(1, 2) - scores[..., ~positive]) + 1) / 2
    covariance = np.cov(wins.mean(2)) / positive.sum() + np.cov(wins.mean(1)) / (~positive).sum()
    known = estimate(scores, targets, folds)
    assert known.auc == pytest.approx(wins.mean((1, 2)))
    assert known.terms @ known.terms.T == pytest.approx(covariance)


def test_copies_within_a_block_add_no_certainty_in_a_test_file():
    label, variances = np.arange(12) % 2, []
    values = np.random.default_rng(0).standard_normal(12) + label
    for copies in 1, 8:
        trials = design(label, np.repeat(label, copies))
        folds = split_trials(trials, Validation(blocks="yes"), held_out=trials.file == 1)
        folds = replace(folds, detrended=False)
        scores = np.repeat(values, copies)[None, None]
        variances.append(estimate(scores, (trials.label == 1)[None], folds).variance)
    assert variances[0] == pytest.approx(variances[1])


def test_repeats_have_the_mean_of_their_own_variances():
    scores, targets, folds = scored(design(shuffled(200)), [0.5], scheme="shuffled", repeats=4)
    own = [
        estimate(part, targets, folds.only(slice(10 * repeat, 10 * repeat + 10))).variance
        for repeat, part in enumerate(np.split(scores, 4, axis=2))
    ]
    assert estimate(scores, targets, folds).variance == pytest.approx(np.mean(own), rel=0.03)


@given(st.integers(0, 999), st.floats(-9, 9), st.integers(2, 10), st.integers(12, 80))
def test_an_interval_holds_its_auc_inside_0_and_1_and_has_width(seed, effect, folds, trials):
    known = estimate(*scored(design(shuffled(trials)), [effect], seed, folds=folds, blocks="no"))
    low, high = interval(known)
    assert 0 <= low <= known.auc <= high <= 1
    assert high - low > 0.03


def test_perfect_folds_are_less_certain_with_fewer_trials_or_blocks():
    labels = shuffled(400), shuffled(40), np.arange(400) // 40 % 2
    lows = [interval(estimate(*scored(design(label), [99])))[0][0] for label in labels]
    assert 1 > lows[0] > lows[1] > lows[2] > 0.5


@pytest.mark.parametrize("effect", [0, 1, 3])
@pytest.mark.parametrize("held_out", [False, True])
def test_intervals_cover_the_binormal_auc(effect, held_out):
    trials = design(shuffled(30), shuffled(30, seed=1))
    mask = trials.file == 1 if held_out else None
    low, high = interval(estimate(*scored(trials, [effect] * 1000, held_out=mask)))
    truth = stats.norm.cdf(effect / np.sqrt(2))
    assert ((low <= truth) & (truth <= high)).mean() > 0.93


def test_the_paired_variance_has_a_floor():
    scores, targets, folds = scored(design(shuffled(20)), [99, -99, 99], folds=2)
    known = estimate(scores, targets, folds)
    _, low, high, p = paired(known[[0, 0]], known[[1, 2]])
    assert p[0] > 0.001
    assert p[1] == 1
    assert low[1] < 0 < high[1]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
