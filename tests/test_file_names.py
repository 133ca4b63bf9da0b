"""File names that are not UTF-8, as from a zip file that was made on Windows."""

import os
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eegclass
from eegclass.files import utf8, with_stray_bytes
from eegclass.output.repeating import command_text
from eegclass.saved_models.format import load_model
from eegclass.settings.file import make_request, settings_text
from eegclass.table import Table, table_bytes
from tests.studies.people import QUICK, record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
NAME, SPELLED = "M\udcfcller", "M<0xFC>ller"


@given(st.binary())
def test_any_name_survives_a_text_file(name):
    assert os.fsencode(with_stray_bytes(utf8(os.fsdecode(name)).decode())) == name


def test_every_kind_of_table_spells_the_name_out():
    table = Table("files", [NAME], [[NAME]])
    with zipfile.ZipFile(BytesIO(table_bytes(table, "xlsx"))) as book:
        assert book.read("xl/worksheets/sheet1.xml").count(b"M&lt;0xFC&gt;ller") == 2
    assert table_bytes(table, "tex").count(rb"M\textless{}0xFC") == 2
    assert table.csv().decode() == table.pasted() == f"{SPELLED}\n{SPELLED}\n"
    assert table.frame().to_dict("list") == {SPELLED: [SPELLED]}


def test_settings_keep_files_marks_and_classes(tmp_path):
    file, tested = tmp_path / f"{NAME}.edf", tmp_path / NAME / "b.edf"
    file.touch()
    request = make_request(files=file, test=tested, classes=[NAME, "b"], bad_trials={file: [2]})
    (tmp_path / "settings.toml").write_text(settings_text(request, tmp_path), encoding="utf-8")
    assert make_request(tmp_path / "settings.toml", files=file) == request


def test_a_copied_command_names_the_same_file(tmp_path):
    file = tmp_path / f"{NAME}'s.edf"
    word = command_text(make_request(files=file)).partition(" run ")[2]
    assert subprocess.check_output(["bash", "-c", f"printf %s {word}".encode()]) == bytes(file)


def test_a_run_writes_its_folder_and_its_report(tmp_path):
    files = [record(tmp_path / f"{name}_raw.fif", seed) for seed, name in enumerate([NAME, "b"])]
    options = QUICK | {"classes": None, "class_from": "file"}
    result = eegclass.compare(files, out=tmp_path / NAME, report=True, **options)
    result.save_model(tmp_path / "model.json")
    assert NAME in load_model(tmp_path / "model.json").classes[0].name
    for name in "scores.csv", "report.html":
        assert "0xFC" in (tmp_path / NAME / name).read_text(encoding="utf-8")


def test_a_study_is_repeated_from_its_own_table(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # threads start sooner
    for seed, name in enumerate([NAME, "Meier"]):
        record(tmp_path / "data" / name / "eeg_raw.fif", seed)
    out = tmp_path / "out"
    first = eegclass.study(tmp_path / "data", out=out, report=True, **QUICK)
    again = eegclass.study(out / "files.csv", settings=out / "settings.toml", store=False)
    assert set(first.table.subject) == {SPELLED, "Meier"} and not again.problems
    assert dict(zip(again.table.subject, again.table.auc, strict=True)) == dict(
        zip(first.table.subject, first.table.auc, strict=True)
    )
