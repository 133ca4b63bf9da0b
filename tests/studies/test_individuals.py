"""Each participant's own results, their trial scores, and one block for each class."""

import shutil
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import eegclass
from eegclass.output.folder import write_folder
from eegclass.output.methods import methods_text
from eegclass.output.report import report_html
from eegclass.output.tables import each_score_csv, participants_table
from eegclass.studies.findings import on_order, prevalence_of, shared_order
from tests.studies.people import QUICK, crowd, planned, record, studied


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """S01 to S03 have a strong effect, and S04 to S06 have none."""
    folder = tmp_path_factory.mktemp("people")
    crowd(folder, 3, trials=24, strength=4)
    for number in 4, 5, 6:
        record(folder / f"S{number:02}_raw.fif", number, trials=24, strength=0)
    return folder


@pytest.fixture(scope="module")
def study(folder):
    return studied(folder, permutations=99)


def test_a_participant_has_the_numbers_of_their_own_run(folder, study):
    own = eegclass.compare(folder / "S02_raw.fif", **QUICK | {"permutations": 99})
    row = participants_table(study).frame().set_index("subject").loc["S02"]
    expected = own.table.set_index("channels").loc[study.rows[0].name]
    names = ["trials", "auc", "ci_low", "ci_high", "p", "p_corrected", "balanced_accuracy"]
    assert row[names].tolist() == pytest.approx(expected[names].tolist())
    assert row.eyes_auc == pytest.approx(own.controls.set_index("control").auc.eyes, nan_ok=True)


def test_the_planted_half_is_found(study):
    table = participants_table(study).frame()
    assert set(table.subject[table.p <= 0.05]) == {"S01", "S02", "S03"}
    found = prevalence_of(study, study.headline().cell)
    assert found[:3] == pytest.approx((3, 6, 0.45 / 0.95), abs=1e-3)
    assert "3 of 6 tested participants" in " ".join(study.findings)
    assert b"eLife" in report_html(study)


def test_tests_that_could_not_be_significant_give_no_share(study):
    few = replace(study, outcomes=tuple(replace(o, permutations=9) for o in study.outcomes))
    assert prevalence_of(few, study.headline().cell) is None


def test_a_fault_shows_beside_its_participant(tmp_path):
    def flatten(raw):
        raw._data[1] = 0

    crowd(tmp_path, 1)
    record(tmp_path / "S02_raw.fif", 2, change=flatten)
    quality = participants_table(studied(tmp_path)).frame().quality
    assert not quality[0] and "C3" in quality[1]


def test_trial_scores_are_those_of_each_run(folder, study, tmp_path):
    write_folder(study, tmp_path)
    scores = pd.read_csv(tmp_path / "scores.csv")
    own = eegclass.compare(folder / "S03_raw.fif", **QUICK).scores
    own = own[own.channels.isin(study.combinations)].reset_index(drop=True)
    theirs = scores[scores.subject == "S03"].drop(columns="subject").reset_index(drop=True)
    pd.testing.assert_frame_equal(theirs, own, atol=1e-5)
    assert len(pd.read_csv(tmp_path / "participants.csv")) == 6


def test_scores_across_participants_are_of_the_one_left_out(folder):
    results = eegclass.study(folder, design="across", store=False, jobs=1, **QUICK)
    scores = results.scores.query("channels == 'all' and subject == 'S05'")
    assert scores.trial.tolist() == list(range(1, 25)) and set(scores.file) == {"S05_raw.fif"}
    auc = results.table.query("channels == 'all' and subject == 'S05'").auc.item()
    assert roc_auc_score(scores["class"] == "right", scores.probability) == pytest.approx(auc)


def test_the_scores_of_many_are_written_in_the_memory_of_few(study):
    def peak(copies):
        tracemalloc.start()
        size = len(each_score_csv(replace(study, outcomes=study.outcomes * copies)))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size, used

    (_, few), (size, many) = peak(1), peak(30)
    assert many < 1.5 * few < size


def test_one_block_a_class_leads_to_the_design_across(tmp_path):
    for number in range(1, 4):
        for run in 1, 2:
            record(tmp_path / f"S{number}R0{run}_raw.fif", 10 * number + run)
    options = {"classes": ["open=R01", "closed=R02"], "class_from": "file"}
    within = studied(tmp_path, **options)
    assert "--design across" in on_order(within) and on_order(within) in within.notes
    across = studied(tmp_path, {"design": "across"}, permutations=7, **options)
    assert across.tested and 'everyone had "open" first' in on_order(across)
    assert "order of the classes" in methods_text(across)

    shutil.copy(tmp_path / "S1R01_raw.fif", tmp_path / "S4R03_raw.fif")
    shutil.copy(tmp_path / "S1R02_raw.fif", tmp_path / "S4R02_raw.fif")
    varied = options | {"classes": ["open=R01,R03", "closed=R02"]}
    assert shared_order(planned(tmp_path, **varied)) == ()


def test_interleaved_classes_get_no_word_on_order(study):
    assert not on_order(study) and np.isfinite(study.headline().auc)
