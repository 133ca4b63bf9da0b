import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eegclass.errors import InputError
from eegclass.recordings import from_mne
from eegclass.recordings.channels import Stated, identify
from tests.recordings import writers as w

KINDS = {
    "eeg": ["C3", "EEG 001", "E17", "Ch5", "M1", "EEG Fpz-Cz", "EEG-C4", "T3-LE", "POz"],
    "marker": ["Marker", "Trigger", "STI 014", "TRG", "Event marker", "DIG DTRIG"],
    "eog": ["VEOG", "EOG-left", "hEOG", "LOC", "E1-M2"],
    "ecg": ["ECG", "EEG EKG1-REF"],
    "emg": ["EMG submental", "Chin1"],
    "motion": ["Accel X", "ACC_Z", "GyroY", "x_dir"],
    "counter": ["COUNTER", "Sample Index", "timestamps"],
    "spare": ["Right AUX", "EXG1", "BIP3"],
    "other": ["Resp oro-nasal", "GSR1", "SpO2", "VREF", "CQ_AF3"],
}


def recording_of(tmp_path, labels, **reading):
    signals = dict(zip(labels, w.noise(len(labels), 100), strict=True))
    return w.opened(w.write_edf(tmp_path / "a.edf", signals, seconds=1), **reading)


def positions(recording):
    return {channel.name: channel.position for channel in recording.channels}


def test_kinds_in_a_file_that_calls_everything_eeg(tmp_path):
    expected = {label: kind for kind, labels in KINDS.items() for label in labels}
    assert {c.label: c.kind for c in recording_of(tmp_path, expected).channels} == expected


def test_names_are_cleaned_and_placed_as_mne_places_them(tmp_path):
    labels = ["C3..", "Fc5.", "EEG Fp1-REF", "FCZ", "eeg o2-le"]
    found = positions(recording_of(tmp_path, labels))
    assert list(found) == ["C3", "FC5", "Fp1", "FCz", "O2"]
    montage = mne.channels.make_standard_montage("spherical_1005", head_size=0.095)
    for name, position in found.items():
        assert position == pytest.approx(montage.get_positions()["ch_pos"][name], abs=1e-4)


@given(st.lists(st.text(max_size=6) | st.sampled_from(["Cz", "CZ.", "Cz (2)"]), max_size=8))
def test_names_are_unique_and_never_empty(labels):
    names = [channel.name.casefold() for channel in identify([Stated(each) for each in labels])]
    assert len(set(names) - {""}) == len(labels)


def test_biosemi_a1_is_not_the_ear(tmp_path):
    cap = [f"{bank}{number}" for bank in "ABCD" for number in range(1, 33)]
    assert positions(recording_of(tmp_path, cap))["A1"] == pytest.approx((0, 0, 0.095), abs=1e-3)
    assert not any(positions(recording_of(tmp_path, cap[:70])).values())
    assert positions(recording_of(tmp_path, ["A1", "A2", "Cz"]))["A1"][0] < -0.09


def test_the_files_own_positions_come_first():
    montage = mne.channels.make_standard_montage("GSN-HydroCel-32")
    found = positions(from_mne(w.make_raw(montage.ch_names).set_montage(montage, verbose="error")))
    assert found["Cz"][2] > 0.08
    assert found["E1"][0] < 0 < found["E1"][1]  # left and frontal on this net
    assert np.median(np.linalg.norm(list(found.values()), axis=1)) == pytest.approx(0.095)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cap.csv", "Name;X;Y;Z\nleft;-90,0;0;0\nFRONT;0;90,0;0\ntop;0;0;90\n"),
        ("cap.txt", "left -1 0 0\nfront 0 1 0\ntop 0 0 1\n"),
        ("cap.SFP", "left -9 0 0\nfront 0 9 0\ntop 0 0 9\n"),
        ("cap.locs", "1 -90 0.5 left\n2 0 0.5 front\n3 0 0 top\n"),
    ],
)
def test_positions_files(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    found = positions(recording_of(tmp_path, ["left", "front", "top"], positions=tmp_path / name))
    np.testing.assert_allclose(list(found.values()), np.diag([-1, 1, 1]) * 0.095, atol=1e-6)
    with pytest.raises(InputError, match="no position for any channel"):
        recording_of(tmp_path, ["C3"], positions=tmp_path / name)


@pytest.mark.parametrize("mirrored", [False, True])
def test_positions_with_the_nose_on_x_are_turned_and_wrong_ones_set_aside(tmp_path, mirrored):
    names = ["Fp1", "Fp2", "T7", "T8", "O1", "O2", "Cz"]
    usual = positions(recording_of(tmp_path, names))
    rows = [f"{n},{y},{x if mirrored else -x},{z}" for n, (x, y, z) in usual.items()]
    (tmp_path / "cap.csv").write_text("\n".join(["name,x,y,z", *rows]), encoding="utf-8")
    recording = recording_of(tmp_path, names, positions=tmp_path / "cap.csv")
    np.testing.assert_allclose(list(positions(recording).values()), list(usual.values()), atol=1e-4)
    assert bool(recording.notes) == mirrored


def test_a_flat_layout_is_refused_for_what_it_lacks(tmp_path):
    (tmp_path / "cap.csv").write_text("name,x,y\nC3,-0.5,0\nC4,0.5,0\n", encoding="utf-8")
    with pytest.raises(InputError, match=r'cap\.csv has no column "z"'):
        recording_of(tmp_path, ["C3", "C4"], positions=tmp_path / "cap.csv")
