"""The sheet as a figure: its plots, with the user's edits, in lettered panels."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from eegclass.comparison import Cache
from eegclass.errors import InputError
from eegclass.plotting.colours import Scale
from eegclass.plotting.marks import Axis, Figure, Image, Line, Mark, Plot, Texts
from eegclass.plotting.panels import Composite, Panel
from eegclass.project.kept import WHOLE, Origin, Sheet, SheetPanel
from eegclass.project.replaying import Replayed, replay

Outcomes = Mapping[Origin, Replayed | InputError]
BESIDE_OTHERS, ALONE = 0.5, 0.6  # the most height that a panel takes, in widths of the sheet
MOST_STOPS = 20  # of an even scale; one that marks luck spells out each of its steps
MOST_INSIDE = 3  # a single plot's legend of so few lines goes inside, unless told otherwise
# A label in a legend is a name and perhaps its numbers, as in "C4  0.81" and "target (185)".
_LABEL = re.compile(r"(.*?)(  .*| \([\d,]+\))?", re.DOTALL)


def renewed(
    origins: list[Origin], known: Outcomes, cache: Cache
) -> Iterator[tuple[Origin, Replayed | InputError]]:
    """The plots that are missing, have failed, or whose files have changed."""
    for origin in origins:
        old = known.get(origin)
        if not isinstance(old, Replayed) or old.outdated:
            try:
                yield origin, replay(origin, cache)
            except InputError as error:
                yield origin, InputError(str(error))  # its frames would keep the signal alive


def finished(sheet: Sheet, known: Outcomes, cache: Cache) -> Composite:
    """No file gets a panel that is outdated or has no plot."""
    outcomes = {**known, **dict(renewed([panel.origin for panel in sheet.panels], known, cache))}
    for letter, panel in zip(ascii_uppercase, sheet.panels, strict=False):
        if isinstance(problem := outcomes[panel.origin], InputError):
            raise InputError(f"Panel {letter} has no plot. {problem}")
    return composed(sheet, outcomes)


def composed(sheet: Sheet, outcomes: Outcomes) -> Composite:
    """A panel without a plot holds its place with a word on why."""
    rows: list[list[Panel]] = []
    for numbers in sheet.rows:
        panels = [sheet.panels[number] for number in numbers]
        # The last row of several may stay short, so that its panels line up with those above.
        whole = WHOLE if rows else sum(panel.width for panel in panels)
        height = BESIDE_OTHERS if panels[0].width < whole else ALONE
        rows.append([Panel(_figure(p, outcomes), p.width / whole, height) for p in panels])
    return Composite(rows, "figure", by_hand=True)


def _figure(panel: SheetPanel, outcomes: Outcomes) -> Figure:
    outcome = outcomes.get(panel.origin)
    if isinstance(outcome, Replayed):
        figure = edited(outcome.figure, panel)
        return replace(figure, caption=f"{outcome.about} {figure.caption}".strip())
    word = Texts([0.5], [0.5], ["No plot" if outcome else "Computing…"], "muted")
    return Figure([Plot([word], axes=False)], "missing", caption=str(outcome or ""))


def narrowed(figure: Figure, panel: SheetPanel) -> Figure:
    """The one plot that the panel asks for, with the label and legend that it shared."""
    if panel.plot is None or panel.plot >= len(figure.plots):
        return figure
    plot = figure.plots[panel.plot]
    across = _shared_label(plot.x, [other.x for other in figure.plots])
    up = _shared_label(plot.y, [other.y for other in figure.plots])
    marks = list(plot.marks)
    if not plot.legend:
        pens = {_pen(mark) for mark in marks if isinstance(mark, Line)}
        named = {_pen(line): line for other in figure.plots for line in other.legend}
        marks += [replace(line, x=(), y=()) for pen, line in named.items() if pen in pens]
    plot = replace(plot, marks=marks, x=replace(plot.x, label=across), y=replace(plot.y, label=up))
    return replace(figure, plots=[plot], columns=None)


def _pen(line: Line) -> tuple[str, int]:
    return line.colour, line.dash


def _shared_label(axis: Axis, others: list[Axis]) -> str:
    alike = (
        o.label for o in others if o.label and (o.limits, o.ticks) == (axis.limits, axis.ticks)
    )
    return axis.label or next(alike, "")


def edited(figure: Figure, panel: SheetPanel) -> Figure:
    """Edits apply to every plot of the panel, except that a title heads only a single one."""
    figure = narrowed(figure, panel)
    if panel.legend is None and len(figure.plots) == 1:
        (plot,) = figure.plots
        full = plot.scale or plot.y.ticks is not None  # a map, or a row for each channel
        if len(plot.legend) <= MOST_INSIDE and not full:
            panel = panel.but(legend="inside")
    plots = [_edited_plot(plot, panel) for plot in figure.plots]
    if panel.title is not None and len(plots) == 1:
        plots = [replace(plots[0], title=panel.title)]
    figure = replace(figure, plots=plots)
    return _recoloured(figure, panel.colour_range) if panel.colour_range else figure


def colour_scale(figure: Figure) -> Scale | None:
    """The one scale of its maps, if its ends can be moved.

    Bars and dots come ready coloured, and a scale that turns strong where luck ends would lie.
    """
    scaled = [plot for plot in figure.plots if figure.scale or plot.scale]
    images = [[mark for mark in plot.marks if isinstance(mark, Image)] for plot in scaled]
    scales = [scale for scale in (figure.scale, *(plot.scale for plot in scaled)) if scale]
    even = all(len(scale.colours) <= MOST_STOPS for scale in scales)
    return scales[0] if all(images) and even and len({s.label for s in scales}) == 1 else None


def _recoloured(figure: Figure, ends: tuple[float, float]) -> Figure:
    def moved(part: Any) -> Any:
        scale = getattr(part, "scale", None)
        return replace(part, scale=replace(scale, low=ends[0], high=ends[1])) if scale else part

    if not colour_scale(figure):
        return figure
    plots = [replace(moved(plot), marks=list(map(moved, plot.marks))) for plot in figure.plots]
    return replace(moved(figure), plots=plots)


def _edited_plot(plot: Plot, panel: SheetPanel) -> Plot:
    inside = plot.legend_inside if panel.legend is None else panel.legend == "inside"
    marks = [_edited_mark(mark, panel) for mark in plot.marks]
    plot = replace(plot, marks=marks, legend_inside=inside)
    if not plot.axes:
        return plot
    x, y = _axis(plot.x, panel.x_label, panel.x_range), _axis(plot.y, panel.y_label, panel.y_range)
    return replace(plot, x=x, y=y)


def _axis(axis: Axis, label: str | None, ends: tuple[float, float] | None) -> Axis:
    """An axis of names has no range to set."""
    if label is not None:
        axis = replace(axis, label=label)
    if ends is None or axis.ticks is not None:
        return axis
    falling = axis.limits[0] > axis.limits[1]
    return replace(axis, limits=(ends[1], ends[0]) if falling else ends)


def _edited_mark(mark: Mark, panel: SheetPanel) -> Mark:
    if isinstance(mark, Line) and mark.label:
        name, numbers = _parted(mark.label)
        name = dict(panel.names).get(name, name)
        return replace(mark, label=name + numbers if name and panel.legend != "none" else "")
    return mark


def _parted(label: str) -> tuple[str, str]:
    parts = _LABEL.fullmatch(label)
    return (parts[1], parts[2] or "") if parts else (label, "")


def legend_names(figure: Figure) -> list[str]:
    """Without their numbers, which follow the data and cannot be edited."""
    labels = (line.label for plot in figure.plots for line in plot.legend)
    return list(dict.fromkeys(_parted(label)[0] for label in labels))
