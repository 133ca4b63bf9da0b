from datetime import UTC, date, datetime, time

import edfio
import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eegclass.errors import InputError
from eegclass.recordings import from_mne
from eegclass.recordings.triggers import runs_of, trigger_events
from tests.recordings import writers as w
from tests.recordings.writers import events_of, noise, opened

AWKWARD = [(0, "2"), (100, "5"), (105, "2"), (300, "1"), (301, "3"), (999, "1")]


def awkward_trigger():
    """On the first sample, a code after a higher one, single samples, and on the last sample."""
    codes = np.zeros(1000, int)
    codes[:3], codes[100:105], codes[105:110], codes[[300, 301, 999]] = 2, 5, 2, (1, 3, 1)
    return codes


@pytest.mark.parametrize("kind", ["stim", "eeg", "misc"])
def test_every_code_of_a_trigger_channel_is_an_event(tmp_path, kind):
    raw = w.make_raw(["C3", "Trigger"], ["eeg", kind])
    raw[1] = awkward_trigger()
    raw.save(tmp_path / "a_raw.fif", verbose="error")
    recording = opened(tmp_path / "a_raw.fif")
    assert events_of(recording) == AWKWARD
    assert not recording.events.duration.any()


def test_biosemi_status_is_masked(tmp_path):
    flags = -0x700000 + 0x10000 * (np.arange(1000) // 250 % 2)
    signals = {"C3": noise()[0], "Status": awkward_trigger() + flags}
    assert events_of(opened(w.write_edf(tmp_path / "a.bdf", signals, bdf=True))) == AWKWARD


@pytest.mark.parametrize("label", ["Status", "Marker"])
@pytest.mark.parametrize("bdf", [False, True])
def test_a_trigger_that_was_scaled_like_a_signal(tmp_path, bdf, label):
    signals = {"C3": noise()[0], label: awkward_trigger().astype(float)}
    assert events_of(opened(w.write_edf(tmp_path / "a.edf", signals, bdf=bdf))) == AWKWARD


def analogue(kind):
    """A minute at 100 Hz, with a pulse every 3 s."""
    pulses = 3000.0 * (np.arange(6000) % 300 // 20 == 5)
    hiss = np.random.default_rng(0).normal(size=6000)
    return {
        "last bit": pulses + 0.35 * hiss,
        "hiss": pulses + 1.2 * hiss,
        "noisy plateau": pulses + 30 * hiss * (pulses > 0),
        "hum": pulses + 2 * np.sin(np.arange(6000) / 4),
    }[kind].round()


@pytest.mark.parametrize("kind", ["last bit", "hiss", "noisy plateau", "hum"])
def test_an_analogue_trigger_gives_a_note_and_no_events(tmp_path, kind):
    signals = {"C3": noise(1, 6000)[0], "Trigger": analogue(kind).astype(int)}
    path = w.write_edf(tmp_path / "a.edf", signals, [(1, 0, "own")], seconds=60)
    raw = w.make_raw(["C3", "Trigger"], ["eeg", "stim"], 6000, events=[(1, 0, "own")])
    raw[1] = analogue(kind)
    for recording in opened(path), from_mne(raw):
        assert events_of(recording) == [(100, "own")]
        assert '"Trigger" holds an analogue signal' in recording.notes[0]


@pytest.mark.parametrize("codes", [[-1, 1], [1, 2], range(1, 256)])
@pytest.mark.parametrize(("every", "held"), [(8, 1), (8, 8), (40, 3)])
def test_fast_codes_are_not_analogue(codes, every, held):
    names = np.resize(codes, 300)
    signal = np.repeat(names, every) * (np.arange(300 * every) % every < held)
    events = trigger_events(runs_of([np.append(0, signal)]))
    assert events.name == tuple(map(str, names))


def test_a_code_held_until_the_next_has_no_duration(tmp_path):
    signals = {"C3": noise()[0], "STIM": np.repeat([1, 2, 1, 2], 250)}
    recording = opened(w.write_edf(tmp_path / "a.edf", signals))
    assert events_of(recording) == [(0, "1"), (250, "2"), (500, "1"), (750, "2")]
    assert not recording.events.duration.any()


@given(st.lists(st.integers(0, 2), min_size=1, max_size=40), st.integers(1, 9))
def test_runs_do_not_depend_on_the_chunks(values, size):
    runs = runs_of(np.array(values[at : at + size]) for at in range(0, len(values), size))
    assert np.repeat(runs.value, runs.length).tolist() == values
    assert np.diff(runs.value).all()


def test_an_event_in_both_annotations_and_trigger_counts_once(tmp_path):
    signals = {"C3": noise()[0], "Trigger": awkward_trigger()}
    recording = opened(w.write_edf(tmp_path / "a.edf", signals, [(1, 0, "5"), (5, 0, "x")]))
    assert events_of(recording) == sorted([*AWKWARD, (500, "x")])
    assert list(recording.fields) == ["all events", "annotations", "Trigger"]


def test_only_real_bad_spans_and_boundaries_are_set_apart(tmp_path):
    events = ["bad feedback", "edge left", "badger", "bad_word", "good_word"]
    marks = [(1, 0.5, name) for name in events]
    marks += [(4, 1, "BAD_blink"), (6, 0.5, "bad"), (8, 0, "BAD boundary"), (8, 0, "EDGE boundary")]
    recording = opened(w.write_edf(tmp_path / "a.edf", events=marks))
    assert sorted(events_of(recording)) == [(100, name) for name in sorted(events)]
    assert (recording.bad_spans, recording.breaks) == (((400, 500), (600, 650)), (800,))


@pytest.fixture(params=[None, datetime(2020, 5, 1, tzinfo=UTC)])
def cropped(request, tmp_path):
    raw = w.make_raw(["C3", "STI 014"], ["eeg", "stim"], 1000, 5000, [(4, 0, "a"), (6, 0, "b")])
    raw[1] = 7 * (np.arange(1000) == 500)
    raw.set_meas_date(request.param).crop(3).save(tmp_path / "a_raw.fif", verbose="error")
    return raw


def test_cropped_fif_has_events_on_the_right_samples(cropped, tmp_path):
    for recording in (opened(tmp_path / "a_raw.fif"), from_mne(cropped)):
        assert events_of(recording) == [(100, "a"), (200, "7"), (300, "b")]


@pytest.mark.parametrize("name", ["a-eve.fif", "a-eve.txt", "a.eve"])
def test_mne_events_files_count_from_first_samp(cropped, tmp_path, name):
    mne.write_events(tmp_path / name, mne.find_events(cropped, verbose="error"), verbose="error")
    assert events_of(opened(tmp_path / "a_raw.fif", events=tmp_path / name)) == [(200, "7")]


@pytest.mark.parametrize("name", ["a-annot.fif", "a.txt", "a.csv"])
def test_mne_annotation_files(cropped, tmp_path, name):
    date = cropped.info["meas_date"]
    marks = cropped.annotations if date else mne.Annotations([1, 3], 0, ["a", "b"])
    marks.save(tmp_path / name, verbose="error")
    recording = opened(tmp_path / "a_raw.fif", events=tmp_path / name)
    assert events_of(recording) == [(100, "a"), (300, "b")]


@pytest.fixture
def with_events(tmp_path):
    recording = w.write_edf(tmp_path / "a.edf", events=[(0, 0, "own"), (9, 1, "BAD")], seconds=120)

    def open_with(text, encoding="utf-8", **reading):
        (tmp_path / "events.txt").write_bytes(text.encode(encoding))
        return opened(recording, events=tmp_path / "events.txt", **reading)

    return open_with


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "onset,duration,trial_type\n1.5,0.5,left hand\n4,0.5,grün\n",
        "Session 3\r\n\r\nLABEL;Onset (s);Duration\r\nleft hand;1,5;0,5\r\n;;\r\ngrün;4;0,5",
        "onset_ms\tduration_ms\tcondition\n4000\t500\tgrün\n1500\t500\tleft hand\n",
        "trial, sample, duration_samples, class\n1, 150, 50, left hand\n2, 400, 50, grün\n",
        "onset,duration,label\n[ms],[ms],-\n1500,500,left\xa0hand\n4000,500,grün\n",
        'start end event\n1.5   2 "left hand"\n4 4.5 grün\n',
    ],
)
def test_events_tables_as_people_write_them(with_events, text, encoding):
    recording = with_events(text, encoding)
    assert events_of(recording) == [(150, "left hand"), (400, "grün")]
    assert recording.events.duration.tolist() == [0.5, 0.5]
    assert recording.bad_spans == ((900, 1000),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("when,label\n1,a\n2,b\n", "Its columns are when and label"),
        ("onset,label\n1,a\n2,b\nsoon,b\n", 'Line 4 of events.txt has "soon" under onset'),
        ("onset,label\nsoon,a\n2,b\n3,a\n", 'Line 2 of events.txt has "soon" under onset'),
        ("onset,label\n1500,a\n4000,b\n", "lie outside the recording"),
        ("latency,type\n10,a\n20,b\n", "samples, seconds or milliseconds"),
        ("sample,type\n1.5,a\n2,b\n", "no sample number"),
        ('sample,type\n"1,200",a\n"2,400",b\n', "thousands separator"),
        ("onset,label\n1,a\n2,b,c\n3,a\n", "Line 3 of events.txt has more cells"),
        ("onset,label\n1,a\n#DIV/0!,b\n3,a\n", 'has "#DIV/0!" under onset'),
        ("left\nright\nleft\nleft\n", "no column of event times"),
        ("onset,label\n", "holds no events"),
        ("1.5\n4.25\n7.5\n", "no column of event times"),
        ("", "holds no rows"),
    ],
)
def test_unclear_events_tables_are_refused(with_events, text, message):
    with pytest.raises(InputError, match=message):
        with_events(text)


