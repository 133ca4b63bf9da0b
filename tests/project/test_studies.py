"""A project keeps its studies."""

import shutil

import pytest

from eegclass.output.methods import methods_text
from eegclass.output.tables import each_score_csv, study_tables
from eegclass.project.kept import MOST_STUDIES, KeptStudy, with_study
from eegclass.project.storage import Project, load_project, save_project
from eegclass.project.studies import kept_or_run, study_key
from eegclass.studies import Store, Workers
from tests.studies.people import crowd, planned, record


def steps(plan, kept=()):
    return list(kept_or_run(plan, kept, Workers(1), Store(None)))


def contents(study):
    tables = [table.csv() for table in study_tables(study)]
    return tables, each_score_csv(study)[:], study.findings, study.notes, methods_text(study)


@pytest.mark.parametrize("design", ["within", "across", "between"])
def test_a_moved_project_reopens_its_study_without_computing(tmp_path, design):
    def plan(folder):
        table = {"participants": folder / "people.csv"} if design == "between" else {}
        return planned(folder, {"design": design, **table})

    first, moved = tmp_path / "first", tmp_path / "moved"
    crowd(first, 4)
    (first / "people.csv").write_text("subject,group\nS01,a\nS02,b\nS03,a\nS04,b\n")
    *_, study, kept = steps(plan(first))
    save_project(Project(studies=(kept,)), first / "p.eegclass")
    shutil.copytree(first, moved)
    (again,) = steps(plan(moved), load_project(moved / "p.eegclass").studies)
    assert again.complete and contents(again) == contents(study)


def test_a_kept_study_serves_only_the_same_settings_and_files(tmp_path):
    crowd(tmp_path, 2)
    key = study_key(planned(tmp_path))
    assert key == study_key(planned(tmp_path))
    assert key != study_key(planned(tmp_path, reference="average"))
    assert key != study_key(planned(tmp_path, classes=["right", "left"]))
    assert key != study_key(planned(tmp_path, {"design": "across"}))
    record(tmp_path / "S01_raw.fif", 9)
    assert key != study_key(planned(tmp_path))


def test_a_changed_table_of_participants_is_another_study(tmp_path):
    def key(ages):
        rows = "".join(f"S0{n},{'ab'[n % 2]},{age}\n" for n, age in enumerate(ages, 1))
        (tmp_path / "people.csv").write_text(f"subject,group,age\n{rows}")
        return study_key(planned(tmp_path, {"participants": tmp_path / "people.csv"}))

    crowd(tmp_path, 4)
    assert key([20, 30, 40, 50]) == key([20, 30, 40, 50]) != key([20, 70, 21, 71])


def test_a_run_that_was_left_out_is_still_known_by_its_file(tmp_path):
    good, _ = crowd(tmp_path, 2)
    (tmp_path / "S01_run2_raw.fif").write_bytes(b"no recording")
    plan = planned(tmp_path)
    *_, study, kept = steps(plan)
    (again,) = steps(plan, [kept])
    assert again.problems == study.problems != ()
    assert again.usable_request("S01").files == study.usable_request("S01").files == (good,)


def test_a_damaged_study_is_run_again(tmp_path):
    crowd(tmp_path, 2)
    plan = planned(tmp_path)
    kept = steps(plan)[-1]
    for data in "", "???", kept.data[:400], kept.data[:200] + "AAAA" + kept.data[204:]:
        assert isinstance(steps(plan, [kept.but(data=data)])[-1], KeptStudy)


def test_the_oldest_study_gives_way():
    kept = ()
    for key in "abcdefgb":
        kept = with_study(kept, KeptStudy(key=key, data=""))
    assert "".join(each.key for each in kept) == "bgfedca"[:MOST_STUDIES]
