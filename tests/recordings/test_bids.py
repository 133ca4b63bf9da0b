"""BIDS fixes the dialect of its tables and the parts of its names, so nothing is guessed."""

from pathlib import Path

import pytest

from eegclass.errors import InputError
from eegclass.settings.request import StudyChoices
from eegclass.studies.grouping import list_runs, with_groups
from eegclass.studies.naming import guess_runs
from tests.recordings import writers as w


def with_sidecar(folder, ending, header, rows, encoding="utf-8"):
    lines = ["\t".join(map(str, row)) + "\r\n" for row in [header.split(), *rows]]
    (folder / f"sub-01_task-a_{ending}.tsv").write_bytes("".join(lines).encode(encoding))
    return w.opened(w.write_edf(folder / "sub-01_task-a_eeg.edf"))


def test_only_n_a_is_missing(tmp_path):
    names = ["NA", "null", "NaN", "None", "#1", "n/a"]
    rows = [(n + 0.5, "n/a", name) for n, name in enumerate(names)]
    recording = with_sidecar(tmp_path, "events", "onset duration trial_type", rows, "utf-8-sig")
    assert w.events_of(recording) == list(zip(range(50, 500, 100), names, strict=False))


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["Event, Visual, (Image, Face), Onset"] * 3, None),
        (["3,4,7", "1;2", "5|6"], None),
        (['"Hello', "you", 'there"'], None),
        (['"a\tb"', '"c"', "d"], ["a b", "c", "d"]),
    ],
)
def test_text_in_a_column_changes_no_other(tmp_path, cells, names):
    rows = [(1.125 * n, 0, cell, "ab"[n % 2]) for n, cell in enumerate(cells)]
    recording = with_sidecar(tmp_path, "events", "onset duration word trial_type", rows)
    assert w.events_of(recording) == [(0, "a"), (113, "b"), (225, "a")]
    assert set(recording.fields["word"]) == set(names or cells)


@pytest.mark.parametrize("trial_type", ["n/a", "STATUS"])
def test_a_boundary_under_value_is_a_break(tmp_path, trial_type):
    rows = [(n, 0, trial_type, value) for n, value in enumerate(["a", "boundary", "b"], 1)]
    recording = with_sidecar(tmp_path, "events", "onset duration trial_type value", rows)
    assert (recording.breaks, recording.events.sample.tolist()) == ((200,), [100, 300])


@pytest.mark.parametrize(
    ("header", "row", "encoding", "message"),
    [
        ("onset duration trial_type", ("1,5", 0, "a"), "utf-8", 'Line 2 .* "1,5" under onset'),
        ("onset duration", (1, 0, "a"), "utf-8", "Line 2 .* more cells"),
        ("onset,duration", ("1,0",), "utf-8", 'no column "onset"'),
        ("onset duration trial_type", (1, 0, "grün"), "cp1252", "not in UTF-8"),
    ],
)
def test_another_dialect_is_refused(tmp_path, header, row, encoding, message):
    with pytest.raises(InputError, match=message):
        with_sidecar(tmp_path, "events", header, [row], encoding)


def test_channels_whose_first_row_has_no_numbers(tmp_path):
    rows = [("C3", "HEOG", "n/a", "good"), ("Cz", "MISC", 0.1, "n/a"), ("C4", "EEG", 0.1, "bad")]
    recording = with_sidecar(tmp_path, "channels", "name type low_cutoff status", rows)
    assert w.kinds_of(recording) == {"C3": "eog", "Cz": "spare", "C4": "eeg"}
    assert [channel.bad for channel in recording.channels] == [False, False, True]


@pytest.mark.parametrize(
    ("name", "run"),
    [
        ("sub-R1001P_task-a_run-2_eeg", "2"),
        ("sub-05_task-block3_run-02_eeg", "02"),
        ("sub-05_ses-r1_task-run4_acq-r2_eeg", ""),
        ("sub-05_block3", "3"),
    ],
)
def test_no_label_is_taken_for_the_run(name, run):
    assert guess_runs([Path(f"/study/{name}.edf")])[0].run == run


def groups_of(folder, subjects, table):
    (folder / "participants.tsv").write_text(table, encoding="utf-8")
    choices = StudyChoices(group_by="group")
    runs = list_runs([folder / f"{subject}_eeg.edf" for subject in subjects], choices)
    return [(run.subject, run.group) for run in with_groups(runs, choices)]


def test_participant_id_alone_says_whose_row_it_is(tmp_path):
    table = "participant_id\tsubject\tgroup\nsub-01\t2\tNA\nsub-02\t1\tEU\nsub-3\t3\tEU\n"
    found = groups_of(tmp_path, ["sub-01", "sub-02", "sub-03"], table)
    assert found == [("sub-01", "NA"), ("sub-02", "EU"), ("sub-03", "")]


def test_participants_and_groups_in_two_unicode_forms(tmp_path):
    table = "subject\tgroup\nRe\u0301my\t\u00e2g\u00e9\nZo\u00e9\ta\u0302ge\u0301\n"
    found = groups_of(tmp_path, ["R\u00e9my", "Zoe\u0301"], table)
    assert found == [("R\u00e9my", "\u00e2g\u00e9"), ("Zo\u00e9", "\u00e2g\u00e9")]