@pytest.mark.parametrize(
    ("text", "stages"),
    [
        ("W\nN1\nN1\nREM\n", ["W", "N1", "N1", "REM"]),
        ("# scored\n0\n1\n2\n2\n\n", "0122"),
        ("Stage\nW\n1\n2\nR\n", "W12R"),
        ("W\n1\n2\n2\n", "W122"),
        ("Epoch,Stage\n1,W\n2,W\n3,2\n4,R\n", "WW2R"),
        ("Sleep stage W\nSleep stage 1\n" * 2, ["Sleep stage W", "Sleep stage 1"] * 2),
    ],
)
def test_a_hypnogram_with_a_stage_on_each_line(with_events, text, stages):
    recording = with_events(text)
    assert events_of(recording) == list(zip(range(0, 12_000, 3000), stages, strict=True))
    assert (recording.events.duration.tolist(), recording.notes) == ([30] * 4, ())


def test_hypnograms_as_edf(tmp_path):
    night, path = w.write_edf(tmp_path / "night.edf", seconds=120), tmp_path / "Hypnogram.edf"
    marks = [edfio.EdfAnnotation(0, 90, "W"), edfio.EdfAnnotation(90, 30, "2")]
    edfio.Edf([], annotations=marks).write(path)
    recording = opened(night, events=path)
    assert events_of(recording) == [(0, "W"), (9000, "2")]
    assert recording.events.duration.tolist() == [90, 30]
    with pytest.raises(InputError, match="only annotations"):
        opened(path)
    edfio.Edf([edfio.EdfSignal.from_hypnogram(np.array([0.0, 0, 2, 5]))]).write(path)
    assert opened(night, events=path).events.name == ("0", "0", "2", "5")


