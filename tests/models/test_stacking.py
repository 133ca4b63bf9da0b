"""The combined model, against scikit-learn, SciPy, plain refits and planted effects."""

import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.signal import periodogram
from scipy.signal.windows import tukey
from scipy.special import expit, softmax
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from eegclass import work
from eegclass.models.combiners.stacked import (
    COLUMNS,
    StackedModel,
    StackedScores,
    cross_validate_stack,
    fit_stack,
    measure_experts,
    ridge,
    stack_methods,
)
from eegclass.models.combiners.stacked.learning import expert_scores, prepare, targets_of
from eegclass.models.combiners.stacked.rules import RIDGE_PENALTY
from eegclass.models.combiners.stacked.splits import Batch, Split, batches
from eegclass.models.combiners.stacked.steps import InverseCovariance, LogPower
from eegclass.models.combiners.stacked.weighing import calibrate, shares_of
from eegclass.statistics import Folds

RATE, BAND = 128, (1, 40)


def simulated(effect="none", trials=80, channels=6, samples=128, classes=2, size=1.0, seed=0):
    """Mixed noise, with an effect in every class but the first."""
    random = np.random.default_rng(seed)
    label = random.permuted(np.arange(trials).reshape(-1, classes) % classes, axis=1).ravel()
    sources = random.standard_normal((channels, trials, samples))
    time = np.arange(samples) / RATE
    phase = random.uniform(0, 2 * np.pi, (trials, 1))
    if effect == "evoked":
        sources[0] += size * label[:, None] * np.exp(-0.5 * ((time - 0.4) / 0.06) ** 2)
    elif effect == "flicker":
        sources[0] += size * 0.5 * np.sin(2 * np.pi * (13 + 4 * label[:, None]) * time + phase)
    elif effect == "coupling":  # no channel's own power changes
        sources[1] += size * 0.3 * (2 * label[:, None] - 1) * sources[0]
    mixing = np.eye(channels)
    if effect != "coupling":
        mixing += 0.15 * random.standard_normal((channels, channels))
    return 10 * np.tensordot(mixing, sources, 1).astype(np.float32), label


def folds_of(fold, stratum=None, reach=0, repeats=1):
    """From each trial's fold, for each repeat. A trial overlaps `reach` others on either side."""
    fold = np.atleast_2d(fold)
    each = np.arange(fold.shape[1])
    test = np.concatenate([row == np.arange(row.max() + 1)[:, None] for row in fold])
    overlap = np.clip([each - reach, each + reach + 1], 0, len(each))
    stratum = np.zeros_like(each) if stratum is None else stratum
    folds = Folds(~test, test, stratum, each, repeats=repeats, overlap=overlap)
    return replace(folds, train=folds.apart_from(test))


