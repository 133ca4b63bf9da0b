"""The first page, the way to the others, and what colour and names say."""

import math
import threading
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from eegclass.comparison import Evidence
from eegclass.gui import theme
from eegclass.gui.plots.panel import Names
from eegclass.gui.views import PAGES, TABS
from eegclass.gui.views.verdict import Caution, _Warnings, on_missing_star, under_its_title
from eegclass.gui.widgets import down
from eegclass.plotting.colours import (
    Scale,
    auc_fills,
    contrast,
    ink_on,
    lightness,
    row_colour,
    row_colours,
    series_colour,
)
from eegclass.plotting.marks import Axis, Texts
from eegclass.questions import QUESTIONS
from eegclass.studies.figures import participant_map
from tests.studies.people import record, studied

CAP = [
    f"{row}{number}" for row in ("Fp", "AF", "F", "FC", "C", "CP", "P", "O") for number in range(8)
]


def test_every_analysis_has_a_button_on_one_line(window, qtbot, tmp_path):
    window.open_paths([record(tmp_path / "a_raw.fif", 1)])
    bench, seen = window.settle(), []
    for tab in TABS:
        bench.show_view(tab)
        strip = window.settle().tabs.strip
        for item in map(strip.item, range(strip.count())):
            assert strip.viewport().rect().contains(strip.visualItemRect(item))
            assert strip.visualItemRect(item).top() == 0
        seen += [page.title for page in strip.pages]
        assert window.size().toTuple() == (1280, 720)
    assert len(seen) == len(set(seen)) == len(PAGES)
    assert {question.title for question in QUESTIONS.values()} < set(seen)
    bench.show_view("Spectra")
    strip.setCurrentItem(*strip.findItems("Evoked", Qt.MatchFlag.MatchStartsWith))
    assert window.settle().tabs.page.title == "Evoked responses"
    window.resize(1700, 720)
    qtbot.waitUntil(lambda: strip.currentItem().text() == "Evoked responses")


def test_the_answer_says_where_and_when_beside_a_large_plot(window, bench):
    bench.settings.change(channels=("Fz", "Pz"), permutations=99)
    view = window.settle().view
    assert "Pz" in view.verdict.where.text.text()
    moment = view.verdict.when.text.text()
    assert 250 <= int(moment.split(" ms")[0].split()[-1]) <= 450  # it is planted near 350 ms
    assert view.averages.figure.plots[0].title == "Pz"
    (panel,) = view.roc.panels
    assert panel.area.width() >= 320 and all(map(panel.area.contains, panel.legend))


def test_where_speaks_of_the_column_that_is_shown(window, tmp_path):
    window.open_paths([record(tmp_path / "a_raw.fif", 1, strength=4, trials=30)])  # in the spectrum
    window.settle().settings.change(permutations=39)
    said = {}
    for features in "waveform", "spectrum":
        window.document.selection.select(features=features)
        bench = window.settle()
        singles = [r for r in bench.session.table.column(features).values() if r.row.single]
        best = max(singles, key=lambda result: result.auc)
        said[features] = bench.view.verdict.where.text.text()
        assert said[features].endswith(f"{best.row.name}, with {best.auc:.2f}.")
    assert said["spectrum"].startswith("Above chance in “spectrum”")
    assert said["waveform"].startswith("No channel") and "see “spectrum”" in said["waveform"]


@pytest.mark.parametrize(
    ("finding", "shown"),
    [
        ("Combining channels helps: it has AUC 0.78.", "Helps: it has AUC 0.78."),
        ("Neither is clearly above chance: it has AUC 0.50.", "Neither is clearly above chance."),
        ("", ""),
    ],
)
def test_the_finding_on_combining_is_shortened_under_its_title(finding, shown):
    assert under_its_title(finding) == shown


def test_the_plots_stay_put_when_the_column_changes(window, bench):
    bench.settings.change(channels=("Fz", "Pz"), permutations=39)
    heights = set()
    for features in "waveform", "spectrum", "both":
        window.document.selection.select(features=features)
        verdict = window.settle().view.verdict
        assert verdict.combining.text.text().startswith(("Helps: ", "Brings no clear gain: "))
        heights.add(verdict.height())
    longest = (
        "Combining channels brings no clear gain: the combined model (waveform) has mean AUC 0.73, "
        "against 0.71 for the best channel chosen in training (p = 0.099)."
    )
    text = verdict.combining.text
    text.setText(under_its_title(longest))
    assert text.heightForWidth(text.width()) <= text.minimumHeight()
    assert len(heights) == 1


def test_the_controls_have_their_padding_from_the_start(window, bench):
    cell = bench.view.verdict.controls.cells["time"]
    assert cell.contentsMargins().left() > 0


