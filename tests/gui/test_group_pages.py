"""The ranking of participants, the group's pins, and studies in a project."""

import sys

import pytest
from PySide6.QtCore import Qt

from eegclass.studies.pairing import pin_names
from tests.studies.people import QUICK, record

SETTINGS = {name: value for name, value in QUICK.items() if name != "classes"}


@pytest.fixture(autouse=True)
def threads(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # threads start sooner


@pytest.fixture
def group(window, tmp_path):
    for name, strength in ("S1", 1), ("S2", 0), ("S10", 4):
        record(tmp_path / "data" / f"{name}_raw.fif", len(name) + strength, strength=strength)
    change(window, **SETTINGS | {"permutations": 19})
    window.open_paths([tmp_path / "data"])
    return window.settle().session.group


def change(window, **settings):
    window.document.edit("", window.document.workspace.with_settings(**settings))


def page_of(window, title):
    page = window.settle().show_view(title)
    window.settle()
    return page


def column(table, number):
    return [table.item(row, number).text() for row in range(table.rowCount())]


def test_the_group_s_classes_do_not_show_one_participant_s_counts(window, group):
    pickers = window.settle().classes.pickers
    counted = [picker.currentText() for picker in pickers]
    page_of(window, "Ranking")
    assert all(text.endswith(")") for text in counted)
    assert [picker.currentText() for picker in pickers] == [t.split(" (")[0] for t in counted]


def test_participants_are_ranked_sorted_and_opened(window, group):
    page = page_of(window, "Ranking")
    aucs = group.study.by_subject(group.study.headline().cell)
    assert column(page.table, 3) == [f"{auc:.3f}" for auc in sorted(aucs, reverse=True)]
    assert (column(page.table, 0)[0], column(page.table, 6)[0]) == ("S10", "0.050")
    assert "of 3 tested participants" in page.prevalence.text()
    page.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert column(page.table, 0) == ["S1", "S2", "S10"]
    page.table.itemActivated.emit(page.table.item(1, 3))
    assert window.settle().session.table.request.files[0].name == "S2_raw.fif"


def test_two_studies_are_paired_and_reopen_without_computing(window, group, tmp_path, monkeypatch):
    page = page_of(window, "Group pins")
    first = group.study.headline().auc
    page.pin.click()
    change(window, reference="average")
    window.settle()
    second = group.study.headline().auc
    page.pin.click()
    window.settle()
    pins = window.document.workspace.group_pins
    assert pin_names(pins) == ["reference default", "reference average"]
    (pair,) = page.tables()[0].frame().itertuples()
    assert pair.difference == pytest.approx(first - second) and first != second
    assert column(page.tests, 5) == [f"{pair.p:.3f}"] and len(page.figures()) == 2

    window.document.save(tmp_path / "p.eegclass")
    window.document.open(None)
    monkeypatch.delattr("eegclass.project.studies.run_study")
    window.document.open(tmp_path / "p.eegclass")
    page_of(window, "Ranking")
    assert group.study.headline().auc == second and not window.document.modified
    change(window, reference=())
    window.settle()
    assert group.study.headline().auc == first and window.document.workspace.group_pins == pins


def test_one_block_a_class_offers_the_design_with_a_test(window, tmp_path):
    for number in 1, 2, 3:
        for run in 1, 2:
            record(tmp_path / "data" / f"S{number}R0{run}_raw.fif", 10 * number + run)
    window.open_paths([tmp_path / "data"])
    workspace = window.settle().session.document.workspace
    workspace = workspace.with_settings(**SETTINGS, class_from="file")
    window.document.edit("", workspace.but(classes=("open=R01", "closed=R02")))
    page = page_of(window, "Ranking")
    assert "can be tested" in page.order.text() and page.test_across.isVisible()
    page.test_across.click()
    study = window.settle().session.group.study
    assert study.across and study.evidence and not page.test_across.isVisible()
