import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import eegclass
from eegclass.comparison import Cell
from eegclass.errors import InputError
from eegclass.output.tables import each_auc_table
from eegclass.settings import Request
from eegclass.statistics.group import sign_flips, t_test
from eegclass.studies import Store
from tests.studies.people import QUICK, crowd, record, studied

C3 = Cell("C3", "spectrum")


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six")
    crowd(folder, 6)
    return studied(folder)


def test_each_participant_equals_a_run_of_their_own(data):
    options = {"classes": ["T1", "T2"], "tmin": 0.5, "tmax": 3.5, "channels": ["C3", "C4"]}
    options |= {"permutations": 19}
    study = studied(data / "physionet", {"runs": [4, 8, 12]}, **options)
    table = each_auc_table(study).frame()
    assert study.subjects == ("S001", "S002", "S007", "S008")
    for subject in study.subjects:
        files = [data / "physionet" / f"{subject}R{run:02}.edf" for run in (4, 8, 12)]
        alone = eegclass.compare(files, **QUICK | options).table
        own = table[table.subject == subject].drop(columns="subject")
        assert own.to_numpy().tolist() == alone[own.columns].to_numpy().tolist()
    assert "cannot reach 0.05" in " ".join(study.notes)


def test_the_group_finds_the_planted_channels(six):
    significant = {cell.channels for cell, s in six.cells.items() if six.significant(s)}
    assert significant & {"C3", "C4"} and "Fz" not in significant
    points, summary = six.by_subject(C3), six.cells[C3]
    assert (summary.auc, summary.spread) == pytest.approx((points.mean(), points.std(ddof=1)))
    assert (summary.subjects, summary.trials, six.evidence[C3].p) == (6, 96, 1 / 64)
    assert six.evidence[C3].ci_low == pytest.approx(
        stats.ttest_1samp(points, 0).confidence_interval().low
    )


def test_a_group_curve_has_the_mean_auc_as_its_area(six):
    areas = [np.trapezoid(curve.tpr, curve.fpr) for curve in (r.curve for r in six.cells.values())]
    assert areas == pytest.approx([summary.auc for summary in six.cells.values()], abs=1e-6)


def test_combinations_are_held_against_the_nested_best_channel(six):
    contrast = next(c for c in six.pairs if c.first.channels == "combined")
    differences = six.by_subject(contrast.first) - six.by_subject(Cell("best channel", "spectrum"))
    exact = stats.permutation_test(
        [differences], np.mean, permutation_type="samples", alternative="greater"
    )
    assert (contrast.difference, contrast.p) == pytest.approx((differences.mean(), exact.pvalue))


@given(st.integers(0, 999), st.integers(3, 8))
def test_sign_flips_equal_a_maximum_t_test(seed, count):
    effects = np.random.default_rng(seed).normal(1, 1, (3, count))

    signs = 1 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
    null = stats.ttest_1samp(signs[:, None] * effects, 0, axis=2).statistic
    tally, observed = sign_flips(effects, 0), null[0]
    assert tally.p == pytest.approx((null >= observed - 1e-9).mean(0))
    expected = (null.max(1)[:, None] >= observed - 1e-9).mean(0)
    assert tally.p_corrected[observed > 0] == pytest.approx(expected[observed > 0])


def test_sign_flips_keep_their_level_where_channels_differ():
    random, found = np.random.default_rng(0), 0
    for _ in range(600):
        effects = random.normal(size=(12, 8)) + random.normal(size=8)
        effects[random.random(effects.shape) < 0.3] = np.nan
        found += (sign_flips(effects, 0).p_corrected <= 0.05).any()
    assert 0.02 < found / 600 < 0.07


def test_participants_that_agree_by_chance_are_not_certain():
    assert t_test(np.full((1, 3), 0.1), shared_training=True)[2] == [0.25]


def test_channels_may_differ(tmp_path):
    crowd(tmp_path, 2)
    record(tmp_path / "S03_raw.fif", 3, ("C3", "Cz"), lambda r: r.rename_channels({"C3": "c3"}))
    study = studied(tmp_path, combine="C3+C4", bad_channels="Fz")
    subjects = {cell.channels: summary.subjects for cell, summary in study.cells.items()}
    assert [subjects[row] for row in ("C3", "C4", "Cz", "C3+C4", "all")] == [3, 2, 1, 2, 3]
    assert study.evidence[Cell("Cz", "spectrum")].p is None
    assert not study.problems and "differ in their channels" in " ".join(study.notes)