def test_plots_side_by_side_share_their_axis_though_one_has_the_legend(window, bench):
    window.document.selection.select(["Fz", "Cz", "Pz", "Oz"])
    view = window.settle().show_view("Evoked responses")
    window.settle()
    *_, third, fourth = view.plots[0].panels
    assert third.cell.top() == fourth.cell.top() and fourth.legend and not third.legend
    assert (third.area.top(), third.area.bottom()) == (fourth.area.top(), fourth.area.bottom())


@pytest.mark.parametrize(
    ("channels", "named"), [(("Fz", "Cz", "Pz"), ["Fz", "Cz", "Pz"]), (("O1", "Oz", "O2"), [])]
)
def test_a_map_names_the_electrodes_that_have_room(window, bench, channels, named):
    bench.settings.change(channels=channels)
    (plot,) = window.settle().view.maps.figure.plots
    texts = [text for mark in plot.marks if isinstance(mark, Texts) for text in mark.texts]
    assert sorted(texts) == sorted(named)


def test_a_listing_cuts_no_words_short(window, bench):
    listing = bench.show_view("Equation").listing
    window.settle()
    assert listing.horizontalHeaderItem(2).text() == "unit"
    assert listing.columnWidth(2) >= listing.sizeHintForColumn(2)


def test_a_fault_is_stated_in_full_and_mended_by_a_click(window, tmp_path):
    from eegclass.recordings.simulation import simulate_raw

    raw = simulate_raw(trials=30)
    noise = np.random.default_rng(0).normal(0, 5e-4, raw.n_times)
    raw.apply_function(lambda signal: signal + noise, ["C3"])
    raw.save(tmp_path / "noisy_raw.fif", verbose="error")
    window.open_paths([tmp_path / "noisy_raw.fif"])
    bench = window.settle()
    fault = next(f for f in bench.session.table.design.trials.faults if "C3" in f.sentence)
    warnings = bench.view.verdict.warnings
    assert warnings.isVisible() and fault.sentence in [caution.text for caution in warnings.shown]
    next(b for b in warnings.findChildren(QPushButton) if b.text() == fault.remedy.title).click()
    assert window.settle().session.table.request.settings.repair
    assert fault.sentence not in [caution.text for caution in warnings.shown]


@pytest.mark.parametrize("name", ["light", "dark"])
def test_only_what_beats_luck_stands_out_from_the_ground(application, name):
    theme.apply(name)
    try:
        ground = np.array(theme.colour("paper").getRgb()[:3])
        fills = auc_fills([0.02, 0.5, 0.98, 0.6, 0.98], [False] * 3 + [True] * 2)
        colours = np.array([QColor(theme.resolved(fill)).getRgb()[:3] for fill in fills])
    finally:
        theme.apply("light")
    low, chance, high, weak, strong = np.linalg.norm(colours - ground, axis=1)
    assert chance < min(low, high) and 1.5 * max(low, high) < weak < strong


@pytest.mark.parametrize("name", ["light", "dark"])
def test_every_auc_can_be_read_on_its_fill(application, name):
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.005)  # WCAG's known grey
    theme.apply(name)
    try:
        for fill in auc_fills(np.linspace(0.5, 1, 101), True):
            text = theme.resolved(ink_on(fill, theme.resolved))
            assert contrast(text, theme.resolved(fill)) > 3.5
    finally:
        theme.apply("light")


def test_warnings_are_seen_whole_from_their_first_showing(window, bench, qtbot):
    warnings = bench.view.verdict.warnings
    assert not warnings.isVisible()
    for count in 1, 3, 1:
        warnings.show_all([Caution(f"Warning {n}. " + "word " * 40) for n in range(count)])
        qtbot.wait(50)
        assert warnings.widget().height() == warnings.viewport().height() == warnings.height()
        for text in warnings.widget().findChildren(QLabel):
            assert text.height() >= text.heightForWidth(text.width())
            assert warnings.rect().contains(text.geometry())


def test_a_verdict_without_a_star_is_explained(window, bench):
    bench.settings.change(channels=("Fz", "Pz"), permutations=39)
    table = window.settle().session.table
    assert table.significant(table.headline()) and not bench.view.missing_star.isVisible()
    pale = replace(table, evidence={table.headline().cell: Evidence(p=0.025, p_corrected=0.2)})
    assert "fixed beforehand" in on_missing_star(pale) and "p = 0.2" in on_missing_star(pale)
    assert not on_missing_star(replace(pale, findings_by_column={}))


@pytest.mark.parametrize("permutations", [0, 39])
def test_a_map_of_participants_is_strong_only_where_they_beat_luck(tmp_path, permutations):
    for number, strength in enumerate((4, 0), 1):
        record(tmp_path / f"S{number}_raw.fif", number, strength=strength, trials=30)
    (plot,) = participant_map(studied(tmp_path, permutations=permutations), "spectrum").plots
    pale, strong = plot.marks[:2]
    assert pale.values.max() > 0.9 and min(map(lightness, pale.scale.fills(pale.values))) > 210
    assert np.isfinite(strong.values).any(1).tolist() == [bool(permutations), False]


