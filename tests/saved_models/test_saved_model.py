import argparse
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from eegclass.cli import apply
from eegclass.comparison import Pipeline
from eegclass.comparison.final_model import fit_combined, fit_model
from eegclass.errors import InputError
from eegclass.recordings import Channel, from_mne, simulate
from eegclass.recordings.simulation import simulate_raw
from eegclass.saved_models.applying import apply_model, open_for_model
from eegclass.saved_models.format import load_model, model_bytes, save_model
from eegclass.saved_models.saving import saved_model
from eegclass.settings.file import make_request
from tests.comparison.planting import pipeline_of, planted, row_of, wave
from tests.saved_models.damaging import assert_scores_or_is_refused_plainly
from tests.trials.building import epochs, noise, recording


def trained(pipeline, row="all decorrelated", features="both"):
    """The saved model, and the log-odds of its training trials."""
    if row == "combined":
        combined = fit_combined(pipeline, pipeline.rows[0], features)
        log_odds = combined.stack.log_odds(pipeline.expert_features())
        return saved_model(pipeline, pipeline.rows[0], features), log_odds
    model = fit_model(pipeline, row_of(pipeline, row), features)
    return saved_model(pipeline, model.result.row, features), model.equation.logits(model.inputs)


def with_channels(source, order, names=None):
    channels = [source.channels[i] for i in order]
    return replace(
        source,
        channels=tuple(map(Channel, names)) if names else tuple(channels),
        read=lambda picks, start, stop: source.read([order[i] for i in picks], start, stop),
    )


def renamed(source, name):
    return replace(source, events=replace(source.events, name=tuple(map(name, source.events.name))))


def flat_c4():
    signal = noise()
    signal[2] = 0
    return recording(signal)


def blocks(short=False):
    lengths = [14, 1.5 if short else 12]
    return recording(noise(200), [(3 + 16 * k, "AB"[k % 2], lengths[k % 2]) for k in range(12)])


def files():
    return [recording(noise(seed=s), [], path=f"{n}.edf") for s, n in enumerate(["open", "shut"])]


CASES = {
    "plain": (lambda: [planted(wave)], {}),
    "one channel": (lambda: [planted(wave)], {"row": "Cz", "features": "spectrum"}),
    "cleaned": (
        lambda: [planted(wave, rate=250)],
        {"band": (0.5, 30), "notch": 50, "baseline": (-0.2, 0), "tmin": -0.1, "tmax": 0.633},
    ),
    "raw": (lambda: [planted(wave)], {"filter": False, "clip": False, "every_bin": True}),
    "rejecting": (lambda: [planted(wave)], {"reject": 55, "reference": "average"}),
    "average of more": (lambda: [flat_c4()], {"reference": "average", "channels": ["Cz", "Pz"]}),
    "named reference": (lambda: [planted(wave)], {"reference": "pz", "bad_channels": "C3"}),
    "laplacian": (
        lambda: [simulate(trials=20, channels=9)],
        {"reference": "laplacian", "row": "Fz"},
    ),
    "regression and repair": (
        lambda: [simulate(trials=20, channels=16)],
        {"eyes": "regress", "repair": True, "bad_channels": "F3", "reference": "average"},
    ),
    "ica": (lambda: [simulate(trials=30, channels=16)], {"eyes": "ica", "reject": "auto"}),
    "merged": (lambda: [planted(wave, "ABC")], {"classes": ["C", "rest=a,b"], "derive": "pca"}),
    "three classes": (lambda: [planted(wave, "ABC")], {"classes": list("CAB")}),
    "two rates": (lambda: [planted(wave), planted(wave, rate=128, seed=1, path="b.edf")], {}),
    "long events": (lambda: [blocks()], {"tmin": 1, "piece": 3}),
    "long and short": (lambda: [blocks(short=True)], {"tmin": 0.3}),
    "files": (files, {"class_from": "file"}),
    "files with a window": (files, {"class_from": "file", "tmin": 1, "tmax": 4}),
    "epochs": (lambda: [epochs(noise(), 200, 50)], {"tmin": -0.2}),
}
CASES |= {
    f"combined, {name}": (CASES[name][0], CASES[name][1] | {"row": "combined"})
    for name in (
        *("one channel", "cleaned", "raw", "rejecting", "average of more"),
        *("regression and repair", "three classes", "two rates", "long events", "files"),
    )
}


