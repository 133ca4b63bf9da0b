"""Models that span participants, against the same steps written out with scikit-learn."""

import shutil

import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eegclass
from eegclass.comparison import Cell, Pipeline
from eegclass.features import extract
from eegclass.output.methods import methods_text
from eegclass.settings import Extraction
from eegclass.studies.designs.between import participant_folds
from tests.studies.people import crowd, record, studied

ACROSS = {"design": "across"}
WHITE = Cell("all decorrelated", "spectrum")


def trials_of(study):
    return [Pipeline(participant.request).trials for participant in study.plan.participants]


def whitened_features(everyone, training):
    """For each participant (trials, channels × bands), whitened by the training participants."""
    scatters = [np.cov(t) for n in training for t in everyone[n].data.swapaxes(0, 1)]
    mean = np.mean([scatter / np.trace(scatter) for scatter in scatters], 0) * 3
    white = linalg.fractional_matrix_power(0.95 * mean + 0.05 * np.eye(3), -0.5)
    recipe = extract(everyone[0], Extraction(clip=False)).recipe
    each = [recipe.apply(np.tensordot(white, t.data, 1).astype(np.float32)) for t in everyone]
    return [np.hstack(values[..., recipe.columns("spectrum")]) for values in each]


def clipped(values, by):
    centre = np.median(by, 0)
    reach = 3 * 1.4826 * np.median(abs(by - centre), 0)
    return np.clip(values, centre - reach, centre + reach)


def held_out(train, labels, test):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, tol=1e-8))
    return model.fit(clipped(train, train), labels).predict_proba(clipped(test, train))[:, 1]


def test_leaving_one_out_cleans_and_trains_on_the_others(tmp_path):
    crowd(tmp_path, 3, strength=0.6, trials=30)
    study = studied(tmp_path, ACROSS, tmp_path / ".store", C=0.05)
    everyone = trials_of(study)
    for out, others in enumerate([(1, 2), (0, 2), (0, 1)]):
        features = whitened_features(everyone, others)
        labels = np.concatenate([everyone[n].label for n in others])
        scores = held_out(np.vstack([features[n] for n in others]), labels, features[out])
        expected = roc_auc_score(everyone[out].label, scores)
        assert study.by_subject(WHITE)[out] == pytest.approx(expected, abs=0.005)
    assert studied(tmp_path, ACROSS, tmp_path / ".store", C=0.05).reused == 3
    record(tmp_path / "S03_raw.fif", 9)
    assert studied(tmp_path, ACROSS, tmp_path / ".store", C=0.05).reused == 0


def test_only_an_effect_that_participants_share_is_significant(tmp_path):
    files = crowd(tmp_path, 6)
    assert studied(tmp_path, ACROSS, permutations=63).evidence[WHITE].p == 2 / 64
    for seed, file in enumerate(files[:3], 1):
        record(
            file, seed, change=lambda r: r.annotations.rename({"left": "right", "right": "left"})
        )
    mixed = studied(tmp_path, ACROSS, permutations=63)
    assert min(each.p_corrected for each in mixed.evidence.values() if each.p is not None) > 0.05


def test_participants_meet_on_one_grid_and_copies_are_left_out(tmp_path):
    files = crowd(tmp_path, 2)
    record(tmp_path / "S03_raw.fif", 3, ("C3", "Cz", "C4"), rate=200)
    shutil.copy(files[0], tmp_path / "S04_raw.fif")
    study = studied(tmp_path, ACROSS)
    assert [channel.name for channel in study.channels] == ["C3", "C4"]
    assert study.problems == (("S04", "Left out, as a run is a copy of one of S01."),)
    assert study.by_subject(WHITE).min() > 0.8 and "128 Hz" in " ".join(study.notes)


def test_classes_of_participants(tmp_path):
    def louder(raw):
        raw.apply_function(lambda signal: 2 * signal, picks=["C3"])

    for n in range(16):
        record(tmp_path / f"S{n:02}_raw.fif", n, change=louder if n % 2 else None)
    rows = "".join(f"S{n:02},{'patient' if n % 2 else 'control'}\n" for n in range(16))
    (tmp_path / "participants.csv").write_text(f"subject,group\n{rows}", encoding="utf-8")
    study = studied(tmp_path, {"design": "between"}, C=0.05, permutations=99)
    assert study.classes == ("control", "patient")
    assert study.evidence[Cell("C3", "spectrum")].significant
    assert not study.evidence[Cell("Fz", "spectrum")].significant
    label, everyone, aucs = np.arange(16) % 2, trials_of(study), []
    for test in participant_folds(label, 3, 0).test:
        features = whitened_features(everyone, np.flatnonzero(~test))
        means = np.array([clipped(own, own).mean(0) for own in features])
        expected = held_out(means[~test], label[~test], means[test])
        assert study.by_subject(WHITE)[test] == pytest.approx(expected, abs=0.003)
        aucs.append(roc_auc_score(label[test], expected))
    assert (study.cells[WHITE].auc, study.cells[WHITE].subjects) == (np.mean(aucs), 16)
    assert studied(tmp_path, {"design": "between"}, classes=None).outcomes[0].trials > 16 * 16


@given(st.integers(2, 30), st.integers(2, 30), st.integers(2, 10))
def test_folds_of_participants_hold_both_classes(controls, patients, wanted):
    label = np.repeat([0, 1], [controls, patients])
    folds = participant_folds(label, wanted, 0)
    assert (folds.test.sum(0) == 1).all() and len(folds) <= wanted
    assert all(set(label[mask]) == {0, 1} for mask in [*folds.test, *folds.train])


@pytest.mark.parametrize("design", ["within", "across"])
def test_the_methods_say_how_participants_differed(tmp_path, design):
    for number, (rate, length) in enumerate([(128, 1.0), (128, 1.0), (64, 0.5)]):
        random = np.random.default_rng(number)
        info = mne.create_info(["C3", "C4", "Cz"][: 3 if rate > 64 else 2], rate, "eeg")
        raw = mne.io.RawArray(
            1e-5 * random.standard_normal((info["nchan"], 46 * rate)), info, verbose=False
        )
        raw.set_annotations(mne.Annotations(2 + 2 * np.arange(20), length, ["a", "b"] * 10))
        raw.save(tmp_path / f"S0{number}_raw.fif", verbose=False)
    study = eegclass.study(tmp_path, ("a", "b"), design=design, jobs=1, store=False, permutations=0)
    text = methods_text(study._table)
    if design == "within":
        assert "2 to 3 channels" in text and "128 Hz (2 participants)" in text
        assert "0 to 0.5 s after each event (1 participant)" in text
    else:
        assert "used 2 channels" in text and "rate was 64 Hz." in text and "128 Hz" not in text
        assert "0 to 0.5 s after each event." in text and "Left out Cz" in text