@pytest.mark.parametrize("annotations", [None, []], ids=["EDF", "EDF+"])
def test_a_hypnogram_signal_starts_when_its_header_says(tmp_path, annotations):
    night, path = w.write_edf(tmp_path / "night.edf", seconds=120), tmp_path / "stages.edf"
    stages = edfio.EdfSignal.from_hypnogram(np.array([0.0, 2]))
    edfio.Edf([stages], starttime=time(0, 1), annotations=annotations).write(path)
    assert events_of(opened(night, events=path)) == [(6000, "0"), (9000, "2")]


@pytest.mark.parametrize("name", ["a-annot.fif", "a.txt", "a.csv", "marks.edf"])
def test_annotations_of_an_edf_that_starts_within_a_second(tmp_path, name):
    edf = edfio.Edf(
        [edfio.EdfSignal(noise()[0], 100, label="Cz", physical_dimension="uV")],
        starttime=time(1, 2, 3, 400_000),
        recording=edfio.Recording(startdate=date(2020, 1, 2)),
        annotations=[edfio.EdfAnnotation(5, None, "x")],
    )
    edf.write(tmp_path / "a.edf")
    if name == "marks.edf":
        edf.write(tmp_path / name)
    else:
        raw = mne.io.read_raw_edf(tmp_path / "a.edf", verbose="error")
        raw.annotations.save(tmp_path / name, verbose="error")
    assert events_of(opened(tmp_path / "a.edf", events=tmp_path / name)) == [(500, "x")]


