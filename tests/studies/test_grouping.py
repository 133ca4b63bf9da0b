from pathlib import Path

import pytest

from eegclass.cli import main
from eegclass.errors import InputError
from eegclass.output.methods import methods_text
from eegclass.settings import Request
from eegclass.settings.file import make_choices
from eegclass.settings.request import Assignment, StudyChoices
from eegclass.studies import Store, find_study, plan_study
from eegclass.studies.grouping import list_runs
from tests.studies.people import record, studied

ROOT = Path("/data/S9 R04 pilot").absolute()


def runs_of(names, **choices):
    return list_runs([ROOT / name for name in names.split()], StudyChoices.checked(choices))


@pytest.mark.parametrize(
    ("names", "subjects"),
    [
        ("S007R04.edf s007R08.EDF S008R04.edf", "S007 S007 S008"),
        ("sub-a/ses-1/eeg/sub-a_ses-1_task-s1_eeg.vhdr sub-02/eeg/sub-02_eeg.edf", "sub-a sub-02"),
        ("anna/run1.csv anna/run2.csv ben/run1.csv", "anna anna ben"),
        ("anna_run1.csv anna_run2.csv ben_run1.csv", "anna anna ben"),
        ("P300_S01.edf P300_S02.edf", "S01 S02"),
        ("P01_S1.edf P01_S2.edf P02_S1.edf", "P01 P01 P02"),
        ("subject1/s1.edf subject1/s2.edf subject2/s1.edf", "subject1 subject1 subject2"),
        ("A01T.gdf A01E.gdf A02T.gdf", "A01 A01 A02"),
        ("session1/S1.edf session2/S01.edf session1/S2.edf", "S1 S1 S2"),
        ("patients/S01.edf controls/S01.edf", "patients/S01 controls/S01"),
        ("patients/anna.edf patients/ben.edf controls/cy.edf", "anna ben cy"),
        ("session1/anna.edf session2/anna.edf session1/ben.edf", "anna anna ben"),
        ("1_P3_raw.fif 2_P3_raw.fif 3_P3_raw.fif", "1 2 3"),
        ("1_S1.edf 2_S1.edf", "1 2"),
        ("anna/P3.edf ben/P3.edf cara/P3.edf", "anna ben cara"),
        ("anna/S1.edf ben/S1.edf", "anna ben"),
        ("p300/anna.edf p300/ben.edf n170/anna.edf", "anna ben anna"),
        ("P3/anna.edf P3/ben.edf N2pc/anna.edf", "anna ben anna"),
        ("oddball/anna.edf oddball/ben.edf rest/anna.edf", "anna ben anna"),
        ("raw/anna.edf cleaned/anna.edf raw/ben.edf", "anna anna ben"),
        ("anna_raw.fif anna_clean_raw.fif P3b_ben_raw.fif N170_ben.edf", "anna anna ben ben"),
        ("P3_S1.edf P3_S2.edf", "S1 S2"),
        ("S1_P01.edf S2_P01.edf S1_P02.edf", "P01 P01 P02"),
        ("P1_rest.edf P2_rest.edf P3_rest.edf", "P1 P2 P3"),
        ("N1/a.edf N2/a.edf N3/a.edf", "N1 N2 N3"),
        ("P099/rest.edf P100/rest.edf", "P099 P100"),
        ("P3_run1.edf P3_run2.edf", "P3 P3"),
        ("S1_faces.edf S1_words.edf", "S1 S1"),
    ],
)
def test_participants_come_from_the_paths(names, subjects):
    assert [run.subject for run in runs_of(names)] == subjects.split()


@pytest.mark.parametrize(
    ("names", "doubt"),
    [
        ("S1_anna S2_anna S1_ben S2_ben", "S1 and S2 are taken for participants, and anna and ben"),
        ("bonn/anna bonn/ben kiel/cara", "bonn is taken for a participant, and anna and ben"),
        ("S01_faces S01_words S02_faces", None),
        ("anna/rest anna/oddball ben/2024-03-01 ben/2024-04-01", None),
    ],
)
def test_an_ambiguous_grouping_says_so_until_the_user_settles_it(names, doubt):
    request = Request(files=[ROOT / f"{name}.edf" for name in names.split()])
    notes = " ".join(plan_study(request, StudyChoices()).notes)
    assert doubt in notes if doubt else "who is who" not in notes
    given = [
        Assignment(file=r.file, subject=r.subject) for r in plan_study(request, StudyChoices()).runs
    ]
    assert "who is who" not in " ".join(plan_study(request, StudyChoices(assignments=given)).notes)


def test_the_list_shows_relative_paths_and_the_notes(tmp_path, capsys):
    for name in "p300/anna", "p300/ben", "n170/anna":
        record(tmp_path / f"{name}_raw.fif", 0)
    assert main(["study", str(tmp_path), "--list"]) == 0
    out, err = capsys.readouterr()
    assert out == "anna: n170/anna_raw.fif and p300/anna_raw.fif\nben: p300/ben_raw.fif\n"
    assert "tasks n170 and p300 are pooled" in err


