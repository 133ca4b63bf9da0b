import mne
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eegclass.errors import InputError
from tests.recordings.writers import eeg_of, events_of, kinds_of, noise, opened

NAMES = ["C3", "Cz", "C4"]
SIGNAL = noise(3, 600)
CLASSES = ["left", "left", "right", "left", "right", "right"]


@pytest.fixture
def table(tmp_path):
    def open_rows(rows, index=False, **reading):
        rows.to_csv(tmp_path / "a.csv", index=index)
        return opened(tmp_path / "a.csv", **reading)

    return open_rows


@pytest.fixture
def epochs():
    """Six epochs of 1 s that start 0.2 s before their event."""
    data = SIGNAL.reshape(3, 6, 100).swapaxes(0, 1) * 1e-6
    events = [(200 * n + 50, 0, 1 + (name == "right")) for n, name in enumerate(CLASSES)]
    info, codes = mne.create_info(NAMES, 100, "eeg"), {"left": 1, "right": 2}
    return mne.EpochsArray(data, info, np.array(events), -0.2, codes, verbose="error")


@pytest.mark.parametrize(
    "arranged",
    [
        lambda rows: rows,
        lambda rows: rows.sort_values(["channel", "epoch", "time"]),
        lambda rows: rows.sort_values(["time", "epoch"], kind="stable"),
        lambda rows: rows.drop(columns="ch_type").rename(columns={"channel": "variable"}),
    ],
    ids=["as saved", "by channel", "by time", "melted"],
)
@pytest.mark.parametrize("index", [False, True])
def test_epochs_as_a_long_table_from_mne(table, epochs, arranged, index):
    rows = epochs.to_data_frame(long_format=True, verbose="error").astype({"channel": str})
    recording = table(arranged(rows).reset_index(drop=True), index)
    assert (recording.rate, recording.epoched) == (100, True)
    assert events_of(recording) == [(100 * n + 20, name) for n, name in enumerate(CLASSES)]
    order = [list(kinds_of(recording)).index(name) for name in NAMES]
    assert_allclose(recording.read(order, 0, 600), SIGNAL, atol=1e-4)
    assert len(eeg_of(recording)) == 3


def test_epochs_as_a_wide_table_from_mne(table, epochs):
    recording = table(epochs.to_data_frame(verbose="error"))
    assert (recording.rate, recording.breaks) == (100, (100, 200, 300, 400, 500))
    assert events_of(recording) == [(100 * n + 20, name) for n, name in enumerate(CLASSES)]
    assert_allclose(eeg_of(recording), SIGNAL, atol=1e-4)


def test_names_that_differ_only_in_spaces_or_unicode_form_are_one(table, epochs):
    rows = epochs.to_data_frame(long_format=True, verbose="error").astype(str)
    rows["condition"] = rows["condition"].replace("left", "d\u00e9tente")
    rows.loc[0, ["condition", "channel"]] = "de\u0301tente", "C3 "
    recording = table(rows)
    assert recording.events.counts() == {"d\u00e9tente": 3, "right": 3}
    assert_allclose(eeg_of(recording), SIGNAL, atol=1e-4)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("condition", "Left", "differ in their class"), ("time", "", 'no number under "time"')],
)
def test_a_row_that_fits_no_sample_is_named(table, epochs, column, cell, message):
    rows = epochs.to_data_frame(long_format=True, verbose="error").astype(str)
    rows.loc[30, column] = cell
    with pytest.raises(InputError, match=f"Line 32 of a.csv .*{message}"):
        table(rows)


def test_trials_without_times(table, epochs):
    rows = epochs.to_data_frame(long_format=True, verbose="error").drop(columns="time")
    recording = table(rows, rate=100)
    assert events_of(recording) == [(100 * n, name) for n, name in enumerate(CLASSES)]
    assert_allclose(eeg_of(recording), SIGNAL, atol=1e-4)


@pytest.mark.parametrize("names", [NAMES, [1, 2, 3]])
def test_a_continuous_long_table_with_a_row_missing(table, names):
    wide = pd.DataFrame(SIGNAL.T / 1000, columns=names)
    wide = wide.assign(time=np.arange(600) / 100, marker=7 * (np.arange(600) % 300 == 50))
    rows = wide.melt(["time", "marker"], var_name="Electrode", value_name="Amplitude (mV)")
    recording = table(rows.drop(index=10))
    expected = SIGNAL.copy()
    expected[0, 10] = np.nan
    assert (recording.rate, recording.breaks, recording.notes) == (100, (), ())
    assert events_of(recording) == [(50, "7"), (350, "7")]
    assert_allclose(eeg_of(recording), expected, atol=1e-4)


def test_classes_named_like_electrodes_do_not_make_a_table_long(table):
    recording = table(
        pd.DataFrame({"EEG": SIGNAL[0], "condition": np.repeat(["C1", "C2"], 300)}), rate=100
    )
    assert events_of(recording) == [(0, "C1"), (300, "C2")]


def test_runs_whose_times_start_again_keep_their_markers(table):
    rows = pd.DataFrame(SIGNAL.T, columns=NAMES)
    recording = table(rows.assign(time=rows.index % 300 / 100, marker=1 * (rows.index % 300 == 9)))
    assert (recording.rate, recording.breaks, recording.epoched) == (100, (300,), False)
    assert events_of(recording) == [(9, "1"), (309, "1")]


def test_a_row_for_each_channel_of_each_trial_is_refused(table):
    rows = pd.DataFrame(noise(180, 10)).add_prefix("v").assign(channel=NAMES * 60)
    with pytest.raises(InputError, match="names a channel in each row"):
        table(rows, rate=100)


def test_a_long_table_that_has_lost_its_channel_names_is_refused(table, epochs):
    rows = epochs.to_data_frame(long_format=True, verbose="error").assign(channel=None)
    with pytest.raises(InputError, match=r'a\.csv names no channel under "channel"'):
        table(rows)


def test_one_channel_needs_no_name_in_a_long_table(table):
    rows = pd.DataFrame({"time": np.arange(600) / 100, "channel": None, "value": SIGNAL[0]})
    assert (table(rows).rate, table(rows).samples) == (100, 600)
