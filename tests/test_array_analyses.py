"""Arrays, and files that are one trial each, from the input to the table."""

import shutil
import unicodedata
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import eegclass
from eegclass.cli import main
from eegclass.settings.file import make_request
from eegclass.settings.request import StudyChoices
from eegclass.studies.plan import plan_study
from eegclass.trials import parse_class

QUICK = {"permutations": 0, "features": "waveform"}
FLAGS = ["--permutations", "0", "--features", "waveform"]


def planted(seed=0):
    """Only the second channel tells the classes apart."""
    random = np.random.default_rng(seed)
    X, y = random.normal(0, 10, (40, 3, 100)), random.permutation(40) % 2
    X[y == 1, 1] += 40 * np.sin(np.arange(100) / 3)
    return X, y


def check(table, channel="Ch2"):
    aucs = table.set_index("channels").auc
    assert aucs[channel] > 0.98
    assert (
        aucs.drop(
            [channel, "combined", "best channel", "all", "all decorrelated"], errors="ignore"
        ).max()
        < 0.8
    )


def test_arrays_from_python(tmp_path):
    (X, y), (X2, y2) = planted(), planted(1)
    result = eegclass.compare(X, labels=y, rate=100, out=tmp_path, **QUICK)
    check(result.table)
    np.testing.assert_array_equal(X, planted()[0])
    words = pd.Series(np.where(y, "go", "stop"))
    check(eegclass.compare(X.T, labels=words, rate=100, axes="time,channel,trial", **QUICK).table)
    check(eegclass.compare(X, labels=[y, y2], test=X2, rate=100, **QUICK).table)
    named = {"X": X, "y": y, "sfreq": 100, "ch_names": ["C3", "Cz", "C4"]}
    check(eegclass.compare(named, **QUICK).table, "Cz")
    partly = eegclass.compare(X, labels=[None, None, *y[2:]], rate=100, **QUICK)
    assert "38 trials" in repr(partly)
    with pytest.raises(eegclass.InputError, match=r"np\.stack"):
        eegclass.compare(list(X), labels=y, rate=100)
    with pytest.raises(eegclass.InputError, match="A signal is an array of numbers"):
        eegclass.compare(X * 1j, labels=y, rate=100)
    with pytest.raises(eegclass.InputError, match="39 labels, but X has 40 trials"):
        eegclass.compare(X, labels=y[1:], rate=100)


def test_labels_files_follow_their_recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab"):
        X, y = planted(seed)
        np.save(f"{name}.npy", X)
        np.savetxt(f"{name}.txt", y)
    given = ["--rate", "100", "--labels", "a.txt", "b.txt", *FLAGS]
    assert main(["run", "a.npy", "b.npy", *given, "--out", "first"]) == 0
    assert main(["run", "b.npy", "--settings", "first/settings.toml", "--out", "again"]) == 0
    check(pd.read_csv("again/auc.csv"))
    shared = ["--rate", "100", "--labels", "a.txt", *FLAGS]
    assert main(["run", "a.npy", "b.npy", *shared]) == 2
    assert main(["study", ".", *shared, "--out", "study"]) == 2


@pytest.mark.parametrize("pattern", ["{name}/{trial}.npy", "S1_{name}{trial:02}.npy"])
def test_one_trial_a_file(tmp_path, pattern):
    X, y = planted()
    for trial, label in enumerate(y):
        path = tmp_path / pattern.format(name=["left", "right"][label], trial=trial)
        path.parent.mkdir(exist_ok=True)
        np.save(path, X[trial, :, : 100 - trial % 3])
    for classes in None, ["Left", "right"]:
        result = eegclass.compare(tmp_path, classes, class_from="file", rate=100, **QUICK)
        check(result.table)
        assert repr(result).startswith("left (20) vs right (20) · 40 trials")
        assert "0 to 0.98 s" in repr(result)


def test_epochs_without_events_are_classes_by_file(tmp_path):
    X, y = planted()
    for label, name in enumerate(["rest", "task"]):
        shape = {"nbchan": 3, "pnts": 100, "trials": 20, "srate": 100, "xmin": 0}
        savemat(tmp_path / f"{name}.set", shape | {"data": X[y == label].transpose(1, 2, 0)})
    result = eegclass.compare(sorted(tmp_path.iterdir()), class_from="file", **QUICK)
    assert repr(result).startswith("rest (20) vs task (20)")
    assert result.cell("Ch2").auc > 0.98


@pytest.mark.parametrize(("stored", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_name_is_one_name_in_every_unicode_form(stored, typed):
    names = [unicodedata.normalize(stored, name) for name in ("fermé", "Fermé", "größer")]
    assert parse_class(unicodedata.normalize(typed, "Fermé"), names)[1] == (names[1],)
    assert parse_class(unicodedata.normalize(typed, "GRÖSSER"), names)[1] == (names[2],)


def test_real_trials_need_no_options(data, tmp_path):
    path = shutil.copy(data / "trials/p300-brain-invaders/sub-01.npz", tmp_path)
    result = eegclass.compare(path, **QUICK)
    assert repr(result).startswith("nontarget (640) vs target (128)")
    assert result.cell("all decorrelated").auc > 0.8


def test_a_study_of_one_trial_a_file(tmp_path):
    names = product(["S01", "S02"], ["left", "right"], range(6))
    files = [tmp_path / person / side / f"t{trial}.npy" for person, side, trial in names]
    request = make_request(files=files, classes=["left", "right"], class_from="file")
    first, second = plan_study(request, StudyChoices()).participants
    assert (first.request.files, second.request.files) == (tuple(files[:12]), tuple(files[12:]))
    assert second.request.classes[0] == "left=" + ",".join(f.as_posix() for f in files[12:18])


def test_three_labels_are_three_classes():
    random = np.random.default_rng(0)
    X, y = random.standard_normal((45, 2, 64)), random.permutation(np.arange(45) % 3)
    result = eegclass.compare(X, labels=y, rate=64, permutations=0)
    assert set(result.scores["class"]) == {"0", "1", "2"}