@pytest.mark.parametrize("case", CASES)
def test_a_model_reproduces_its_training_log_odds(case, tmp_path):
    make, options = CASES[case]
    cell = {name: options[name] for name in ("row", "features") if name in options}
    pipeline = pipeline_of(*make(), **{n: v for n, v in options.items() if n not in cell})
    model, logits = trained(pipeline, **cell)
    save_model(model, tmp_path / "model.json")
    prediction = apply_model(load_model(tmp_path / "model.json"), pipeline.recordings)
    assert prediction.scores == pytest.approx(logits, abs=2e-4)
    assert prediction.labelled and (prediction.trials.label == pipeline.trials.label).all()


@pytest.fixture(scope="module")
def model():
    return trained(pipeline_of(planted(wave), reference="average"))[0]


@pytest.fixture(scope="module")
def new():
    return planted(wave, seed=5, path="new.edf")


def test_a_new_recording_gets_its_auc(model, new):
    prediction = apply_model(model, [new])
    expected = roc_auc_score([name == "B" for name in new.events.name], prediction.scores[0])
    assert prediction.result.auc == pytest.approx(expected) and expected > 0.9
    assert prediction.interval[0] < expected <= prediction.interval[1]


def test_order_letter_case_and_further_channels_change_nothing(model, new):
    other = with_channels(new, [3, 0, 2, 1, 0], ["PZ", "c3", "C4", "CZ", "Oz"])
    expected = apply_model(model, [new]).scores
    assert apply_model(model, [other]).scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rate", [100, 250, 512])
def test_another_sampling_rate_gives_the_same_scores(rate):
    def sampled(rate):
        random = np.random.default_rng(0)
        hertz, phase = random.uniform(0.5, 30, (4, 80, 1)), random.uniform(0, 7, (4, 80, 1))
        signal = np.sin(2 * np.pi * hertz * np.arange(60 * rate) / rate + phase).sum(1)
        return recording(signal, rate=rate)

    model, logits = trained(pipeline_of(sampled(128), band=(1, 30)))
    assert apply_model(model, [sampled(rate)]).scores == pytest.approx(logits, abs=0.03)
    with pytest.raises(InputError, match="sampled at 64 Hz, too slowly"):
        apply_model(model, [sampled(64)])


def test_missing_channels_are_refused(model, new):
    with pytest.raises(
        InputError, match=r"new.edf lacks 2 channels that the model needs: C4 and Pz"
    ):
        apply_model(model, [new, with_channels(new, [0, 1])])
    with pytest.raises(InputError, match=r"needs C4 \(flat\)"):
        apply_model(model, [flat_c4()])
    alone = trained(pipeline_of(planted(wave), reference="average"), "Cz")[0]
    with pytest.raises(InputError, match="needs for its reference: Pz"):
        apply_model(alone, [with_channels(new, [0, 1, 2])])
    alone = trained(pipeline_of(planted(wave)), "Cz")[0]
    assert apply_model(alone, [with_channels(new, [1])]).result.auc > 0.9


def test_a_model_repairs_the_channels_that_are_bad_in_a_new_recording():
    model = trained(pipeline_of(simulate(trials=60), repair=True, reference="average"))[0]
    raw = simulate_raw(trials=30, seed=1)
    intact = apply_model(model, [from_mne(raw)]).scores
    raw._data[raw.ch_names.index("F3")] = 0
    prediction = apply_model(model, [from_mne(raw)])
    assert "Interpolated F3 (flat)." in prediction.notes
    assert np.corrcoef(intact, prediction.scores)[0, 1] > 0.9