@pytest.mark.parametrize(
    ("choices", "passing"),
    [
        ({"include": "*R0[48].edf"}, [0, 1]),
        ({"include": ["*r04*", "*R12*"]}, [0, 2]),
        ({"include": "S001/*"}, [0, 1]),
        ({"include": "*S002*R12*"}, [2]),
        ({"runs": ["4", "R12"]}, [0, 2]),
        ({"tasks": "Rest"}, [3]),
    ],
)
def test_filters(choices, passing):
    names = "S001/S001R04.edf S001/S001R08.edf S002/R12.edf x/sub-3_task-rest_run-1_eeg.edf"
    assert [n for n, run in enumerate(runs_of(names, **choices)) if run.passes] == passing


def test_corrections_override_the_paths():
    files = [ROOT / f"S{n}.edf" for n in (10, 2, 3, 4)]
    given = [Assignment(file=files[2], subject="s2"), Assignment(file=files[3], used=False)]
    plan = plan_study(Request(files=files), StudyChoices(assignments=given))
    found = [(each.subject, each.request.files) for each in plan.participants]
    assert found == [("S2", (files[1], files[2])), ("S10", (files[0],))]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,subject\na 1.edf,Zoë\nsub/b.edf,007\n", "utf-8"),
        ("My study\n\n File ; Participant_ID \r\na 1.edf;Zoë\r\n;\r\nsub\\b.edf;007\r\n", "cp1252"),
        ("SUBJECT\tage\tPath\nZoë\t31\ta 1.edf\n\n007\t40\tsub/b.edf", "utf-16"),
    ],
)
def test_a_table_of_files_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "files.csv").write_bytes(text.encode(encoding))
    runs = list_runs(*find_study([tmp_path / "files.csv"], StudyChoices()))
    expected = [(tmp_path / "a 1.edf", "Zoë"), (tmp_path / "sub" / "b.edf", "007")]
    assert [(run.file, run.subject) for run in runs] == expected


def plan_between(folder, table, classes=(), **choices):
    (folder / "participants.tsv").write_text(table, encoding="utf-8")
    files = [folder / f"sub-0{n}" / f"sub-0{n}_eeg.edf" for n in range(1, 6)]
    return plan_study(Request(files=files, classes=classes), make_choices(**choices))


TABLE = "participant_id\tDx\nsub-01\tAD\n2\tad\nSUB-03\tcontrol\n04\tcontrol\nsub-05\tn/a\n"


def test_classes_of_participants_come_from_their_table(tmp_path):
    plan = plan_between(tmp_path, TABLE, group_by="dx")
    assert plan.groups == ("control", "AD")
    assert [each.group for each in plan.participants] == ["AD", "AD", "control", "control"]
    assert "sub-05" in plan.notes[0]
    typed = plan_between(tmp_path, TABLE, ("ad", "control"), group_by="dx")
    assert (typed.groups, typed.request.classes) == (("AD", "control"), ())


@pytest.mark.parametrize(
    ("table", "choices", "message"),
    [
        (TABLE, {"design": "between"}, 'no column "group".*dx'),
        (TABLE + "sub-01\tcontrol\n", {"group_by": "dx"}, "two classes"),
        (TABLE, {"group_by": "dx", "groups": ["AD", "MCI"]}, r"AD \(2\) and control \(2\)"),
        ("name\tdx\nsub-01\tAD\n", {"group_by": "dx"}, 'no column named "subject"'),
        (TABLE, {"include": "*.bdf"}, "passes the filters"),
    ],
)
def test_what_cannot_be_planned_is_named(tmp_path, table, choices, message):
    with pytest.raises(InputError, match=message):
        plan_between(tmp_path, table, **choices)


@pytest.mark.parametrize(
    ("names", "choices", "noted"),
    [
        ("S001R04.edf S001R06.edf S002R10.edf", {}, True),
        ("S001R04.edf S001R06.edf S002R10.edf", {"runs": ["4", "6", "10"]}, False),
        ("S001R04.edf S002R06.edf", {}, False),
        ("sub-1_task-mi_run-1_eeg.edf sub-1_task-mi_run-2_eeg.edf", {}, False),
    ],
)
def test_runs_that_may_be_different_tasks_are_named(names, choices, noted):
    request = Request.checked({"files": [ROOT / name for name in names.split()]})
    notes = " ".join(plan_study(request, StudyChoices.checked(choices)).notes)
    assert ("pooled: 4, 6 and 10." in notes and "--runs" in notes) if noted else not notes


def test_a_spreadsheets_run_1_point_0_is_run_1():
    files = [ROOT / f"{name}.edf" for name in "abc"]
    cells = zip(files, ["1.0", "02", "10.0"], strict=True)
    given = [Assignment(file=file, subject="anna", run=run) for file, run in cells]
    choices = StudyChoices.checked({"assignments": given, "runs": ["1", "2"]})
    plan = plan_study(Request.checked({"files": files}), choices)
    assert [run.file for run in plan.runs] == files[:2]
    assert plan.which_runs == "runs 1 and 2"


def test_the_pooled_runs_are_said_before_the_work_and_in_the_methods(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.frozen", True, raising=False)  # threads start sooner
    for seed, name in enumerate(["S01R04", "S01R06", "S02R04"]):
        record(tmp_path / f"{name}_raw.fif", seed)
    (tmp_path / "S02R01_raw.fif").write_bytes(b"no recording")
    assert "runs (4 and 6) were pooled" in methods_text(studied(tmp_path))
    monkeypatch.setattr("eegclass.studies.usual_store", lambda out: Store(None))
    main(["study", str(tmp_path), "--classes", "left", "right", "--permutations", "0"])
    assert capsys.readouterr().err.startswith("Note: All runs of each participant are pooled: 1,")
