"""Arrays as people save them, each with a signal and classes that the test knows."""

from itertools import permutations

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from eegclass.errors import InputError, UncertainLayout
from eegclass.recordings import find_recordings, open_recording
from eegclass.recordings.arrays.variables import similar_files
from eegclass.settings import Reading

X = np.random.default_rng(0).normal(0, 10, (20, 3, 50)).astype(np.float32)
Y = np.arange(20) % 2
NAMES = ["C3", "Cz", "C4"]
LONG = X.transpose(1, 0, 2).reshape(3, -1)
CLASSES = tuple(map(str, Y))


def cells(values):
    array = np.empty(len(values), object)
    for place, value in enumerate(values):
        array[place] = value
    return array


def save_v73(path, variables):
    """As MATLAB does: HDF5 after a header, with axes reversed and cells as references."""

    def write(group, name, value):
        if isinstance(value, dict):
            made, kind = group.create_group(name), "struct"
            for key, part in value.items():
                write(made, key, part)
        elif isinstance(value, str):
            made = group.create_dataset(name, data=np.uint16([[ord(c)] for c in value]))
            kind = "char"
        elif np.asarray(value).dtype == object:
            store = group.file.require_group("#refs#")
            links = [[write(store, str(len(store)), part).ref] for part in value]
            made, kind = group.create_dataset(name, data=links, dtype=h5py.ref_dtype), "cell"
        else:
            made = group.create_dataset(name, data=np.atleast_2d(value).T.astype(float))
            kind = "double"
        made.attrs["MATLAB_class"] = np.bytes_(kind)
        return made

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")


@pytest.fixture(params=[savemat, save_v73], ids=["v5", "v7.3"])
def mat(request, tmp_path):
    def opened(variables, **reading):
        request.param(tmp_path / "a.mat", variables)
        return open_recording(tmp_path / "a.mat", Reading(**reading))

    return opened


@pytest.fixture
def npz(tmp_path):
    def opened(variables, **reading):
        np.savez(tmp_path / "a.npz", **variables)
        return open_recording(tmp_path / "a.npz", Reading(**reading))

    return opened


def signal(recording):
    return recording.read(range(len(recording.channels)), 0, recording.samples)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_names_and_labels_tell_the_axes(order, npz):
    found = npz({"X": X.transpose(order), "y": Y, "sfreq": 100, "ch_names": NAMES})
    assert (found.rate, found.epoched, found.events.name) == (100, True, CLASSES)
    assert [channel.name for channel in found.channels] == NAMES
    np.testing.assert_array_equal(signal(found), LONG)


def test_the_training_set_of_a_competition(mat):
    variables = {"x_train": X.T, "x_test": X.T + 1, "y_train": Y, "clab": cells(NAMES)}
    with pytest.raises(UncertainLayout, match=r"x_train \(50 × 3 × 20\).*--rate"):
        mat(variables)
    found = mat(variables, rate=100)
    np.testing.assert_array_equal(signal(found), LONG)
    assert found.events.name == CLASSES
    assert any("x_test" in note for note in found.notes)
    assert not mat(variables, rate=100, data="x_test", axes="time,channel,trial").events.name