def test_a_model_that_rejects_every_trial_says_so(new):
    model = trained(pipeline_of(planted(wave), reject=200))[0]
    with pytest.raises(InputError, match=r"over 200 µV\. Check the unit"):
        apply_model(model, [replace(new, read=lambda *span: 1000 * new.read(*span))])


def test_events_of_other_names_are_scored_without_labels_or_as_told(model, new):
    known, other = apply_model(model, [new]), renamed(new, {"A": "x", "B": "y"}.get)
    unlabelled = apply_model(model, [other])
    assert not unlabelled.labelled and unlabelled.result is None
    assert unlabelled.events == other.events.name and "--classes" in unlabelled.notes[0]
    assert unlabelled.scores == pytest.approx(known.scores)
    assert apply_model(model, [other], ["x", "y"]).result.auc == known.result.auc
    some = apply_model(model, [other], at=["y"])
    assert some.scores == pytest.approx(known.scores[:, known.trials.label == 1], abs=1e-4)
    with pytest.raises(InputError, match="each of A and B"):
        apply_model(model, [other], ["x"])


def test_one_class_alone_has_scores_but_no_auc(model, new):
    prediction = apply_model(model, [renamed(new, {"A": "other", "B": "b"}.get)])
    assert prediction.trials.label.tolist() == [1] * 30 and prediction.result is None
    assert "no trial of A" in prediction.notes[-1]


def test_without_events_pieces_are_scored_as_trials_would_be():
    pipeline = pipeline_of(planted(wave), tmin=0.5, tmax=1.5, baseline=(0.6, 0.9))
    model, logits = trained(pipeline)
    source = pipeline.recordings[0]
    shifted = recording(source.read(range(4), 50, source.samples), [])
    prediction = apply_model(model, [shifted])
    assert not prediction.labelled and "piece by piece" in prediction.notes[0]
    assert prediction.scores[:, 4:124:2] == pytest.approx(logits, abs=1e-3)


def test_a_wrong_unit_is_noticed(model, new):
    larger = replace(new, read=lambda *span: 1000 * new.read(*span))
    assert "Check the unit" in apply_model(model, [larger]).notes[-1]
    assert not apply_model(model, [new]).notes


def test_the_file_says_nothing_of_the_recordings():
    source = planted(wave, path="clinic/patient-17.edf")
    text = model_bytes(trained(pipeline_of(replace(source, notes=("born 1970",))))[0]).decode()
    assert json.loads(text)["format"] == 2
    assert not any(word in text for word in ("clinic", "patient", "born", ".edf"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "later eegclass"),
        ({"format": 1}, "features are missing"),
        ({"format": None}, "no format version"),
        ({"kind": "project"}, "not an eegclass model"),
        ({"weights": [[1, 2]]}, '"weights" should hold 1 × 180 numbers'),
        ({"intercept": [float("nan")]}, "finite"),
        ({"intercept": [1e300]}, "intercept cannot be"),
        ({"channels": ["C3"] * 4}, "named twice"),
        ({"window": {"rate": 100, "tmin": 0, "samples": 99, "pieces": False}}, "do not fit"),
    ],
)
def test_a_damaged_file_is_refused_plainly(model, tmp_path, change, message):
    (tmp_path / "m.json").write_text(
        json.dumps(json.loads(model_bytes(model)) | change), encoding="utf-8"
    )
    with pytest.raises(InputError, match=f"m.json.*{message}"):
        load_model(tmp_path / "m.json")


def test_saving_replaces_a_model_and_nothing_else(model, tmp_path):
    save_model(model.model_copy(update={"row": "earlier"}), tmp_path / "m.json")
    save_model(model, tmp_path / "m.json")
    assert model_bytes(load_model(tmp_path / "m.json")) == model_bytes(model)
    (tmp_path / "sidecar.json").write_text("{}", encoding="utf-8")
    with pytest.raises(InputError, match="Choose another name"):
        save_model(model, tmp_path / "sidecar.json")
    assert (tmp_path / "sidecar.json").read_text(encoding="utf-8") == "{}"