def stretches(trials, count, **options):
    return folds_of(np.arange(trials) * count // trials, **options)


def pooled_auc(scores, truth, folds):
    centred = np.array(scores, float)
    for _, entries in folds.cells:
        centred[entries] -= centred[entries].mean()
    return roc_auc_score(truth[folds.trial], centred)


def shuffled(label, folds, count):
    """The true labels, then relabellings within each fold."""
    labels, random = np.tile(label, (count + 1, 1)), np.random.default_rng(1)
    for tested in folds.test:
        labels[1:, tested] = random.permuted(labels[1:, tested], axis=1)
    return labels


def designs():
    each, random = np.arange(80), np.random.default_rng(2)
    ten = stretches(80, 10)
    return {
        "ten folds": ten,
        "two folds": stretches(80, 2),
        "three folds that overlap": stretches(80, 3, reach=2),
        "five folds that overlap, in two files": stretches(80, 5, reach=2, stratum=each // 40),
        "repeats": folds_of([random.permutation(each % 4) for _ in range(2)], repeats=2),
        "one held-out fold": ten.only([9]),
        "trials that are never tested": ten.only(slice(6)),
        "trials that never train": replace(ten, train=ten.train & (each > 11)),
        "only the past trains": replace(ten, train=each < 8 * np.arange(10)[:, None]).only(
            slice(3, None)
        ),
    }


@pytest.mark.parametrize(
    ("effect", "column", "other", "expert"),
    [
        ("evoked", "waveform", None, "waveform"),
        ("flicker", "spectrum", "waveform", "narrow spectral peaks"),
        ("coupling", "spectrum", "waveform", "8–30 Hz covariance"),
    ],
)
def test_each_kind_of_effect_is_found_by_its_expert(effect, column, other, expert):
    data, label = simulated(effect, samples=256 if other else 128)
    folds = stretches(80, 10)
    found = cross_validate_stack(measure_experts(data, RATE, BAND), label[None], folds)
    aucs = {name: pooled_auc(odds[0, 0], label, folds) for name, odds in found.log_odds.items()}
    assert min(aucs[column], aucs["both"]) > 0.9
    assert other is None or aucs[other] < 0.7
    leader = found.shares["both"].mean(0).argmax()
    assert expert in found.experts[leader].name
    assert pooled_auc(found.own_scores[leader, 0], label, folds) > 0.9
    for name, shares in found.shares.items():
        assert np.allclose(shares.sum(1), 1)
        assert (shares > 0).all(0).tolist() == [each.serves(name) for each in found.experts]


def test_shares_are_equal_until_the_experts_differ_by_more_than_chance():
    r = np.array([[0.2, 0.1, 0.0, 0.9]], np.float32)
    members = np.array([[True, True, True, False], [False, False, False, True]])
    assert np.allclose(shares_of(r, 100, members), [[1 / 3, 1 / 3, 1 / 3, 0], [0, 0, 0, 1]])
    z = np.arctanh(r[0, :3])
    expected = softmax((1 - 2 / (900 * z.var(ddof=1))) * (3 + 30 / 6) * z)
    assert np.allclose(shares_of(r, 900, members)[0, 0], [*expected, 0], atol=1e-6)


def test_each_of_several_classes_is_a_target():
    data, label = simulated("flicker", trials=60, classes=3, samples=256)
    folds = stretches(60, 5)
    odds = cross_validate_stack(measure_experts(data, RATE, BAND), label[None], folds).log_odds
    assert odds["both"].shape == (1, 3, 60)
    assert min(pooled_auc(odds["both"][0, k], label == k, folds) for k in range(3)) > 0.95


@pytest.mark.parametrize("name", designs())
def test_a_fold_learns_only_from_the_labels_of_its_training_trials(name):
    folds = designs()[name]
    data, label = simulated("evoked", channels=3, size=2)
    features = measure_experts(data, RATE, BAND)
    honest = cross_validate_stack(features, label[None], folds)
    assert pooled_auc(honest.log_odds["both"][0, 0], label, folds) > 0.9
    for fold in {0, len(folds) - 1}:
        lies = np.where(folds.train[fold], label, 1 - label)
        other = cross_validate_stack(features, lies[None], folds)
        own = folds.fold == fold
        for column in COLUMNS:
            assert (other.log_odds[column][..., own] == honest.log_odds[column][..., own]).all()


@pytest.mark.parametrize("name", designs())
def test_inner_scores_come_from_fits_that_see_neither_the_fold_nor_the_trial(name):
    folds, seen = designs()[name], []
    for batch in batches(folds, simulated()[1]):
        for fold, parts in zip(batch.folds, batch.inner, strict=True):
            seen.append(fold)
            assert parts
            for fit, part in parts:
                train, scored = batch.fits[fit]
                assert folds.train[fold][train].all()
                assert folds.train[fold][scored[part]].all()
                assert folds.apart_from(np.isin(np.arange(80), scored[part])[None])[0][train].all()
    assert sorted(seen) == list(range(len(folds)))


def test_a_hundred_folds_need_few_fits_each():
    folds, label = stretches(4500, 100), np.arange(4500) % 2
    found = list(batches(folds, label))
    assert sorted(np.concatenate([batch.folds for batch in found])) == list(range(100))
    assert sum(len(batch.fits) for batch in found) <= 800


def test_a_relabelling_is_fitted_as_if_it_were_true():
    data, label = simulated("evoked", channels=3)
    features, folds = measure_experts(data, RATE, BAND), stretches(80, 5, reach=1)
    labels = shuffled(label, folds, 120)
    together = cross_validate_stack(features, labels, folds).log_odds
    for row in 0, 1, 120:
        for column in COLUMNS:
            alone = cross_validate_stack(features, labels[[row]], folds, [column]).log_odds
            assert np.allclose(alone[column][0], together[column][row], atol=2e-3)


def test_shuffled_labels_average_a_half_though_signal_and_class_share_drift():
    data, _ = simulated(trials=120, channels=4)
    data += np.linspace(0, 10, 120, dtype=np.float32)[:, None]
    label = (np.random.default_rng(3).random(120) < np.linspace(0.25, 0.75, 120)).astype(int)
    folds = stretches(120, 10)
    labels = shuffled(label, folds, 150)
    found = cross_validate_stack(measure_experts(data, RATE, BAND), labels, folds)
    for odds in found.scores.values():
        aucs = [pooled_auc(o[0], each, folds) for o, each in zip(odds, labels, strict=True)]
        assert np.mean(aucs[1:]) == pytest.approx(0.5, abs=0.015)


def test_log_odds_rise_with_the_scores_in_every_fold_of_every_relabelling():
    data, label = simulated(channels=2)
    folds = stretches(80, 5)
    found = cross_validate_stack(
        measure_experts(data, RATE, BAND), shuffled(label, folds, 30), folds, ["both"]
    )
    by_fold = (each["both"].reshape(-1, 16) for each in (found.scores, found.log_odds))
    assert min(np.corrcoef(*pair)[0, 1] for pair in zip(*by_fold, strict=True)) > 0.9999


def test_probabilities_are_calibrated_on_new_trials_with_a_rare_class():
    data, label = simulated("evoked", trials=2400, channels=3, size=0.6)
    kept = (label == 0) | (np.arange(2400) % 8 < 2)
    data, label = data[:, kept], label[kept]
    folds = stretches(len(label), 3).only([2])
    features = measure_experts(data, RATE, BAND, fit_on=folds.train[0])
    odds = cross_validate_stack(features, label[None], folds).log_odds["both"][0, 0]
    truth = label[folds.trial]
    for part in np.array_split(odds.argsort(), 4):
        assert expit(odds[part]).mean() == pytest.approx(truth[part].mean(), abs=0.09)
    assert np.ptp(expit(odds)) > 0.8


@pytest.mark.parametrize("columns", [7, 35, 200])
def test_ridge_equals_scikit_learn(columns):
    random, each = np.random.default_rng(4), np.arange(70)
    values = (random.standard_normal((70, 1, columns)) + 3).astype(np.float32)
    truth = random.random(70) < 0.3
    fits = [
        Split(each < 60, each[60:]),
        Split(each < 50, each[52:58]),
        Split(each < 50, each[55:]),
        Split((each > 39) & (each < 60), each[:40]),
    ]
    learner = ridge.Ridge(values, Batch(each[:0], fits, [], 0 * each))
    flat = values[:, 0].astype(float)
    for place, (train, scored) in enumerate(fits):
        contrast = truth[train] - truth[train].mean()
        reference = Ridge(RIDGE_PENALTY * flat[:60].var(0).sum()).fit(flat[train], contrast)
        difference = (contrast @ learner.basis[train]).astype(np.float32)[None]
        found = learner.scores(place, difference)[0]
        assert np.allclose(found, reference.predict(flat[scored]), atol=5e-4)
        if place == 0:
            assert np.allclose(learner.weights(difference)[0], reference.coef_, atol=1e-4)


def test_shared_sums_give_the_scores_of_a_plain_refit():
    data, label = simulated("evoked", channels=3)
    features = measure_experts(data, RATE, BAND)
    expert = next(each for each in features.recipe.experts if each.name == "band power")
    (batch,) = batches(stretches(80, 5, reach=2), label)
    scores = expert_scores(prepare(features, [expert], batch), targets_of(label[None], 2), batch)
    flat = features.of(expert).reshape(80, -1).astype(float)
    for (train, scored), found in zip(batch.fits, scores, strict=True):
        difference = flat[train & (label == 1)].mean(0) - flat[train & (label == 0)].mean(0)
        weights = difference * np.abs(difference)
        expected = (flat[scored] - flat[train].mean(0)) @ weights / np.linalg.norm(weights)
        assert np.allclose(found[0, 0, 0], expected, atol=1e-4)


@pytest.mark.parametrize("share", [0, 0.02, 0.5])
@pytest.mark.parametrize("effect", [-3, 0, 1, 30])
def test_the_logistic_regression_equals_scipy_and_never_turns_scores_round(share, effect):
    truth = (np.arange(200) < 200 * share).astype(np.float32)
    scores = np.random.default_rng(5).standard_normal(200) + effect * truth
    scores = (scores - scores.mean()) / scores.std()

    def loss(point):
        a, b = np.exp(point[0]), point[1]
        margins = (1 - 2 * truth) * (a * scores + b)
        return np.logaddexp(0, margins).sum() - np.log(a) + a**2 / 50 + b**2 / 200

    best = minimize(loss, [0, 0]).x
    slope, intercept = calibrate(scores[None].astype(np.float32), truth[None])
    assert slope[0] == pytest.approx(np.exp(best[0]), rel=5e-3)
    assert intercept[0] == pytest.approx(best[1], abs=5e-3)


def test_band_power_equals_scipy():
    data, _ = simulated(trials=4, channels=1)
    recipe = measure_experts(data, RATE, BAND).recipe
    found = LogPower(np.array([0, 3, 12]))(recipe.sources(data)["spectrum"])
    power = periodogram(data, RATE, tukey(128, 0.25))[1]
    expected = np.log(np.stack([power[..., 1:4].mean(-1), power[..., 4:13].mean(-1)], -1))
    assert np.ptp(found - expected) < 1e-4


def test_covariance_features_keep_the_distances_between_their_matrices():
    values = np.random.default_rng(6).standard_normal((4, 2, 30)).astype(np.float32)
    matrices = [trial @ trial.T for trial in values.swapaxes(0, 1)]
    first, second = (np.linalg.inv(4 * c / np.trace(c) + 1.5 * np.eye(4)) for c in matrices)
    found = InverseCovariance()(values)[0]
    assert np.linalg.norm(found[0] - found[1]) == pytest.approx(
        np.linalg.norm(first - second), 1e-4
    )


def test_held_out_trials_do_not_shape_the_recipe():
    data, _ = simulated()
    fit_on, spoilt = np.arange(80) < 50, data.copy()
    spoilt[:, 50:] *= 100
    first, second = (measure_experts(d, RATE, BAND, fit_on=fit_on) for d in (data, spoilt))
    assert first.recipe.plain() == second.recipe.plain()


@pytest.mark.parametrize("clip", [True, False])
def test_the_recipe_measures_single_trials_as_it_did_all(clip):
    data, _ = simulated("flicker")
    features = measure_experts(data, RATE, BAND, clip=clip)
    for fitted, new in zip(
        features.values, features.recipe.apply(data[:, 7:8]).values, strict=True
    ):
        assert np.allclose(fitted[7:8], new, atol=1e-3)
    assert ("lipp" in " ".join(stack_methods(features.recipe, ["both"], 2))) == clip


@pytest.mark.parametrize(("column", "classes"), [("both", 2), ("spectrum", 3), ("waveform", 2)])
def test_a_saved_model_gives_the_scores_of_a_held_out_fold(column, classes):
    data, label = simulated("evoked", trials=90, classes=classes)
    folds = stretches(90, 3, reach=1).only([2])
    features = measure_experts(data, RATE, BAND, fit_on=folds.train[0])
    model = fit_stack(features, label, folds, column, folds.train[0])
    opened = StackedModel.from_plain(json.loads(json.dumps(model.plain(), sort_keys=True)))
    assert opened.plain() == model.plain()
    held_out = cross_validate_stack(features, label[None], folds).log_odds[column][0]
    applied = opened.log_odds(opened.recipe.apply(data[:, folds.test[0]]))
    assert np.allclose(applied, held_out, atol=2e-3)


@pytest.mark.parametrize(
    "damage",
    [
        lambda plain: plain.pop("intercepts"),
        lambda plain: plain["weights"].pop(),
        lambda plain: plain.update(intercepts=[float("nan")]),
        lambda plain: plain["recipe"].update(channels=5),
        lambda plain: plain["recipe"]["views"][0]["steps"][0].update(step="import"),
        lambda plain: plain["recipe"]["experts"][0].update(rule="other"),
    ],
)
def test_a_damaged_model_is_refused(damage):
    data, label = simulated(trials=20, channels=2)
    plain = fit_stack(measure_experts(data, RATE, BAND), label, stretches(20, 3)).plain()
    damage(plain)
    with pytest.raises(ValueError, match="The combined model"):
        StackedModel.from_plain(plain)


def test_folds_with_features_of_their_own_are_joined():
    data, label = simulated("evoked", channels=2)
    features, folds = measure_experts(data, RATE, BAND), stretches(80, 3)
    whole = cross_validate_stack(features, label[None], folds)
    parts = [cross_validate_stack(features, label[None], folds.only([k])) for k in range(3)]
    joined = StackedScores.joined(parts)
    assert np.allclose(joined.scores["both"], whole.scores["both"])
    assert np.allclose(joined.log_odds["both"], whole.log_odds["both"])
    assert np.allclose(joined.shares["both"], whole.shares["both"])
    assert np.allclose(joined.own_scores, whole.own_scores)


@pytest.mark.parametrize(
    ("channels", "samples", "band", "spectral"),
    [
        (1, 128, BAND, ["band power", "narrow spectral peaks"]),
        (2, 128, (0.1, 3), ["band power", "decorrelated band power", "1–3 Hz covariance"]),
        (2, 16, (10, 28), ["band power", "decorrelated band power", "10–28 Hz covariance"]),
        (2, 4, (1, 5), ["band power", "decorrelated band power"]),
    ],
)
def test_experts_drop_out_where_they_have_nothing_to_see(channels, samples, band, spectral):
    recipe = measure_experts(simulated(channels=channels, samples=samples)[0], RATE, band).recipe
    assert [expert.name for expert in recipe.experts_of("spectrum")] == spectral
    text = " ".join(stack_methods(recipe, ["spectrum"], 2))
    assert [e.name for e in recipe.experts if f'"{e.name}"' in text] == spectral


@pytest.mark.parametrize("seed", range(30))
def test_awkward_trials_give_finite_scores(seed):
    random = np.random.default_rng(seed)
    channels, samples = random.choice([1, 2, 5]), random.choice([1, 2, 3, 33, 150])
    data, label = simulated("evoked", 24, channels, samples, size=random.choice([0, 50]), seed=seed)
    if seed % 2:
        data -= data.mean(0)
    data[0] *= random.choice([0, 1])
    data[:, random.integers(24)] *= random.choice([0, 1, 1e4])
    data += random.choice([0, 6e4])
    if seed % 5 == 0:
        label = (np.arange(24) < 3).astype(int)
    folds = stretches(24, random.choice([2, 3, 6]))
    band = [(0, 64), (1, 40), (9, 10), (50, 60)][random.integers(4)]
    fit_on = folds.train[0] if seed % 4 == 0 else None
    features = measure_experts(data, RATE, band, fit_on=fit_on, clip=seed % 3 > 0)
    found = cross_validate_stack(features, shuffled(label, folds, 3), folds)
    assert all(np.isfinite(odds).all() for odds in found.log_odds.values())


def test_a_flat_recording_tells_nothing():
    label, folds = simulated()[1], stretches(80, 5)
    features = measure_experts(np.full((3, 80, 64), 7, np.float32), RATE, BAND)
    odds = cross_validate_stack(features, label[None], folds).log_odds["both"]
    assert np.abs(odds).max() < 1e-3


def test_the_unit_and_an_offset_do_not_matter():
    data, label = simulated("evoked")
    first, second = (
        cross_validate_stack(measure_experts(d, RATE, BAND), label[None], stretches(80, 5))
        for d in (data, (data + 500) / 1000)
    )
    assert np.allclose(first.log_odds["both"], second.log_odds["both"], atol=0.01)


def test_a_dense_cap_is_reduced_and_one_channel_still_counts():
    data = np.random.default_rng(7).standard_normal((256, 40, 64), np.float32)
    label, folds = np.arange(40) % 2, stretches(40, 5)
    data[200, :, 20:40] += 1.5 * label[:, None]
    features = measure_experts(data, RATE, BAND)
    assert max(features.of(e)[0].size for e in features.recipe.experts if e.rule == "ridge") <= 2080
    odds = cross_validate_stack(features, label[None], folds).log_odds["both"]
    assert pooled_auc(odds[0, 0], label, folds) > 0.95


def test_many_trials_need_no_matrix_of_trials_by_trials():
    data, label = simulated(trials=10_000, channels=2, samples=16)
    folds = stretches(10_000, 10)
    tracemalloc.start()
    features = measure_experts(data, RATE, BAND)
    cross_validate_stack(features, label[None], folds)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000**2 / 2
    assert "a random sample of 2,000 trials" in " ".join(
        stack_methods(features.recipe, ["both"], 2)
    )


def test_it_can_be_cancelled():
    class Impatient(work.Watcher):
        calls = 0

        def checkpoint(self):
            self.calls += 1
            if self.calls > 200:
                raise work.Cancelled

    data, label = simulated(channels=2)
    features = measure_experts(data, RATE, BAND)
    with work.watched_by(Impatient()), pytest.raises(work.Cancelled):
        cross_validate_stack(features, label[None], stretches(80, 10))


def test_shapes_that_do_not_match_are_refused():
    data, label = simulated(channels=2)
    features = measure_experts(data, RATE, BAND)
    with pytest.raises(ValueError, match="features of 80 trials"):
        cross_validate_stack(features, label, stretches(80, 5))
    with pytest.raises(ValueError, match="two classes"):
        cross_validate_stack(features, 0 * label[None], stretches(80, 5))
    with pytest.raises(ValueError, match="2 channels of 128 samples"):
        features.recipe.apply(data[..., :100])
