"""Models that span participants: their controls, their workers, and what they must not see."""

import numpy as np
import pytest

from eegclass.errors import InputError
from eegclass.studies import Store, Workers, workers_for
from eegclass.studies.designs import across, between
from eegclass.studies.designs.cohort import gather
from eegclass.studies.designs.joint import JointFeatures, fit_recipes
from tests.studies.dask_cluster import local_cluster
from tests.studies.people import crowd, planned, record, studied

ACROSS, BETWEEN = {"design": "across"}, {"design": "between"}
CAP = "F7", "F8", "C3", "Cz", "C4", "Pz", "O1", "O2"


def with_classes(folder, count):
    rows = "".join(f"S{n:02},{'ab'[n % 2]}\n" for n in range(1, count + 1))
    (folder / "participants.csv").write_text(f"subject,group\n{rows}", encoding="utf-8")


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six")
    crowd(folder, 6, strength=0.6)
    with_classes(folder, 6)
    return folder


def glancing(events):
    """Adds a glance to one side after each of these events."""

    def change(raw):
        gaze = np.zeros(raw.n_times)
        for mark in raw.annotations:
            if mark["description"] in events:
                gaze[(raw.times > mark["onset"] + 0.2) & (raw.times < mark["onset"] + 0.5)] = 2e-4
        raw.apply_function(lambda signal: signal + gaze, picks=["F7"])
        raw.apply_function(lambda signal: signal - gaze, picks=["F8"])

    return change


def controls_of(study):
    return {control.name: control for control in study.controls}


def test_across_names_the_eyes_with_the_channels_that_all_share(tmp_path):
    for n, cap in enumerate([CAP, CAP[::-1], CAP[:-1]]):
        record(tmp_path / f"S0{n}_raw.fif", n, cap, glancing({"left"}), strength=0, channels=64)
    study = studied(tmp_path, ACROSS, features="waveform")
    controls = controls_of(study)
    assert not any(control.not_run for control in controls.values())
    assert controls["eyes"].auc > 0.95
    regressed = studied(tmp_path, ACROSS, features="waveform", eyes="regress")
    expected = regressed.headline("waveform").auc
    assert controls["eyes"].auc_without == pytest.approx(expected) and expected < 0.8
    assert controls_of(regressed)["eyes"].auc_without == pytest.approx(expected)


def test_between_names_the_eyes(tmp_path):
    for n in range(1, 17):
        glances = glancing({"left", "right"} if n % 2 else ())
        record(tmp_path / f"S{n:02}_raw.fif", n, CAP[:5], glances, trials=8)
    with_classes(tmp_path, 16)
    study = studied(tmp_path, BETWEEN, features="waveform")
    eyes = controls_of(study)["eyes"]
    assert eyes.decodes and eyes.auc_without < study.headline("waveform").auc


@pytest.mark.parametrize("design", [across, between])
def test_eyes_that_do_not_decode_are_not_removed(tmp_path, monkeypatch, design):
    monkeypatch.setattr(design, "with_eyes_regressed", lambda plan: pytest.fail("read again"))
    crowd(tmp_path, 4, keep=CAP[:5], strength=0)
    with_classes(tmp_path, 4)
    eyes = controls_of(studied(tmp_path, ACROSS if design is across else BETWEEN))["eyes"]
    assert eyes.p is not None and eyes.auc_without is None


def test_a_held_out_participant_changes_nobody_elses_features(tmp_path):
    def features_of_others():
        with Workers(1) as workers:
            cohort = gather(planned(tmp_path, ACROSS), workers, Store(None))
            (recipes,) = fit_recipes(cohort, [np.array([False, True, True])], workers)
        each = (recipes.apply(member.signal()) for member in cohort.members)
        found = JointFeatures.of(each, recipes, np.repeat(range(3), 16))
        plain = [features.values.swapaxes(0, 1) for features in found.plain.values()]
        return np.hstack([v[16:].reshape(32, -1) for v in (*plain, *found.experts.values)])

    first, *_ = crowd(tmp_path, 3)
    before = features_of_others()
    record(first, 9, change=lambda raw: raw.apply_function(lambda x: 5 * x, picks=["C3"]))
    assert np.array_equal(features_of_others(), before)


def test_a_recording_that_changes_meanwhile_is_named(tmp_path):
    first, _ = crowd(tmp_path, 2)
    with Workers(1) as workers:
        cohort = gather(planned(tmp_path, ACROSS), workers, Store(None))
        record(first, 9)
        with pytest.raises(InputError, match=r"^The recordings of S01 changed"):
            fit_recipes(cohort, [np.array([True, False])], workers)


def assert_same(study, other):
    for first, second in zip(study.outcomes, other.outcomes, strict=True):
        np.testing.assert_array_equal(first.numbers, second.numbers)
        np.testing.assert_array_equal(first.extra, second.extra)
    assert study.controls == other.controls


@pytest.mark.parametrize("choices", [ACROSS, BETWEEN])
def test_a_study_resumes_with_the_same_numbers(six, tmp_path, choices):
    whole = studied(six, choices, tmp_path)
    for entry in sorted(tmp_path.iterdir(), key=lambda path: path.stat().st_mtime_ns)[-2:]:
        entry.unlink()
    resumed = studied(six, choices, tmp_path, Workers(1))
    assert (whole.reused, resumed.reused) == (0, 4)
    assert_same(whole, resumed)


def test_dask_gives_the_numbers_of_local_processes(six, tmp_path):
    with local_cluster(n_workers=1, threads_per_worker=3, local_directory=tmp_path) as cluster:
        for choices in ACROSS, BETWEEN:
            remote = workers_for(scheduler=cluster.scheduler_address)
            assert_same(
                studied(six, choices, workers=remote, permutations=9),
                studied(six, choices, workers=workers_for(1), permutations=9),
            )
