from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eegclass.comparison import Cache, Row
from eegclass.errors import InputError
from eegclass.output.saving import save_figure
from eegclass.plotting.colours import Scale
from eegclass.plotting.marks import Axis, Figure, Line, Plot
from eegclass.plotting.panels import caption_of
from eegclass.plotting.printing.drawing import draw
from eegclass.plotting.printing.style import Style
from eegclass.plotting.roc import roc_figure
from eegclass.project.composing import composed, edited, finished
from eegclass.project.kept import WHOLE, Origin, Sheet, SheetPanel
from eegclass.project.origins import of_focus, of_group, of_pins, with_present_settings
from eegclass.project.pins import pin_of
from eegclass.project.replaying import Replayed, replay, title_of
from eegclass.project.storage import Project, load_project, save_project
from eegclass.project.workspace import Workspace
from eegclass.questions import QUESTIONS
from eegclass.questions.answer import Focus
from eegclass.settings import Marks
from tests.output.recorded import analysed, odd_recording
from tests.output.test_drawing import names_map
from tests.studies.people import crowd, studied

NAMES = {"channels": ["C3", "Cz", "C4"], "classes": ["left", "right"]}
ANY = Origin(what="roc")


@pytest.fixture
def focus(tmp_path):
    path = odd_recording(tmp_path / "data/a_raw.fif", **NAMES)
    pipeline, table = analysed(files=path, classes=NAMES["classes"], permutations=0)
    return Focus.on(table, pipeline, ["C4"], "waveform")


def curves(figure):
    return {
        line.label: np.r_[line.x, line.y].tobytes() for plot in figure.plots for line in plot.legend
    }


def reopened(origin, folder):
    sheet = Sheet(panels=[SheetPanel(origin=origin)])
    save_project(Project(workspace=Workspace(sheet=sheet)), folder / "p.eegclass")
    return load_project(folder / "p.eegclass").workspace.sheet.panels[0].origin


def test_a_saved_panel_gives_the_plot_that_was_sent(focus, tmp_path):
    focus = replace(focus, rows=(*focus.rows, Row("2 channels", ("C3", "C4"))))
    shown = [focus.result(row) for row in focus.rows]
    sent = {
        of_focus("roc", focus, mode="average"): roc_figure(
            focus.table, "waveform", shown, "average"
        ),
        of_focus("learning-curve", focus): QUESTIONS["learning-curve"]
        .last_answer(focus)
        .figures[0],
    }
    for origin, figure in sent.items():
        again = replay(reopened(origin, tmp_path), Cache())
        assert curves(again.figure) == curves(figure) != {}
        assert "a_raw.fif" in again.about
    assert str(tmp_path) not in (tmp_path / "p.eegclass").read_text("utf-8")


def test_pins_and_groups_come_again(focus, tmp_path, monkeypatch):
    result = focus.result(focus.row)
    origin = of_pins("pinned", [pin_of(result, focus.table.request)])
    assert title_of(origin) == "ROC, 1 pin"
    assert list(curves(replay(reopened(origin, tmp_path), Cache()).figure)) == [
        f"C4  {result.headline}"
    ]
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    files = crowd(tmp_path / "crowd", 3)
    study = studied(tmp_path / "crowd", {"assignments": [{"file": files[2], "used": False}]})
    origin = reopened(of_group("participants-by-channel", study), tmp_path)
    (plot,) = replay(origin, Cache()).figure.plots
    assert [name for _, name in plot.y.ticks] == list(study.subjects) == ["S01", "S02"]


def test_a_panel_follows_its_file_and_is_never_exported_without_it(focus):
    sheet, path = (
        Sheet(panels=[SheetPanel(origin=of_focus("roc", focus))]),
        focus.table.request.files[0],
    )
    origin, cache = sheet.panels[0].origin, focus.pipeline.cache
    known = {origin: replay(origin, cache)}
    assert not known[origin].outdated
    path.unlink()
    with pytest.raises(InputError, match=r"Panel A has no plot.*a_raw\.fif"):
        finished(sheet, known, cache)
    odd_recording(path, 7, **NAMES)
    table = analysed(files=path, classes=NAMES["classes"], permutations=0)[1]
    expected = roc_figure(table, "waveform", [table.column("waveform")["C4"]])
    now = finished(sheet, known, cache).rows[0][0].figure
    assert curves(now) == curves(expected) != curves(known[origin].figure)


