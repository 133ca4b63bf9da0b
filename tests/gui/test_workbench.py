import random
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QPlainTextEdit, QPushButton

from eegclass.comparison import Pipeline, compare_channels
from eegclass.gui import crashes
from eegclass.gui.dialogs import ask_which
from eegclass.settings import Settings
from tests.gui.mouse import choose


def test_a_typed_setting_recomputes_and_can_be_undone(window, bench, qtbot):
    field = bench.settings.band.fields[1]
    qtbot.keyClicks(field, "20,5")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert window.settle().session.table.design.trials.band == (1, 20.5)
    window.document.undo()
    assert window.settle().session.table.design.trials.band == (1, 40)
    assert field.text() == ""
    window.document.redo()
    assert window.settle().session.table.design.trials.band == (1, 20.5)


def test_an_impossible_setting_is_explained_and_changes_nothing(window, bench):
    bench.settings.change(tmin=2, tmax=1)
    assert "from 2 to 1 s is empty" in bench.settings.complaint.text()
    assert window.settle().session.table.request.settings.tmin is None


def test_the_window_outlives_a_problem(window, bench):
    bench.settings.change(band=(1, 500))
    window.settle()
    assert "above 64 Hz. Choose a “Band” below" in bench.banner.text.text()
    assert bench.view.table.rowCount() == 0
    assert bench.view.roc.figure is None
    window.document.undo()
    window.settle()
    assert bench.banner.isHidden()
    assert bench.view.table.rowCount() == 36


def test_a_bad_file_does_not_stop_its_folder(headlines, window, demo, tmp_path):
    folder = tmp_path / "mixed"
    folder.mkdir()
    (folder / "a.edf").write_bytes(b"0       not really")
    shutil.copy(demo[0], folder / "b_raw.fif")
    window.open_paths([folder])
    bench = window.settle()
    assert bench.session.table.request.files == (folder / "b_raw.fif",)
    assert "a.edf" in bench.tree.items[folder / "a.edf"].toolTip(1)
    window.step(-1)
    assert "a.edf" in window.settle().banner.text.text()


def test_every_setting_has_a_row(bench):
    from eegclass.settings import Settings

    bench.settings.toggle_more()
    elsewhere = {"tmin", "tmax", "reference", "class_from", "combine", "labels", "axes"}
    assert set(bench.settings.editors) == set(Settings.model_fields) - elsewhere


def test_choosing_the_other_class_swaps_them(window, bench):
    first, second = bench.session.table.request.classes
    choose(bench.classes.pickers[0], second)
    assert window.settle().session.table.design.trials.classes == (second, first)


def test_events_merge_and_files_become_classes(window, data):
    runs = [data / "physionet" / f"S001R0{run}.edf" for run in (4, 1, 2)]
    window.open_paths(runs)
    window.settle()
    window.document.show(runs[:1])
    bench = window.settle()
    choose(bench.classes.pickers[0], "Name or merge")
    dialog = bench.classes.findChild(QDialog)
    dialog.findChild(QListWidget).item(0).setCheckState(Qt.CheckState.Checked)
    dialog.findChild(QLineEdit).setText("other")
    dialog.accept()
    assert window.settle().session.table.design.contrast == "other (23) vs T2 (7)"

    window.document.show(runs[1:])
    window.settle()
    choose(bench.classes.source, "each file")
    assert window.settle().session.table.design.trials.classes == ("S001R01", "S001R02")


