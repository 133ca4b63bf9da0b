"""Editors and formatters reorder keys, so no saved format may depend on their order."""

import json
import tomllib

import numpy as np
import pytest
import tomli_w

from eegclass.errors import InputError
from eegclass.output.saving import LEDGER, save_folder
from eegclass.output.tables import each_auc_table
from eegclass.project.storage import Project, load_project, save_project
from eegclass.project.workspace import Pin, Workspace
from eegclass.settings.file import make_request, read_settings, settings_text
from eegclass.settings.request import StudyChoices
from tests.studies.people import crowd, studied


@pytest.fixture(params=[sorted, reversed])
def reorder(request):
    def reordered(value):
        if isinstance(value, dict):
            return {key: reordered(value[key]) for key in request.param(value)}
        return list(map(reordered, value)) if isinstance(value, list) else value

    return reordered


@pytest.fixture
def analysis(tmp_path):
    files = [tmp_path / name for name in ("z.edf", "a.edf")]
    options = {"classes": ["z=T2,T1", "a"], "combine": ["Pz+Cz", "C3+C4"]}
    return make_request(files=files, bad_trials={files[0]: [2], files[1]: [1]}, **options)


def test_a_project(analysis, reorder, tmp_path):
    pin = Pin(request=analysis, row="x", channels=("Pz", "Cz"), features="both", classifier="lda")
    workspace = Workspace(pins=(pin,)).with_request(analysis, "logistic")
    project = Project(workspace=workspace, selected=("Pz", "Cz"))
    save_project(project, path := tmp_path / "work.eegclass")
    path.write_text(json.dumps(reorder(json.loads(path.read_bytes()))), encoding="utf-8")
    assert load_project(path) == project


def test_settings(analysis, reorder, tmp_path):
    text = settings_text(analysis, tmp_path, StudyChoices(design="between", groups=("z", "a")))
    path = tmp_path / "settings.toml"
    path.write_text(tomli_w.dumps(reorder(tomllib.loads(text))), encoding="utf-8")
    assert make_request(path, files=sorted(analysis.files)) == analysis
    assert read_settings(path).study["groups"] == ("z", "a")


def test_of_two_names_for_one_setting_the_later_does_not_win(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('test = "a.edf"\ntest_files = "b.edf"', encoding="utf-8")
    with pytest.raises(InputError, match="one setting"):
        read_settings(path)


def test_a_studys_store(reorder, tmp_path):
    crowd(tmp_path / "data", 2)
    first = studied(tmp_path / "data", store=tmp_path / "store")
    for path in (tmp_path / "store").iterdir():
        with np.load(path) as entry:
            parts = reorder(dict(entry))
        about = json.dumps(reorder(json.loads(parts["about"].tobytes())))
        np.savez(path, **parts | {"about": np.frombuffer(about.encode(), np.uint8)})
    again = studied(tmp_path / "data", store=tmp_path / "store")
    assert again.reused == 2 and each_auc_table(again).rows == each_auc_table(first).rows


def test_a_ledger(reorder, tmp_path):
    save_folder({"m": b"1", "z": b"2", "a": b"3"}, tmp_path, kind="run")
    ledger = tmp_path / LEDGER
    ledger.write_text(json.dumps(reorder(json.loads(ledger.read_bytes()))), encoding="utf-8")
    save_folder({"z": b"4"}, tmp_path, kind="run")
    assert {path.name for path in tmp_path.iterdir()} == {"z", LEDGER}
