"""Files as each release wrote them. They are never regenerated."""

import json
from pathlib import Path

import eegclass
from eegclass.analysis.model_file import load_model
from eegclass.project.storage import load_project
from eegclass.recordings.simulation import simulate_raw
from eegclass.settings.file import make_request

HERE = Path(__file__).parent


def is_as_saved(request):
    settings = request.settings
    return (request.classes, settings.band, settings.tmax, settings.folds, settings.channels) == (
        ("left", "right"),
        (2, 30),
        1.5,
        4,
        ("C3", "C4"),
    )


def test_project_1():
    project = load_project(HERE / "project-1.eegclass")
    request, (pin,) = project.workspace.request(), project.workspace.pins
    assert is_as_saved(request) and is_as_saved(pin.request)
    assert request.files == pin.request.files == (HERE / "a_raw.fif",)
    assert (request.marks[0].channels, request.marks[0].trials) == (("Fp1",), (4.5,))
    assert (pin.row, pin.features, project.selected) == ("C3", "spectrum", ("C3",))
    assert request.settings.combine == ("motor=C3+C4",)


def test_settings_1():
    assert is_as_saved(make_request(HERE / "settings-1.toml"))


def test_model_1():
    path = HERE / "model-1.json"
    assert list(load_model(path).weights[0]) == json.loads(path.read_bytes())["weights"][0]
    assert len(eegclass.apply(path, simulate_raw("power", trials=20, seed=2)).table) == 20
