import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog

from eegclass.comparison import Cell
from eegclass.gui.exporting.figures import FigureDialog
from tests.gui.mouse import drag
from tests.studies.people import QUICK, crowd, record


@pytest.fixture
def view(window, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # threads start sooner
    crowd(tmp_path / "data", 4)
    record(tmp_path / "data" / "S02_run2_raw.fif", 9)
    settings = {name: value for name, value in QUICK.items() if name != "classes"}
    window.document.edit("", window.document.workspace.with_settings(**settings))
    window.open_paths([tmp_path / "data"])
    shown = window.settle().show_view("Design")
    window.settle()
    return shown


def subjects(view):
    return [participant.subject for participant in view.session.group.plan.participants]


def test_a_click_opens_a_participant_with_the_same_numbers(window, view):
    bench, group = window.workbench, view.session.group
    assert bench.heading.text().startswith("Group  ·  4 participants  ·  5 recordings")
    assert not group.study and not window.jobs.is_running("study")
    page = bench.show_view("Participants")
    window.settle()
    study = group.study
    assert study.complete and len(page.figures()) == 2 and page.tables()[0].name == "group"
    aucs = study.by_subject(Cell(study.row_names[0], study.main_features))
    assert page.extremes.text().startswith(f"Highest: {study.subjects[aucs.argmax()]}")
    assert f"Lowest: {study.subjects[aucs.argmin()]}, {aucs.min():.2f}" in page.extremes.text()
    drag(page.grid, (study.row_names.index("C3"), 1))
    window.settle()
    cell = Cell("C3", "spectrum")
    assert bench.tabs.page.title == "Answer" and view.selection.rows == ("C3",)
    assert bench.session.table.cells[cell].auc == study.by_subject(cell)[1]
    assert bench.tree.selectedItems() == [bench.tree.people["S02"]] and group.study is study


def test_the_group_row_drives_the_same_views(headlines, window, view):
    bench = window.workbench
    answer = bench.show_view("Answer")
    window.settle()
    study = view.session.group.study
    headline = study.column(study.main_features)[study.row_names[0]]
    assert answer.roc.figure.plots[0].legend[0].label.endswith(headline.headline)
    assert answer.verdict.warnings.shown[0].text == study.findings_on(study.main_features).verdict
    own = [float(item.text(1)) for item in bench.tree.people.values()]
    assert float(bench.tree.group.text(1)) == pytest.approx(sum(own) / 4, abs=0.01)
    assert not bench.show_view("Traces").isVisible()
    window.step(1)
    assert bench.view.isVisible() and bench.heading.text().startswith("S01")


def test_results_of_other_settings_are_never_shown_and_a_study_resumes(window, view, qtbot):
    bench, group = window.workbench, view.session.group
    bench.show_view("Participants")
    qtbot.waitUntil(lambda: window.jobs.is_running("study"))
    window.jobs.cancel_by_user()
    window.settle()
    assert "stopped" in bench.banner.text.text() and not window.jobs.is_running("study")
    bench.banner.remedy.click()
    window.settle()
    first = group.study
    assert first.complete and bench.banner.isHidden()
    window.document.edit("", window.document.workspace.with_settings(tmax=1.5))
    assert not group.study
    window.settle()
    assert group.study.complete and group.study.settings.tmax == 1.5 != first.settings.tmax


def test_the_grouping_can_be_corrected_and_undone(window, view):
    runs = view.grouping.runs
    runs.setData(runs.index(0, 1), " S03 ", Qt.ItemDataRole.EditRole)
    runs.setData(runs.index(4, 0), 0, Qt.ItemDataRole.CheckStateRole)
    window.settle()
    assert subjects(view) == ["S02", "S03"]
    window.document.undo()
    window.document.undo()
    window.settle()
    assert subjects(view) == ["S01", "S02", "S03", "S04"]


def test_a_table_of_files_gives_classes_of_participants(window, view, tmp_path, monkeypatch):
    view.designs["between"].click()
    window.settle()
    assert "No participant has a class" in window.workbench.banner.text.text()
    rows = "".join(f"data/S0{n}_raw.fif;<i>{n};{'ab'[n % 2]}\n" for n in range(1, 5))
    (tmp_path / "files.csv").write_text(f"file;subject;group\n{rows}", encoding="utf-8")
    view.load_files(tmp_path / "files.csv")
    window.settle()
    page = window.workbench.show_view("Participants")
    heading = window.settle().heading.text()
    assert heading.endswith("4 participants  ·  a vs b  ·  between classes of participants")
    assert [name for _, name in page.grid.figure.plots[0].y.ticks][:2] == ["<i>2", "<i>4"]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window.exports.exporter.save_results()
    window.settle()
    assert "Each participant was one case" in (
        tmp_path / "study results" / "report.html"
    ).read_text("utf-8")


def test_a_column_of_the_participants_can_be_held_fixed(window, view, tmp_path):
    rows = "".join(f"S0{n},{'ab'[n % 2]},{'xy'[n > 2]}\n" for n in range(1, 5))
    (tmp_path / "people.csv").write_text(f"subject,group,Site\n{rows}", encoding="utf-8")
    view.designs["between"].click()
    view.load_participants(tmp_path / "people.csv")
    window.settle()
    view.fixed.setCurrentText('"site"')
    view.fixed.activated.emit(view.fixed.currentIndex())
    window.settle()
    assert (
        window.document.workspace.study.hold_fixed == view.session.group.plan.hold_fixed == "site"
    )


def test_exports_from_this_tab_are_of_the_group(window, view, tmp_path, monkeypatch):
    suggested, refusals = [], []

    def answer(parent, title, start, kinds):
        suggested.append(Path(start).name)
        return str(tmp_path / "report.html"), ""

    def trigger(text):
        (action,) = [a for a in window.findChildren(QAction) if text in a.text().replace("&", "")]
        action.trigger()
        window.settle()

    monkeypatch.setattr(QFileDialog, "getSaveFileName", answer)
    window.jobs.failed.connect(refusals.append)
    trigger("Report…")
    assert "the study to end" in str(refusals.pop()) and not window.status.summary.text()
    window.workbench.show_view("Participants")
    window.settle()
    trigger("Report…")
    assert suggested == ["study report.html"]
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "S04_raw.fif" in report and "(16 to 32 for each participant)" in report
    for text in "Copy as a command", "Copy the AUC table":
        trigger(text)
        assert "settings.toml" in str(refusals.pop())
    trigger("Pin the coloured curves")
    assert not window.document.workspace.pins
    trigger("Figure…")
    assert window.findChild(FigureDialog).figure.count() == 2


def test_the_view_imports_no_slow_library():
    code = (
        "import sys, eegclass.gui.views\n"
        "print(*{'dask', 'distributed', 'pandas', 'matplotlib', 'scipy.stats'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