def test_a_map_turns_strong_at_the_lowest_auc_that_beats_luck():
    scale = Scale.of_auc([0.3, 0.69, 0.71, 0.9], [False, False, True, True])
    below, above = map(lightness, scale.fills([0.69, 0.71]))
    assert below > 225 and above < 190


@given(st.lists(st.sampled_from(CAP), unique=True, min_size=1, max_size=10))
def test_rows_drawn_together_differ_in_colour_and_keep_it_as_others_join(names):
    colours = row_colours(names)
    assert len(set(colours.values())) == len(names)
    assert colours[names[0]] == row_colour(names[0])
    assert row_colours(names[:-1]).items() <= colours.items()


def hues_apart(first, second):
    """In degrees of the colour wheel."""
    one, other = (QColor(colour).hslHue() for colour in (first, second))
    return abs((one - other + 180) % 360 - 180)


@given(st.lists(st.sampled_from([*CAP, "Cz", "Pz"]), unique=True, min_size=2, max_size=6))
def test_channels_differ_in_hue_and_take_no_colour_of_a_class(names):
    colours = row_colours(names).values()
    assert min(hues_apart(*pair) for pair in combinations(colours, 2)) > 30
    assert set(colours).isdisjoint(map(series_colour, range(7)))


@pytest.mark.parametrize("names", ["Fz Cz Pz Oz", "C3 Cz C4", "O1 Oz O2", "TP9 AF7 AF8 TP10"])
def test_usual_neighbours_keep_their_own_colours(names):
    assert row_colours(names.split()) == {name: row_colour(name) for name in names.split()}


@given(st.floats(-500, 500), st.floats(0.1, 1000), st.integers(0, 9))
@example(-45, 90, 2)
def test_an_axis_has_two_numbers_however_little_room_there_is(low, length, room):
    places = [at for at, _ in Axis("µV", (low, low + length)).placed(room)]
    assert 2 <= len(places) <= max(room, 2) + 1
    assert low - 1e-6 * length <= min(places) and max(places) <= low + length * (1 + 1e-6)


def test_a_whole_cap_is_named_and_a_denser_one_keeps_the_names_that_matter(application):
    assert len(Names(Axis.named("", CAP), QFont(), 450, 100).ticks) == 64
    dense = Axis.named("", [f"E{n}" for n in range(256)], kept=["E101", "E200"])
    names = [name for _, name in Names(dense, QFont(), 450, 100).ticks]
    assert {"E101", "E200"} < set(names) and len(names) < 128


def test_eyes_that_decode_are_named_and_can_be_removed(window, data):
    runs = [data / "physionet" / f"S007R{run}.edf" for run in ("04", "08", "12")]
    window.open_paths(runs)
    bench = window.settle()
    verdict = bench.view.verdict
    eyes = next(control for control in bench.session.table.controls if control.name == "eyes")
    assert verdict.controls.cells["eyes"].text() == f"⚠ eyes {eyes.auc:.2f}"
    assert not verdict.controls.cells["before"].text().startswith("⚠")
    (remedy,) = verdict.warnings.findChildren(QPushButton)
    remedy.click()
    assert window.document.workspace.settings.eyes == "regress"


def test_single_channels_are_drawn_before_the_combined_model_is_ready(
    window, bench, qtbot, monkeypatch
):
    from eegclass.project import visiting

    released, whole = threading.Event(), visiting.full_comparison

    def held_back(pipeline):
        for table in whole(pipeline):
            if table.headline():
                released.wait(60)
            yield table

    monkeypatch.setattr(visiting, "full_comparison", held_back)
    bench.settings.change(tmax=0.6)
    view = bench.view
    view.catch_up()
    try:
        qtbot.waitUntil(lambda: bool(view.averages.figure), timeout=60_000)
        assert view.table.item(0, 3).text() == "…" and len(view.roc.figure.plots[0].legend) == 2
    finally:
        released.set()


def test_the_first_warning_lies_where_it_can_be_read(application, qtbot):
    qtbot.addWidget(page := QWidget())
    warnings = _Warnings(SimpleNamespace(document=None))
    page.setLayout(down(warnings, QWidget()))
    page.resize(800, 600)
    page.show()
    warnings.show_all([Caution("Too few trials.")])
    qtbot.wait(50)
    texts = warnings.findChildren(QLabel)
    assert texts and all(warnings.viewport().rect().contains(text.geometry()) for text in texts)


@pytest.mark.parametrize("names", [["C3", "C4", "C3+C4"], ["C3+C4", "C3", "C4"]])
def test_a_combination_gives_way_to_a_channel_of_a_like_colour(names):
    colours = row_colours(names)
    assert [colours["C3"], colours["C4"]] == [row_colour("C3"), row_colour("C4")]
    own, *others = (bytes.fromhex(colours[name][1:]) for name in ("C3+C4", "C3", "C4"))
    assert min(math.dist(own, other) for other in others) > 100
