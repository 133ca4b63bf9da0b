"""What a new version of MNE could change without notice."""

import ast
from pathlib import Path

import mne
import numpy as np
import pytest

import eegclass
from eegclass.recordings import mne_private
from tests.recordings import vendor_writers as v
from tests.recordings import writers as w


def test_stated_units(tmp_path):
    raw = mne.io.read_raw_edf(w.write_edf(tmp_path / "a.edf", unit="mV"), verbose="error")
    assert mne_private.stated_units(raw) == {"C3": "mV", "Cz": "mV", "C4": "mV"}
    assert mne_private.stated_units(w.make_raw()) == {}


def test_neuroscan_blocks(tmp_path):
    values = (w.noise(4) * 10).round()
    path = w.write_neuroscan(tmp_path / "a.cnt", values, 16, 1000, block=8)
    with pytest.warns(RuntimeWarning, match="meas date"):
        raw = mne.io.read_raw_cnt(path, data_format="int16", verbose="warning")
    assert mne_private.neuroscan_block(raw) == 8
    mne_private.set_neuroscan_block(raw, 1)
    assert raw.get_data() * 1e7 == pytest.approx(values, abs=0.01)


def test_mff_spans(tmp_path):
    path = v.mff(tmp_path / "a.mff", w.noise(), [(100, 1)], pauses=[(300, 20)])
    starts, stops = mne_private.mff_recorded_spans(mne.io.read_raw_egi(path, verbose="error"))
    assert (starts.tolist(), stops.tolist()) == ([0, 2300], [300, 3000])


def test_fif_content(tmp_path):
    epochs = mne.make_fixed_length_epochs(w.make_raw(), preload=True, verbose="error")
    files = {"a_raw.fif": w.make_raw(), "a-epo.fif": epochs, "a-ave.fif": epochs.average()}
    for name, data in files.items():
        data.save(tmp_path / name, verbose="error")
    found = [mne_private.fif_content(tmp_path / name) for name in files]
    assert found == ["raw", "epochs", "other"]


def test_fif_has_annotations(tmp_path):
    mne.Annotations([1], [0], ["a"]).save(tmp_path / "a-annot.fif")
    mne.write_events(tmp_path / "a-eve.fif", np.array([[100, 0, 1]]))
    assert mne_private.fif_has_annotations(tmp_path / "a-annot.fif")
    assert not mne_private.fif_has_annotations(tmp_path / "a-eve.fif")


def test_fif_continuation(tmp_path):
    first, second = w.make_raw(samples=10_000).save(
        tmp_path / "a_raw.fif", split_size=2**20 + 80_000, verbose="error"
    )
    assert mne_private.fif_continuation(first) == second
    assert mne_private.fif_continuation(second) is None
    assert (w.opened(first).samples, w.opened(first).notes) == (10_000, ())
    second.unlink()
    assert f"{second.name}, which is missing" in w.opened(first).notes[0]


def test_no_other_file_uses_what_is_private_to_mne():
    def is_private(name):
        return name.startswith("_") and not name.startswith("__")

    objects = [w.make_raw(), w.make_raw().info, w.make_raw().annotations, mne.Epochs]
    private = {name for each in objects for name in dir(each) if is_private(name)}
    users = set()
    for file in Path(eegclass.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr in private:
                if ast.unparse(node.value) not in ("self", "super()"):
                    users.add(file.name)
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("mne"):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
                if any(map(is_private, names)):
                    users.add(file.name)
    assert users == {"mne_private.py"}