def test_bad_runs_are_reported_and_the_rest_go_on(tmp_path):
    crowd(tmp_path, 2)
    clean = studied(tmp_path)

    def rename(raw):
        raw.annotations.rename({"left": "up", "right": "down"})

    (tmp_path / "S01_run2.edf").write_bytes(b"not a recording")
    record(tmp_path / "S02_run2_raw.fif", 7, change=rename)
    record(tmp_path / "S02_run3_raw.fif", 8, change=lambda r: r.apply_function(lambda x: 0 * x))
    record(tmp_path / "S03_raw.fif", 9, change=rename)
    study = studied(tmp_path, classes=None)
    assert [subject for subject, _ in study.problems] == ["S01", "S02", "S02", "S03"]
    assert np.array_equal(study.aucs, clean.aucs)
    with pytest.raises(InputError, match='no event "T1"'):
        studied(tmp_path, {"include": "S03*"}, classes=["T1", "T2"])


def test_files_as_classes_are_named_by_run_and_get_no_test(tmp_path):
    for seed, name in enumerate(["S1R01", "S1R02", "S2R01", "S2R02", "S3R01"]):
        record(tmp_path / f"{name}_raw.fif", seed)
    study = studied(tmp_path, class_from="file", classes=["open=1", "R02"])
    assert (study.classes, study.subjects) == (("open", "R02"), ("S1", "S2"))
    assert study.problems == (("S3", "There is no recording of the class R02."),)
    assert not study.evidence and all(contrast.p is None for contrast in study.pairs)


def test_the_store_serves_only_what_is_unchanged(tmp_path):
    folder, store = tmp_path / "data", tmp_path / "store"
    crowd(folder, 2)
    first, again = studied(folder, store=store), studied(folder, store=store)
    assert (first.reused, again.reused) == (0, 2)
    assert (
        each_auc_table(again).rows == each_auc_table(first).rows
        and again.channels == first.channels
    )
    record(folder / "S03_raw.fif", 3)
    assert studied(folder, store=store).reused == 2
    assert studied(folder, store=store, tmax=1.5).reused == 0


@pytest.mark.parametrize("keeps_its_date", [False, True])
def test_the_store_notices_an_edit_of_the_same_size(tmp_path, keeps_its_date):
    if keeps_its_date and os.name == "nt":
        pytest.skip("on Windows, Python gives no time of a file's last change but this date")
    folder, store = tmp_path / "data", tmp_path / "store"
    files = crowd(folder, 2)
    first, before = studied(folder, store=store), files[0].stat()
    record(files[0], 1, change=lambda raw: raw.apply_function(lambda x: x[::-1]))
    if keeps_its_date:
        os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    changed = studied(folder, store=store)
    assert changed.reused == 1 and changed.by_subject(C3)[0] != first.by_subject(C3)[0]


def test_damaged_entries_are_computed_again(tmp_path):
    crowd(tmp_path, 3)
    first = studied(tmp_path, store=tmp_path / ".store")
    cut, flipped, swapped = sorted((tmp_path / ".store").iterdir())
    shutil.copy(cut, swapped)
    cut.write_bytes(cut.read_bytes()[:200])
    content = bytearray(flipped.read_bytes())
    content[150] ^= 1
    flipped.write_bytes(content)
    again = studied(tmp_path, store=tmp_path / ".store")
    assert again.reused == 0 and np.array_equal(again.aucs, first.aucs)


def test_a_sidecar_that_appears_changes_the_key(tmp_path):
    (tmp_path / "sub-01").mkdir()
    request = Request(files=[tmp_path / "sub-01" / "sub-01_task-a_eeg.vhdr"])
    keys = [Store(None).key("", request)]
    for name in "sub-02_task-a_events.tsv", "task-a_events.tsv", "sub-01/sub-01_task-a_eeg.vmrk":
        (tmp_path / name).touch()
        keys.append(Store(None).key("", request))
    assert keys[0] == keys[1] and len(set(keys)) == 3


def test_copies_of_a_participant_are_left_out_even_from_the_store(tmp_path):
    first, _ = crowd(tmp_path / "in", 2)
    for number in 3, 4:
        shutil.copy(first, first.with_name(f"S0{number}_raw.fif"))
    for reused in 0, 4:
        study = studied(tmp_path / "in", store=tmp_path / "store")
        assert (study.subjects, study.cells[C3].subjects) == (("S01", "S02"), 2)
        reason = "Left out, as a run is a copy of one of S01."
        assert (study.problems, study.reused) == ((("S03", reason), ("S04", reason)), reused)
