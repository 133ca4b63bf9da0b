import base64
import re
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from eegclass.gui.exporting.exporter import ExportDialog
from eegclass.gui.views.auc_table import AucTable
from eegclass.output.tables import auc_table
from eegclass.plotting.printing import drawing
from eegclass.settings.file import make_request
from tests.output.recorded import odd_recording


@pytest.fixture
def bench(window, tmp_path):
    window.document.edit("", window.document.workspace.with_settings(permutations=0))
    names = {"channels": ["C3", "=1+1", "C4"], "classes": ["left", "right"]}
    window.open_paths([odd_recording(tmp_path / f"{n}/eeg_raw.fif", n, **names) for n in (1, 2)])
    return window.settle()


@pytest.fixture
def choose(window, monkeypatch):
    """Picks a menu entry, with the answer to any file dialog. Gives the dialog that opens."""

    def trigger(text, answer=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(answer), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(answer))
        (action,) = [a for a in window.findChildren(QAction) if text in a.text().replace("&", "")]
        action.trigger()
        window.settle()
        return next((d for d in window.findChildren(ExportDialog) if d.isVisible()), None)

    return trigger


def complaint(window):
    (box,) = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    box.hide()
    return box.text()


def test_a_figure_is_previewed_and_saved_off_the_windows_thread(
    window, bench, choose, qtbot, tmp_path, monkeypatch
):
    threads, draw = [], drawing.draw
    monkeypatch.setattr(
        drawing, "draw", lambda *a: threads.append(threading.current_thread().name) or draw(*a)
    )
    dialog = choose("Figure…", tmp_path / "figure")
    dialog.styling.millimetres.setValue(127)
    dialog.format.setCurrentText("SVG")
    qtbot.waitUntil(lambda: dialog.about.text().startswith("127 ×"), timeout=30_000)
    assert not dialog.proof.paper.printed.image.isNull()
    dialog.save_button.click()
    window.settle()
    svg = (tmp_path / "figure.svg").read_text("utf-8")
    assert 'width="360pt"' in svg and all(result.headline in svg for result in bench.session.shown)
    assert set(threads) == {"job"}
    choose("Copy the figure")
    assert QApplication.clipboard().image().width() == 5 * 300
    QApplication.clipboard().clear()


def test_the_comparison_figure_shows_the_pins(window, bench, choose, tmp_path):
    bench.session.selection.select(["C4"])
    bench.session.pin_shown()
    window.step(1)
    window.settle()
    bench.session.pin_shown()
    dialog = choose("Figure…", tmp_path / "c.svg")
    dialog.figure.setCurrentText("Comparison with pins")
    dialog.save_button.click()
    window.settle()
    assert all(f"{n}/eeg" in (tmp_path / "c.svg").read_text("utf-8") for n in (1, 2))


def test_every_recording_gets_its_figure_though_one_is_bad(window, bench, choose, tmp_path):
    (bad := tmp_path / "bad.edf").write_bytes(b"not a recording")
    workspace = window.document.workspace
    window.document.edit("", workspace.but(recordings=[{"path": bad}, *workspace.recordings]))
    (tmp_path / "comparison figures").mkdir()
    choose("every recording", tmp_path)
    names = {path.name for path in (tmp_path / "comparison figures 2").iterdir()}
    assert names == {
        "remarks.txt",
        *(f"{n} eeg_raw.{end}" for n in "12" for end in ("pdf", "caption.txt")),
    }
    assert "bad has no figure" in complaint(window)


def test_a_table_is_saved_but_never_over_a_recording(window, bench, choose, tmp_path):
    choose("Table…", tmp_path / "t").save_button.click()
    window.settle()
    assert (tmp_path / "t.csv").read_bytes() == auc_table(bench.session.table).csv()
    (muse := tmp_path / "run1.csv").write_text("timestamps,TP9,AF7\n1,2,3\n", encoding="utf-8")
    for answer, cause in (muse, "may be a recording"), (tmp_path / "run1", "full name"):
        choose("Table…", answer).save_button.click()
        window.settle()
        assert cause in complaint(window) and muse.read_text(encoding="utf-8").startswith(
            "timestamps"
        )


def test_ctrl_c_copies_the_table_as_it_is_sorted(window, bench, qtbot):
    table = bench.findChild(AucTable)
    window.activateWindow()
    table.setFocus()
    qtbot.waitUntil(table.hasFocus)
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    window.settle()
    head, *rows = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [row[0] for row in rows] == [name.replace("=", "'=") for name in table.names]
    expected = bench.session.table.column("both")[table.names[0]].auc
    assert float(rows[0][head.index("both")].replace(",", ".")) == pytest.approx(expected)


def test_the_script_and_the_results_repeat_what_the_window_shows(window, bench, choose, tmp_path):
    bench.session.mark(window.document.workspace.current, "trials", 5.0)
    table = window.settle().session.table
    assert table.design.trials.dropped
    choose("Python script")
    exec(QApplication.clipboard().text(), names := {})
    assert names["result"].table.equals(auc_table(table).frame())
    choose("All results", tmp_path)
    folder = tmp_path / "eeg_raw results"
    assert make_request(folder / "settings.toml", files=table.request.files) == table.request
    choose("Report…", tmp_path / "r.html")
    assert (tmp_path / "r.html").read_bytes() == (folder / "report.html").read_bytes()


def test_without_a_result_the_actions_say_why(window, choose, tmp_path):
    (bad := tmp_path / "bad.edf").write_bytes(b"not a recording")
    window.open_paths([bad])
    window.settle()
    for text in "Figure…", "Table…", "Report…", "the AUC table", "as a command":
        assert choose(text) is None and "bad.edf" in complaint(window)


def test_pins_beside_another_recordings_table_say_which_is_which(window, bench, choose):
    bench.session.pin_shown()
    window.step(1)
    window.settle()
    dialog = choose("Figure…")
    dialog.figure.setCurrentText("Comparison with pins")
    (curves, table), (maps,) = dialog.figure.value.rows
    assert curves.figure.plots[0].title.startswith("1/eeg, left vs right")
    assert all(part.figure.caption.startswith("2/eeg, left vs right.") for part in (table, maps))
    dialog.reject()


def test_the_report_shows_the_screen_though_the_recording_is_gone(window, bench, choose, tmp_path):
    window.document.selection.select(["C4"], "waveform")
    window.settle().session.pin_shown()
    window.document.selection.select(["C3"], "spectrum")
    (shown,) = window.settle().session.shown
    (pinned,) = bench.session.pinned.values()
    window.document.workspace.current.unlink()
    choose("Report…", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    images = [base64.b64decode(image).decode() for image in re.findall('base64,(.*?)"', html)]
    assert "left vs right, spectrum" in images[0] and f"C3  {shown.headline}" in images[0]
    assert "C4  0." not in images[0] and f"C4  {pinned.headline}" in images[-1]
    assert "gone since the analysis" in html