def test_a_bare_table_asks_for_its_rate_and_unit_and_keeps_them_to_itself(window, demo, tmp_path):
    values = np.random.default_rng(0).normal(size=(4000, 3))
    values[:, 2] = np.where(np.arange(4000) % 100 == 50, np.arange(4000) // 100 % 2 + 1, 0)
    table = tmp_path / "bare.csv"
    np.savetxt(table, values, "%g", ",", header="C3,C4,marker", comments="")
    window.open_paths([table, demo[0]])
    bench = window.settle()
    bench.banner.remedy.click()
    dialog = bench.banner.findChild(QDialog)
    dialog.findChild(QLineEdit).setText("100")
    dialog.accept()
    assert window.settle().session.table.design.trials.rate == 100
    window.step(1)
    assert window.settle().session.table.request.settings.rate is None


def test_random_clicks_leave_no_stale_result(window, bench, demo, qtbot):
    dice = random.Random(0)
    bench.session.cache.budget = 20 << 20
    bench.session.cache.clear()
    actions = [
        lambda: window.document.show([dice.choice(demo)]),
        lambda: bench.settings.change(tmax=dice.choice([0.4, 0.6, 0.8])),
        lambda: window.document.selection.select(dice.sample(["C3", "C4", "Pz", "all"], 2)),
        lambda: bench.show_view(dice.choice(["Answer", "Trials", "Every channel", "Pins"])),
        bench.session.pin_shown,
        lambda: len(window.document.history.past) > 1 and window.document.undo(),
        window.jobs.cancel_by_user,
    ]
    for _ in range(100):
        dice.choice(actions)()
        qtbot.wait(dice.choice([0, 1, 10]))
        assert bench.session.cache.size <= 20 << 20
    bench.settings.change(tmax=0.7, permutations=0)
    window.document.selection.choose_group(False)
    bench.show_view("Answer")
    table = window.settle().session.table
    assert table.request.files == (window.document.workspace.current,)
    # Classes that were chosen in another experiment give way to the recording's own.
    request = window.document.workspace.request().but(classes=table.request.classes)
    *_, fresh = compare_channels(Pipeline(request))
    assert [r.auc for r in table.results] == pytest.approx([r.auc for r in fresh.results])


def test_closing_mid_run_ends_the_work(window, bench, qtbot):
    bench.settings.change(permutations=100_000)
    qtbot.waitUntil(
        lambda: bool(bench.session.table and bench.session.table.findings), timeout=60_000
    )
    assert window.jobs.running()
    window.close()
    qtbot.waitUntil(lambda: window.jobs.idle)


def test_an_unexpected_error_is_logged_and_shown(window, bench, qtbot, monkeypatch, capsys):
    monkeypatch.setattr("sys.excepthook", None)
    crashes.report_crashes(window)
    workspace = window.document.workspace
    window.jobs.start("fault", lambda: [1 / 0])
    qtbot.waitUntil(lambda: window.findChild(QDialog) is not None)
    assert "ZeroDivisionError" in window.findChild(QDialog).detailedText()
    assert "ZeroDivisionError" in crashes.log_path().read_text(encoding="utf-8")
    assert window.document.workspace == workspace


def test_the_notes_open_from_the_status_bar(window, bench):
    assert window.status.notes.text() == "1 note"
    window.status.notes.click()
    assert window.findChild(QPlainTextEdit).toPlainText() == bench.session.table.notes[0]


def test_one_of_two_events_can_be_named(window, bench):
    choose(bench.classes.pickers[1], "Name or merge")
    dialog = bench.classes.findChild(QDialog)
    dialog.findChild(QLineEdit).setText("oddball")
    dialog.accept()
    assert window.settle().session.table.design.trials.classes == ("standard", "oddball")
    assert bench.classes.pickers[1].currentText() == "oddball = target (60)"


def test_a_preset_replaces_the_last_one_and_reset_undoes_both(window, bench):
    def settings():
        return window.document.workspace.settings

    choose(bench.settings.preset, "evoked")
    choose(bench.settings.preset, "motor")
    assert (settings().band, settings().reference) == (None, ("average",))
    next(b for b in bench.settings.findChildren(QPushButton) if b.text() == "Reset").click()
    assert settings() == Settings()


def test_a_preset_that_was_changed_is_custom_and_not_none(window, bench):
    form = bench.settings
    choose(form.preset, "motor")
    form.change(reference="laplacian")
    assert form.preset.currentText() == "custom"
    choose(form.preset, "custom")
    assert window.document.workspace.settings.tmin == 0.5
    choose(form.preset, "none")
    assert window.document.workspace.settings.tmin is None
    assert (form.preset.currentText(), form.preset.findText("custom")) == ("none", -1)


def test_the_rows_of_a_tick_list_stay_where_they_first_appear(window, qtbot):
    ask_which(window, "Runs", {run: run for run in "123"}, "12", print)
    listing = window.findChild(QDialog).findChild(QListWidget)
    qtbot.waitExposed(listing.window())
    first = listing.visualItemRect(listing.item(2))
    listing.item(0).setCheckState(Qt.CheckState.Unchecked)
    listing.doItemsLayout()
    assert listing.visualItemRect(listing.item(2)) == first
    listing.window().reject()


def test_a_number_field_shows_and_takes_the_word_auto(window, bench, qtbot):
    bench.settings.toggle_more()
    (field,) = bench.settings.editors["reject"].fields
    qtbot.keyClicks(field, "auto\r")
    assert window.document.workspace.settings.reject == "auto"
    window.document.undo()
    window.document.redo()
    assert field.text() == "auto"
