import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from eegclass.gui.exporting.sheet import SheetWindow
from eegclass.gui.plots import PlotView
from eegclass.gui.views.sending import Sender
from eegclass.plotting.marks import Image, Line
from eegclass.project import composing
from eegclass.project.replaying import replay
from eegclass.questions import QUESTIONS
from tests.output.recorded import odd_recording
from tests.studies.people import crowd

NAMES = {"channels": ["C3", "Cz", "C4"], "classes": ["left", "right"]}


@pytest.fixture
def bench(window, tmp_path):
    window.open_paths([odd_recording(tmp_path / "a_raw.fif", **NAMES)])
    return window.settle()


def senders(window, page):
    view = window.workbench.show_view(page)
    window.settle()
    return [each for each in view.findChildren(Sender) if each.plot.isVisible()]


def opened_sheet(window):
    window.exports.sheet.click()
    window.settle()
    (sheet,) = [each for each in window.findChildren(SheetWindow) if each.isVisible()]
    return sheet


def numbers(figure):
    marks = [mark for plot in figure.plots for mark in plot.marks]
    parts = [m.y if isinstance(m, Line) else m.values for m in marks if isinstance(m, Line | Image)]
    return np.concatenate([[], *map(np.ravel, parts)])


def assert_every_plot_comes_again(window, page):
    found = senders(window, page)
    plots = [plot for plot in window.workbench.view.findChildren(PlotView) if plot.isVisible()]
    assert len(found) == len(plots) > 0
    for sender in found:
        sender.send()
        origin = window.document.workspace.sheet.panels[-1].origin
        again = replay(origin, window.workbench.session.cache).figure
        np.testing.assert_allclose(numbers(again), numbers(sender.plot.figure), err_msg=page)
    assert len({p.origin for p in window.document.workspace.sheet.panels[-len(found) :]}) == len(
        found
    )


def test_the_plots_of_a_recording_and_of_pins_come_again_as_they_were_shown(window, bench):
    bench.session.selection.select(["C3", "C4"], "waveform")
    window.settle().session.pin_shown()
    for page in "Answer", "Traces", "Events", "Trials", "Pins":
        assert_every_plot_comes_again(window, page)


def test_the_plots_of_a_group_come_again_as_they_were_shown(window, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    window.open_paths(crowd(tmp_path / "crowd", 3))
    window.settle()
    for page in "Participants", QUESTIONS["evoked"].title:
        assert_every_plot_comes_again(window, page)


def test_an_evoked_response_goes_beside_its_roc_curves(window, bench, qtbot, tmp_path, monkeypatch):
    threads = []
    monkeypatch.setattr(
        composing,
        "replay",
        lambda *a: threads.append(threading.current_thread().name) or replay(*a),
    )
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "f.svg"), ""))
    assert not window.exports.sheet.isVisible()
    by_name = {each.plot.accessibleName(): each for each in senders(window, "Answer")}
    by_name["Class averages"].click()
    by_name["ROC curves"].click()
    sheet = opened_sheet(window)
    assert sheet.about.text().startswith("180 ×") and threads == ["job", "job"]
    first, second = sheet.proof.paper.printed.panels
    assert first.top() == second.top() and first.right() < second.left()
    sheet.editor.texts["title"].selectAll()
    qtbot.keyClicks(sheet.editor.texts["title"], "P300")  # without Enter
    sheet.save_button.click()
    window.settle()
    svg = (tmp_path / "f.svg").read_text("utf-8")
    assert all(f">{text}<" in svg for text in ("A", "B", "P300", "True positive rate"))
    assert "(B) ROC curves" in (tmp_path / "f.caption.txt").read_text("utf-8")


def test_a_button_that_is_always_seen_sends_any_plot_of_the_page(window, bench):
    assert window.exports.sending.isVisible() and window.exports.sending.text() == "Send to sheet"
    menu = window.exports.sending.menu()
    menu.aboutToShow.emit()
    entries = {action.text(): action for action in menu.actions()}
    assert set(entries) == {"ROC curves", "Scalp map", "Class averages", "AUC table"}
    entries["Scalp map"].trigger()
    assert [panel.origin.what for panel in window.document.workspace.sheet.panels] == ["scalp-map"]
    senders(window, "Spectra")
    menu.aboutToShow.emit()
    assert all("spectr" in action.text().lower() for action in menu.actions()[:2])


def test_edits_are_undone_and_a_bad_range_is_refused(window, bench, qtbot):
    for sender in senders(window, "Answer"):
        sender.send()
    sheet = opened_sheet(window)
    before = sheet.sheet
    sheet.panels.setCurrentRow([p.origin.what for p in before.panels].index("roc"))
    low = sheet.editor.ranges["x_range"][0]
    for typed, said in ("soon", "two numbers"), ("5", "lower number"), ("0,25", ""):
        low.selectAll()
        qtbot.keyClicks(low, typed)
        qtbot.keyClick(low, Qt.Key.Key_Return)
        assert said in sheet.about.text() and (sheet.sheet == before) == bool(said)
    assert sheet.sheet.panels[sheet.panels.currentRow()].x_range == (0.25, 1.01)
    sheet.styling.font_size.setValue(7)
    sheet.remove_panel()
    assert sheet.panels.count() == 2 and sheet.sheet.style.font_size == 7
    for _ in range(3):
        window.document.undo()
    assert sheet.sheet == before and sheet.panels.count() == 3
    assert sheet.styling.font_size.value() == 8 and not low.text()
    window.settle()


def test_a_panel_says_when_it_is_older_or_has_no_data(window, bench, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "f.pdf"), ""))
    senders(window, "Answer")[0].send()
    sheet = opened_sheet(window)
    assert not sheet.note.isVisible()
    bench.session.mark(tmp_path / "a_raw.fif", "trials", 5.0)
    window.settle()
    assert sheet.renewing.isVisible() and "60 trials" in sheet.proof.caption.toPlainText()
    sheet.renewing.click()
    window.settle()
    assert not sheet.note.isVisible() and "59 trials" in sheet.proof.caption.toPlainText()
    (tmp_path / "a_raw.fif").unlink()
    sheet.save_button.click()
    window.settle()
    (box,) = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    assert "Panel A has no plot" in box.text() and not (tmp_path / "f.pdf").exists()
    box.hide()
