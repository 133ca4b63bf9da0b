import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eegclass
from eegclass.cli import main
from eegclass.comparison.results import class_probabilities
from eegclass.errors import InputError
from eegclass.recordings.simulation import simulate_raw
from eegclass.saved_models import format as model_format
from eegclass.saved_models.applying import apply_model
from eegclass.saved_models.format import load_model, model_bytes, save_model
from eegclass.saved_models.saving import saved_model
from tests.comparison.planting import pipeline_of, planted, row_of, wave
from tests.saved_models.damaging import assert_scores_or_is_refused_plainly


@pytest.fixture(scope="module")
def model():
    pipeline = pipeline_of(planted(wave))
    return saved_model(pipeline, pipeline.rows[0], "both")


@pytest.fixture(scope="module")
def new():
    return planted(wave, trials=20, seed=5, path="new.edf")


@pytest.mark.parametrize(
    ("row", "features", "classes"),
    [
        ("combined", "both", "AB"),
        ("combined", "waveform", "ABC"),
        ("combined", "spectrum", "AB"),
        ("best channel", "both", "AB"),
    ],
)
def test_a_held_out_file_gets_the_probabilities_that_testing_on_it_gives(
    row, features, classes, tmp_path
):
    other = planted(wave, classes, trials=21, seed=5, path="new.edf")
    options = {"classes": list(classes), "reference": "average"}
    own = planted(wave, classes)
    testing, training = pipeline_of(own, tested=[other], **options), pipeline_of(own, **options)
    (tested,) = testing.score([row_of(testing, row)], features, "logistic")
    for pipeline in testing, training:
        save_model(saved_model(pipeline, row_of(pipeline, row), features), tmp_path / "m.json")
        prediction = apply_model(load_model(tmp_path / "m.json"), [other])
        expected = class_probabilities(tested.log_odds)
        assert prediction.probability == pytest.approx(expected, abs=1e-4)
        assert prediction.result.auc == pytest.approx(tested.auc, abs=0.01)


def test_the_combined_model_is_saved_unless_another_row_is_named(tmp_path, capsys):
    raw, path = simulate_raw(trials=30, channels=4, strength=30), tmp_path / "m.json"
    result = eegclass.compare(raw, permutations=0)
    assert result.save_model(path) == load_model(path).row == "combined"
    raw.save(tmp_path / "a_raw.fif", verbose="error")
    best = result.save_model(path, "best channel")
    assert load_model(path).channels == (best,)
    words = ["--permutations", "0", "--rows", "best channel", "--save-model", str(path)]
    main(["run", str(tmp_path / "a_raw.fif"), *words])
    assert f'"{best}", the best channel on all training trials' in capsys.readouterr().out


def test_the_best_channel_that_is_saved_is_the_planted_one():
    pipeline = pipeline_of(planted(wave))
    assert saved_model(pipeline, row_of(pipeline, "best channel"), "both").channels == ("Cz",)


@pytest.mark.parametrize("factor", [1e-3, 1, 1e3])
def test_a_wrong_unit_gets_a_note(model, new, factor):
    scaled = replace(new, read=lambda *where: factor * new.read(*where))
    notes = " ".join(apply_model(model, [scaled]).notes)
    assert ("outside the range" in notes) == (factor != 1)


def test_an_oversized_model_is_neither_saved_nor_read(model, tmp_path, monkeypatch):
    save_model(model, tmp_path / "m.json")
    monkeypatch.setattr(model_format, "LARGEST", 1000)
    with pytest.raises(InputError, match=r"m\.json is not an eegclass model, as none is larger"):
        load_model(tmp_path / "m.json")
    with pytest.raises(InputError, match="would be larger"):
        save_model(model, tmp_path / "other.json")
    assert not (tmp_path / "other.json").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda stack: stack.pop("recipe"),
        lambda stack: stack["weights"].pop(),
        lambda stack: stack.update(column="other", weights=[], shares=[]),
        lambda stack: stack["recipe"].update(samples=10**12),
        lambda stack: stack["recipe"].update(bins=10**9),
        lambda stack: stack["recipe"]["views"][2]["steps"][1].update(edges=[0, 10**10]),
        lambda stack: stack["recipe"]["views"][4]["steps"][1].update(matrix=[[1] * 4] * 50_000),
    ],
)
def test_damage_is_named_at_once(model, tmp_path, damage):
    values = json.loads(model_bytes(model))
    damage(values["stack"])
    (tmp_path / "m.json").write_text(json.dumps(values), encoding="utf-8")
    with pytest.raises(InputError, match=r"m\.json is damaged.*Save the model again"):
        load_model(tmp_path / "m.json")


@given(st.data())
def test_any_edit_scores_or_gives_a_plain_message(model, new, tmp_path_factory, data):
    assert_scores_or_is_refused_plainly(model, new, tmp_path_factory.getbasetemp(), data, "stack")