def test_a_panel_takes_the_present_settings_only_when_asked(focus):
    origin, request = of_focus("roc", focus), focus.table.request
    workspace = Workspace(settings=request.settings).with_recordings(list(request.files))
    assert with_present_settings(origin, workspace) is origin
    workspace = workspace.with_settings(band=(2, 9)).with_mark_toggled(
        request.files[0], "trials", 5
    )
    renewed = with_present_settings(origin, workspace.but(classes=["up", "down"])).request
    assert renewed.settings.band == (2, 9) and renewed.classes == request.classes
    assert renewed.marks == (Marks(file=request.files[0], trials=[5]),)


@given(st.lists(st.sampled_from([2, 3, 4, 6]), max_size=26))
def test_rows_keep_the_order_and_are_as_full_as_can_be(widths):
    rows = Sheet(panels=[SheetPanel(origin=ANY, width=width) for width in widths]).rows
    assert [number for row in rows for number in row] == list(range(len(widths)))
    taken = [sum(widths[number] for number in row) for row in rows]
    assert all(width <= WHOLE for width in taken)
    assert all(width + widths[row[0]] > WHOLE for width, row in zip(taken, rows[1:], strict=False))


def test_a_27th_panel_and_a_backward_range_are_refused():
    with pytest.raises(InputError, match="A to Z"):
        Sheet(panels=[SheetPanel(origin=ANY)] * 26).with_panel(SheetPanel(origin=ANY))
    with pytest.raises(InputError, match="lower number"):
        SheetPanel(origin=ANY).but(x_range=(1, 0))


def test_edits_reach_the_print_and_leave_the_numbers(focus):
    figure = roc_figure(focus.table, "waveform", [focus.result(focus.row)])
    panel = SheetPanel(origin=ANY, title="$Mine$", x_range=(0, 0.5), names=[("C4", "right")])
    (axes,) = draw(edited(figure, panel)).axes
    assert axes.get_title() == "$Mine$" and axes.get_xlim() == (0, 0.5)
    (text,) = axes.get_legend().texts
    assert text.get_text() == f"right  {focus.result(focus.row).headline}"
    assert not draw(edited(figure, panel.but(legend="none"))).axes[0].get_legend()


def test_one_plot_of_several_keeps_the_shared_label_and_legend():
    line = Line((0, 1), (0, 1), "#ff0000")
    plots = [Plot([line], title="Fz"), Plot([replace(line, label="2 (185)")], Axis("Time (s)"))]
    (plot,) = edited(
        Figure(plots, "two"), SheetPanel(origin=ANY, plot=0, names=[("2", "target")])
    ).plots
    assert (plot.title, plot.x.label, plot.legend[0].label) == ("Fz", "Time (s)", "target (185)")


def test_a_colour_range_changes_the_map_and_its_bar_alike():
    plot = names_map(Axis.named("", "xy"), "ab")
    (new,) = edited(Figure([plot], "map"), SheetPanel(origin=ANY, colour_range=(0.3, 0.7))).plots
    assert new.scale == new.marks[0].scale == Scale("AUC", 0.3, 0.7)
    luck = replace(plot, scale=Scale.of_auc([0.6, 0.8], [False, True]))
    (same,) = edited(Figure([luck], "map"), SheetPanel(origin=ANY, colour_range=(0.3, 0.7))).plots
    assert same.scale == luck.scale


def two_panels():
    line = Line((0, 1), (0, 1))
    figures = (
        Figure([Plot([line])], "a", caption="Red is high."),
        Figure([Plot([line], aspect=1)], "b"),
    )
    outcomes = {Origin(what=f.name): Replayed(f, f"About {f.name}.") for f in figures}
    return composed(Sheet(panels=[SheetPanel(origin=origin) for origin in outcomes]), outcomes)


def test_plots_side_by_side_share_their_top_and_bottom():
    wide, square = (axes.bbox for axes in draw(two_panels()).axes)
    assert (wide.y0, wide.y1) == pytest.approx((square.y0, square.y1), abs=1)
    assert wide.x1 < square.x0 and square.width == pytest.approx(square.height)


def test_the_caption_goes_beside_the_image_and_spares_an_edited_one(tmp_path):
    figure, caption = two_panels(), tmp_path / "f.caption.txt"
    save_figure(figure, tmp_path / "f.svg", Style())
    assert caption.read_text("utf-8") == "(A) About a. Red is high.\n(B) About b.\n"
    assert "About" not in (tmp_path / "f.svg").read_text("utf-8")
    caption.write_text("My own words", "utf-8")
    save_figure(figure, tmp_path / "f.pdf", Style(grey=True))
    assert caption.read_text("utf-8") == "My own words"
    assert "Dark is high" in (tmp_path / "f 2.caption.txt").read_text("utf-8")
    save_figure(figure, tmp_path / "f.svg", Style())
    assert caption.read_text("utf-8") == caption_of(figure) + "\n"