def test_any_column_of_inherited_bids_events_defines_classes(tmp_path):
    folder = tmp_path / "sub-01" / "eeg"
    folder.mkdir(parents=True)
    (tmp_path / "dataset_description.json").write_text("{}", encoding="utf-8")
    (tmp_path / "task-other_events.tsv").write_text(
        "onset\tduration\ttrial_type\n1\t0\twrong\n", encoding="utf-8"
    )
    (tmp_path / "task-go_events.tsv").write_text(
        "onset\tduration\ttrial_type\tquality\n1\tn/a\tn/a\tbad\n2\t1\tgo\tbad\n3\t0\tn/a\tn/a\n",
        encoding="utf-8",
    )
    (folder / "sub-01_task-go_channels.tsv").write_text(
        "name\ttype\tunits\tstatus\nC3\tEEG\tuV\tbad\nCz\tVEOG\tuV\tgood\nC4\tEEG\tuV\tn/a\n",
        encoding="utf-8",
    )
    w.write_edf(folder / "sub-01_task-go_eeg.edf")
    assert events_of(opened(tmp_path)) == [(200, "go")]
    recording = opened(tmp_path, class_from="quality")
    assert (events_of(recording), recording.bad_spans) == ([(100, "bad"), (200, "bad")], ())
    assert [(c.kind, c.bad) for c in recording.channels] == [
        ("eeg", True),
        ("eog", False),
        ("eeg", False),
    ]


def test_fif_names_in_other_scripts_and_a_channel_named_all(tmp_path):
    info = mne.create_info(["all", "Cz"], 100, "eeg")
    raw = mne.io.RawArray(
        1e-5 * np.random.default_rng(0).normal(size=(2, 500)), info, verbose=False
    )
    raw.set_annotations(mne.Annotations([1, 2], 0, ["顔", "Дом"]))
    raw.save(tmp_path / "names_raw.fif", picks=[0, 1], verbose="error")
    recording = opened(tmp_path / "names_raw.fif")
    assert recording.events.name == ("顔", "Дом")
    assert len(recording.channels) == 2


@pytest.mark.parametrize("onset", ["", "NaN", "inf", "-inf"])
def test_a_row_of_an_events_file_without_a_time_gets_a_note(cropped, tmp_path, onset):
    (tmp_path / "a.csv").write_text(f"onset,label\n1,a\n{onset},b\n3,c\n", encoding="utf-8")
    recording = opened(tmp_path / "a_raw.fif", events=tmp_path / "a.csv")
    assert events_of(recording) == [(100, "a"), (300, "c")]
    assert "a.csv has 1 row without a time." in recording.notes