@pytest.mark.parametrize("content", [b"", b"[]", b'{"kind": "eegclass mo', b"\x80\x04\x95\xff"])
def test_other_files_are_no_models(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match="not an eegclass model"):
        load_model(tmp_path / "m.json")


@given(st.data())
def test_any_edit_scores_or_gives_a_plain_message(model, new, tmp_path_factory, data):
    assert_scores_or_is_refused_plainly(model, new, tmp_path_factory.getbasetemp(), data)


def run(*words):
    parser = argparse.ArgumentParser()
    apply.add_arguments(parser)
    apply.run(parser.parse_intermixed_args(list(map(str, words))))


def test_the_command_writes_scores_and_the_auc(tmp_path, capsys):
    paths = [tmp_path / f"{name}_raw.fif" for name in ("first", "second", "bare")]
    for seed, path in enumerate(paths):
        raw = simulate_raw(trials=40, channels=8, strength=30, seed=seed)
        (raw.set_annotations(None) if seed == 2 else raw).save(path, verbose="error")
    save_model(trained(Pipeline(make_request(files=paths[0])))[0], tmp_path / "m.json")
    run(tmp_path / "m.json", paths[1], "--out", tmp_path)
    scores, table = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("scores", "auc"))
    expected = roc_auc_score(scores["class"] == "target", scores.probability)
    assert table.auc[0] == pytest.approx(expected)
    assert f"40 trials scored. AUC {expected:.3f}" in capsys.readouterr().out
    run(tmp_path / "m.json", paths[2], "--out", tmp_path)
    assert pd.read_csv(tmp_path / "auc.csv").auc.isna().all()
    run(tmp_path / "m.json", paths[1])
    assert f"{scores.probability[39]:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (["physionet/S007R04.edf"], {"classes": ["T1", "T2"], "preset": "motor"}),
        (["muse/p300/run1.csv"], {"preset": "evoked", "unit": "mV"}),
        (["eeglab/eeglab_data.set"], {"class_from": "position"}),
        (["physionet/S001R01.edf", "physionet/S001R02.edf"], {"class_from": "file"}),
    ],
)
def test_real_recordings_reproduce_their_log_odds(data, files, options):
    paths = [data / name for name in files]
    model, logits = trained(Pipeline(make_request(files=paths, **options)))
    prediction = apply_model(model, open_for_model(model, paths))
    assert prediction.labelled and prediction.scores == pytest.approx(logits, abs=1e-3)


@pytest.mark.parametrize(("row", "tmax"), [("all decorrelated", 0.8), ("Cz", 0.8), ("Cz", 0.1)])
def test_a_training_recording_gets_scores_but_no_auc(row, tmax):
    own, other = recording(), recording(noise(seed=1), path="other.edf")
    model, logits = trained(pipeline_of(own, tmax=tmax), row)
    prediction = apply_model(model, [other, own])
    assert prediction.scores[:, 20:] == pytest.approx(logits, abs=1e-4)
    assert prediction.result is None and "AUC" not in prediction.summary
    assert "trained on trials of a.edf, and" in prediction.notes[-1]
    assert apply_model(model, [other]).result


def test_a_model_knows_a_processed_copy_but_not_its_test_file():
    other = recording(noise(seed=1), path="other.edf")
    request = make_request(classes=["A", "B"])
    model, _ = trained(Pipeline(request, in_memory=[recording()], test_in_memory=[other]))
    copy = recording(
        np.apply_along_axis(np.convolve, 1, noise() - noise()[0] / 2, [1, 2, 1], "same")
    )
    assert apply_model(model, [copy]).result is None
    assert apply_model(model, [other]).result