def test_fieldtrip_trials_are_aligned_at_time_zero(mat):
    early = [5 * (trial % 2) for trial in range(20)]
    data = {
        "trial": cells([trial[:, skip:] for trial, skip in zip(X, early, strict=True)]),
        "time": cells([np.arange(skip - 10, 40) / 100 for skip in early]),
        "label": cells(NAMES),
        "fsample": 100.0,
        "trialinfo": np.column_stack([Y, np.arange(20) // 5]),
    }
    found = mat({"data": data})
    np.testing.assert_array_equal(signal(found), np.hstack(X[:, :, 5:]))
    assert found.events.sample[:2].tolist() == [5, 50]
    assert found.events.name == CLASSES
    assert len(mat({"data": data}, class_from="data.trialinfo.2").events.counts()) == 4


def test_a_continuous_fieldtrip_structure(mat):
    data = {"trial": cells([LONG]), "time": cells([np.arange(1000) / 100]), "label": cells(NAMES)}
    found = mat({"raw": data})
    assert (found.rate, found.epoched) == (100, False)
    np.testing.assert_array_equal(signal(found), LONG)


def test_bnci_runs_are_joined_with_a_break(mat):
    run = {"X": LONG.T, "fs": 100.0, "classes": cells(["left hand", "right hand"])}
    runs = [
        run | {"trial": [101, 501, 701], "y": [1, 2, 2]},
        run | {"trial": [201, 601], "y": [2, 1]},
    ]
    found = mat({"data": cells(runs)})
    assert found.breaks == (1000,)
    assert found.events.sample.tolist() == [100, 500, 700, 1200, 1600]
    assert [name[0] for name in found.events.name] == list("lrrrl")
    np.testing.assert_array_equal(signal(found), np.hstack([LONG, LONG]))


def test_berlin_counts_tenths_of_a_microvolt(tmp_path):
    variables = {
        "cnt": np.rint(LONG.T * 10).astype(np.int16),
        "mrk": {"pos": [101, 301, 501, 701], "y": [-1, 1, 1, np.nan]},
        "nfo": {"fs": 100, "clab": cells(NAMES), "classes": cells(["left", "foot"])},
    }
    savemat(tmp_path / "a.mat", variables)
    found = open_recording(tmp_path / "a.mat")
    np.testing.assert_allclose(signal(found), LONG, atol=0.051)
    assert found.events.sample.tolist() == [100, 300, 500]
    assert found.events.name == ("left", "foot", "foot")


def test_the_p300_speller(mat):
    flashing = np.tile(np.arange(50) % 25 < 5, (20, 1)).astype(float)
    targets = flashing * (np.arange(50) >= 25)
    variables = {"Signal": X.transpose(0, 2, 1), "Flashing": flashing, "StimulusType": targets}
    found = mat(variables, rate=240)
    np.testing.assert_array_equal(signal(found), LONG)
    assert found.events.sample.tolist() == list(range(0, 1000, 25))
    assert found.events.name == ("nontarget", "target") * 20


def test_a_trigger_for_each_sample(mat):
    trig = np.zeros(1000)
    trig[[100, 101, 400]] = 1, 1, -1
    found = mat({"y": LONG.T, "trig": trig, "fs": 256})
    assert (found.events.sample.tolist(), found.events.name) == ([100, 400], ("1", "-1"))
    np.testing.assert_array_equal(signal(found), LONG)


def test_a_state_for_each_sample_gives_spans(npz):
    found = npz({"X": LONG, "y": np.repeat([0, 1, 0, 1], 250), "fs": 100})
    assert (found.events.name, found.events.duration.tolist()) == (tuple("0101"), [2.5] * 4)


@pytest.mark.parametrize(
    ("variables", "asked", "answer"),
    [
        ({"X": X.repeat(7, 1), "y": Y}, "trial,time,channel or trial,channel,time", "axes"),
        ({"X": X}, r"X \(20 × 3 × 50\)", "axes"),
        ({"a": X, "b": X, "y": Y}, "which of a and b", "data"),
        ({"X": X, "y": Y, "labels": np.sort(Y)}, "labels or y", "labels"),
        ({"X": X, "hand": Y, "ch_names": NAMES, "times": np.arange(50)}, "hand", "labels"),
    ],
)
def test_what_is_uncertain_is_asked(npz, variables, asked, answer):
    with pytest.raises(UncertainLayout, match=asked) as raised:
        npz(variables, rate=100)
    assert raised.value.settings == (answer,)
    assert npz(variables, rate=100, **{answer: raised.value.choices[0]}).epoched


def test_the_smoothest_axis_is_offered_first_as_time(npz):
    with pytest.raises(UncertainLayout) as raised:
        npz({"X": np.tile(X, (1, 7, 1)).cumsum(axis=2).T, "y": Y})
    assert raised.value.choices == ("time,channel,trial", "channel,time,trial")


def test_class_names_eog_and_times(npz):
    extra = {"classes": ["rest", "move"], "eog": X[:, :1] * 2, "times": np.arange(-100, 400, 10)}
    found = npz({"X": X[:, None], "y": np.eye(2)[Y], "fs": 100, **extra})
    assert found.events.name[:2] == ("rest", "move")
    assert found.events.sample[:2].tolist() == [10, 60]
    assert [channel.kind for channel in found.channels] == ["eeg"] * 3 + ["eog"]


def test_codes_that_fit_the_names_in_two_ways_stay_codes(npz):
    found = npz({"X": X, "y": Y + 1, "fs": 100, "classes": ["a", "b", "c"]})
    assert set(found.events.name) == {"1", "2"}


def test_labels_from_a_file(tmp_path):
    np.save(tmp_path / "s1_X.npy", X)
    (tmp_path / "classes.csv").write_text("label\n" + "\n".join(CLASSES))
    reading = Reading(rate=100, labels=str(tmp_path / "classes.csv"))
    assert open_recording(tmp_path / "s1_X.npy", reading).events.name == CLASSES
    np.save(tmp_path / "s1_y.npy", 1 - Y)
    found = open_recording(tmp_path / "s1_X.npy", Reading(rate=100))
    assert (found.events.name[0], found.parts[-1].name) == ("1", "s1_y.npy")
    assert find_recordings([tmp_path]) == [tmp_path / "s1_X.npy"]
    np.save(tmp_path / "s1_y.npy", Y[1:])
    with pytest.raises(InputError, match="19 labels, but array has 20 trials"):
        open_recording(tmp_path / "s1_X.npy", Reading(rate=100, axes="epochs, channels, samples"))
    with pytest.raises(InputError, match="1 labels file for 2 recordings"):
        reading.for_each(2)


class Announcing:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


def test_nothing_is_unpickled(tmp_path, npz):
    np.save(tmp_path / "a.npy", cells([Announcing()]))
    with pytest.raises(InputError, match="holds no plain array"):
        open_recording(tmp_path / "a.npy")
    found = npz({"X": X, "y": Y, "fs": 100, "info": cells([Announcing()])})
    assert any("objects in info" in note for note in found.notes)


def test_arrays_beside_other_recordings_are_not_recordings(tmp_path):
    savemat(tmp_path / "behaviour.mat", {"log": X[0]})
    assert find_recordings([tmp_path]) == [tmp_path / "behaviour.mat"]
    (tmp_path / "s1.edf").write_bytes(b"0")
    assert find_recordings([tmp_path]) == [tmp_path / "s1.edf"]


def test_similar_files_differ_in_one_axis_at_most(tmp_path):
    paths = [tmp_path / f"{number}.npy" for number in range(4)]
    for path, array in zip(paths, [X, X[:12], X.T, LONG], strict=True):
        np.save(path, array)
    assert similar_files(paths[0], paths[1:]) == [paths[1]]


def test_a_text_table_under_any_suffix(tmp_path):
    for name in "a.dat", "b.asc", "c.rd.000":
        np.savetxt(tmp_path / name, LONG.T, header=" ".join(NAMES), comments="")
        found = open_recording(tmp_path / name, Reading(rate=100, unit="uV"))
        np.testing.assert_allclose(signal(found), LONG)
    assert len(find_recordings([tmp_path])) == 3


def open_with_labels(folder, heading, row):
    np.save(folder / "a.npy", X)
    lines = [*heading, *(row.format(n=n, y=y) for n, y in enumerate(Y))]
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    reading = Reading(rate=100, labels=folder / "labels.csv", axes="trial,channel,time")
    return open_recording(folder / "a.npy", reading)


@pytest.mark.parametrize(
    ("heading", "row", "name"),
    [
        ([",label"], "{n},{y}", "{y}"),
        (["trial;Condition;rt"], "{n};hand {y};0,5", "hand {y}"),
        (["label,"], "{y},", "{y}"),
        ([], "{y}\t", "{y}"),
        (["label"], '"hand; {y}, fast"', "hand; {y}, fast"),
    ],
)
def test_labels_as_a_spreadsheet_or_pandas_saves_them(tmp_path, heading, row, name):
    recording = open_with_labels(tmp_path, heading, row)
    assert recording.events.name == tuple(name.format(y=y) for y in Y)


@pytest.mark.parametrize(
    ("heading", "row"), [([], "{n},{y}"), (["label,target"], "{y},{n}"), (["label"], "hand,{y}")]
)
def test_labels_in_an_uncertain_column_are_refused(tmp_path, heading, row):
    with pytest.raises(InputError, match=r"labels\.csv has several columns"):
        open_with_labels(tmp_path, heading, row)
