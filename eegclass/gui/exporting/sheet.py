"""The sheet's window. It stays open beside the main one, and follows the project."""

from collections.abc import Callable
from functools import partial
from string import ascii_uppercase
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFormLayout, QListWidget, QWidget

from eegclass.errors import InputError
from eegclass.gui.exporting.exporter import Exporter
from eegclass.gui.exporting.figures import PrintDialog, Source
from eegclass.gui.exporting.proof import Printed
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    TextBox,
    across,
    button,
    card,
    holding,
    in_window_words,
    label,
    show_text,
    typed_number,
)
from eegclass.plotting.marks import Figure
from eegclass.project.composing import (
    colour_scale,
    composed,
    edited,
    finished,
    legend_names,
    narrowed,
    renewed,
)
from eegclass.project.kept import HALF, THIRD, TWO_THIRDS, WHOLE, Origin, Sheet, SheetPanel
from eegclass.project.origins import with_present_settings
from eegclass.project.replaying import Replayed, title_of

EMPTY = (
    "The sheet is empty. Click Send to sheet in the main window, and choose a plot. "
    "Each plot becomes a lettered panel of one figure."
)
OLDER = "This panel was made with other settings or marks than the present ones."
SIDE = 38  # the width of the form, in characters
WIDTHS = {THIRD: "A third", HALF: "Half", TWO_THIRDS: "Two thirds", WHOLE: "Whole row"}
LEGENDS = {"inside": "Inside the plot", "outside": "Outside the plot", "none": "None"}
TEXTS = {"title": "Title", "x_label": "X label", "y_label": "Y label"}
RANGES = {"x_range": "X range", "y_range": "Y range", "colour_range": "Colours"}

Ends = tuple[float, float]


def open_sheet(exporter: Exporter) -> None:
    shown = (w for w in exporter.workbench.findChildren(SheetWindow) if w.isVisible())
    window = next(shown, None) or SheetWindow(exporter)
    window.show()
    window.raise_()
    window.activateWindow()


class SheetWindow(PrintDialog):
    def __init__(self, exporter: Exporter) -> None:
        self.document = document = exporter.session.document
        super().__init__(exporter, "Sheet", document.workspace.sheet.style)
        self.outcomes: dict[Origin, Replayed | InputError] = {}
        self._shown = Sheet()
        self.panels = QListWidget()
        self.panels.setAccessibleName("Panels")
        self.panels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.panels.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.earlier = button("Earlier", partial(self.move_panel, -1), "link")
        self.later = button("Later", partial(self.move_panel, 1), "link")
        self.removing = button("Remove", self.remove_panel, "link")
        self.editor = PanelEditor(self.change_panel, self._on_problem)
        self.note = label(role="problem", wrap=True)
        self.renewing = button("Use the present settings", self.renew_panel)
        tools = across(label("Panels", "heading"), STRETCH, self.earlier, self.later, self.removing)
        side = card(tools, self.panels, self.note, self.renewing, self.editor, grow=self.panels)
        side.setFixedWidth(SIDE * self.fontMetrics().horizontalAdvance("n"))
        self.arrange(across(STRETCH, self.styling), across(side, self.proof, grow=self.proof))
        self.save_button.setDefault(False)  # Enter ends an edit
        self.panels.currentRowChanged.connect(self._show_panel)
        self.proof.picked.connect(self.panels.setCurrentRow)
        self.styling.changed.connect(self._on_style)
        document.changed.connect(self.follow)
        exporter.session.changed.connect(self.compute)
        exporter.session.said.connect(self.about.setText)
        QShortcut(QKeySequence.StandardKey.Undo, self, document.undo)
        for keys in "Ctrl+Shift+Z", "Ctrl+Y":
            QShortcut(QKeySequence(keys), self, document.redo)
        QShortcut("Del", self.panels, self.remove_panel, context=Qt.ShortcutContext.WidgetShortcut)
        self.follow()

    @property
    def sheet(self) -> Sheet:
        return self.document.workspace.sheet

    def follow(self) -> None:
        """Bring the list, the form and the proof up to date with the project."""
        sheet, before = self.sheet, self._shown
        self._shown = sheet
        titles = [
            f"{letter}   {title_of(panel.origin)}"
            for letter, panel in zip(ascii_uppercase, sheet.panels, strict=False)
        ]
        if titles != [self.panels.item(row).text() for row in range(self.panels.count())]:
            row = max(0, min(self.panels.currentRow(), len(titles) - 1))
            self.panels.clear()
            self.panels.addItems(titles)
            self.panels.setCurrentRow(row)
        if sheet.style != self.styling.chosen:
            self.styling.show_style(sheet.style)
        self._show_panel()
        if sheet != before:
            self.changed()
        if {p.origin for p in sheet.panels} != {p.origin for p in before.panels}:
            self.compute(anew=True)

    def compute(self, anew: bool = False) -> None:
        """Unless asked anew, it leaves a job that is under way alone."""
        if not anew and self.jobs.is_running(self.panels):
            return
        origins = list(dict.fromkeys(panel.origin for panel in self.sheet.panels))
        self.outcomes = {o: self.outcomes[o] for o in origins if o in self.outcomes}
        work = partial(renewed, origins, dict(self.outcomes), self.exporter.session.cache)
        self.jobs.start(
            self.panels, work, self._on_outcome, self._on_problem, step="Computing the sheet"
        )

    def _on_outcome(self, outcome: tuple[Origin, Replayed | InputError]) -> None:
        self.outcomes[outcome[0]] = outcome[1]
        self._show_panel()
        self.changed()

    def _show_panel(self) -> None:
        row, panels = self.panels.currentRow(), self.sheet.panels
        panel = panels[row] if 0 <= row < len(panels) else None
        outcome = self.outcomes.get(panel.origin) if panel else None
        older = (
            panel and with_present_settings(panel.origin, self.document.workspace) != panel.origin
        )
        problem = in_window_words(str(outcome)) if isinstance(outcome, InputError) else ""
        show_text(self.note, problem or (OLDER if older else ""))
        self.renewing.setVisible(bool(older))
        self.editor.setVisible(bool(panel))
        self.earlier.setEnabled(row > 0)
        self.later.setEnabled(0 <= row < len(panels) - 1)
        for each in self.removing, self.save_button, self.copy_button:
            each.setEnabled(bool(panel))
        self.proof.outline(row if len(panels) > 1 else -1)
        if panel:
            self.editor.show_panel(panel, outcome.figure if isinstance(outcome, Replayed) else None)

    def change_panel(self, **changes: Any) -> None:
        try:
            sheet = self.sheet.with_changed(self.panels.currentRow(), **changes)
        except InputError as error:
            self._on_problem(error)
        else:
            self.document.change("editing a panel", sheet=sheet)

    def move_panel(self, by: int) -> None:
        row = self.panels.currentRow()
        self.document.change("moving a panel", sheet=self.sheet.with_moved(row, row + by))
        self.panels.setCurrentRow(row + by)

    def remove_panel(self) -> None:
        if self.sheet.panels:
            self.document.change(
                "removing a panel", sheet=self.sheet.without(self.panels.currentRow())
            )

    def renew_panel(self) -> None:
        origin = self.sheet.panels[self.panels.currentRow()].origin
        self.change_panel(origin=with_present_settings(origin, self.document.workspace))

    def _on_style(self) -> None:
        self.document.change(
            "changing the sheet's style", sheet=self.sheet.but(style=self.styling.chosen)
        )

    def previewer(self) -> Callable[[], Any]:
        sheet, outcomes, room = self.sheet, dict(self.outcomes), self.proof.room
        return lambda: sheet.panels and Printed.of(composed(sheet, outcomes), sheet.style, *room)

    def show_preview(self, printed: Printed) -> None:
        if printed:
            super().show_preview(printed)
        else:
            self.proof.show_printed(None, EMPTY)
            self.about.clear()

    def _source(self) -> Source:
        self.editor.commit()
        return partial(finished, self.sheet, dict(self.outcomes), self.exporter.session.cache)

    def copy(self) -> None:
        self.copy_from(self._source())

    def save(self) -> None:
        self.save_from(self._source(), "figure")

    def done(self, result: int) -> None:
        self.editor.commit()
        self.document.changed.disconnect(self.follow)
        self.exporter.session.changed.disconnect(self.compute)
        self.jobs.cancel(self.panels)
        super().done(result)

    def changeEvent(self, event: QEvent) -> None:
        """Files may have changed while the user was elsewhere."""
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.compute()
        super().changeEvent(event)


class PanelEditor(QWidget):
    """It shows only the rows that the plot has a use for. `change` takes a panel's fields."""

    def __init__(self, change: Callable[..., None], refuse: Callable[[InputError], None]) -> None:
        super().__init__()
        self._change, self._refuse = change, refuse
        self._names: dict[str, str] = {}
        self._own_ends: dict[str, Ends | None] = {}
        self.share = Choice(lambda width: change(width=width), WIDTHS).shrinkable()
        self.plot = Choice(self._on_plot).shrinkable()
        self.texts = {n: TextBox(partial(self._on_text, n), title) for n, title in TEXTS.items()}
        self.ranges = {
            name: [TextBox(partial(self._on_range, name), f"{title} {e}") for e in ("from", "to")]
            for name, title in RANGES.items()
        }
        self.legend = Choice(lambda where: change(legend=where), LEGENDS).shrinkable()
        self.entry = Choice(lambda _: self._show_name()).shrinkable()
        self.name = TextBox(self._on_name, "Its name in the legend", "left out")
        self._rows: dict[str, QWidget] = {"share": self.share, "plot": self.plot, **self.texts}
        for name, (low, high) in self.ranges.items():
            self._rows[name] = holding(across(low, label("to", "muted"), high))
        self._rows["legend"] = self.legend
        self._rows["names"] = holding(across(self.entry, label("as", "muted"), self.name))
        titles = {"share": "Takes", "plot": "Plots", "legend": "Legend", "names": "Rename"}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        for name, widget in self._rows.items():
            widget.setAccessibleName(title := (titles | TEXTS | RANGES)[name])
            self._form.addRow(title, widget)

    def commit(self) -> None:
        """Take what is half typed, as before a save by the keyboard."""
        for box in self.findChildren(TextBox):
            box.commit()

    def show_panel(self, panel: SheetPanel, whole: Figure | None) -> None:
        self.share.choose(panel.width)
        shown = {"share", *(self._show_figure(panel, whole) if whole and whole.plots else ())}
        for name, widget in self._rows.items():
            self._form.setRowVisible(widget, name in shown)

    def _show_figure(self, panel: SheetPanel, whole: Figure) -> list[str]:
        """Gives the rows that apply."""
        figure = narrowed(whole, panel)
        titles = {n: plot.title or f"Plot {n + 1}" for n, plot in enumerate(whole.plots)}
        self.plot.offer({None: f"All {len(titles)}", **titles}, panel.plot)
        framed = [plot for plot in figure.plots if plot.axes]
        own = {"title": figure.plots[0].title} if len(figure.plots) == 1 else {}
        scale = colour_scale(figure)
        self._own_ends = {"colour_range": (scale.low, scale.high) if scale else None}
        for name in "xy":
            axes = [getattr(plot, name) for plot in framed]
            labels = {axis.label for axis in axes} - {""}
            if axes and len(labels) <= 1:  # else they are different quantities
                own[f"{name}_label"] = "".join(labels)
                if all(axis.ticks is None for axis in axes):
                    ends = [end for axis in axes for end in axis.limits]
                    self._own_ends[f"{name}_range"] = min(ends), max(ends)
        for name, text in own.items():
            self.texts[name].offer(text if getattr(panel, name) is None else getattr(panel, name))
        ranges = {name: ends for name, ends in self._own_ends.items() if ends}
        for name, usual in ranges.items():
            given = getattr(panel, name)
            for end, box in enumerate(self.ranges[name]):
                box.setPlaceholderText(f"{usual[end]:.3g}")
                box.offer(f"{given[end]:.6g}" if given else "")
        rows = [*own, *ranges, *(["plot"] if len(titles) > 1 else [])]
        if names := legend_names(figure):
            inside = any(plot.legend_inside for plot in edited(whole, panel).plots)
            self.legend.choose(panel.legend or ("inside" if inside else "outside"))
            self._names = dict(panel.names)
            self.entry.offer(names)
            self._show_name()
            rows += ["legend"] if panel.legend == "none" else ["legend", "names"]
        return rows

    def _show_name(self) -> None:
        self.name.offer(self._names.get(self.entry.value, self.entry.value))

    def _on_plot(self, plot: int | None) -> None:
        """Another plot has other axes."""
        self._change(plot=plot, **dict.fromkeys([*TEXTS, *RANGES]))

    def _on_text(self, name: str) -> None:
        self._change(**{name: self.texts[name].text().strip()})

    def _on_name(self) -> None:
        self._change(names=list((self._names | {self.entry.value: self.name.text()}).items()))

    def _on_range(self, name: str) -> None:
        """An empty end stays where the plot has it."""
        typed = [typed_number(box) for box in self.ranges[name]]
        usual = self._own_ends[name] or (0, 1)
        try:
            ends = [float(text) if text else end for text, end in zip(typed, usual, strict=True)]
        except ValueError:
            self._refuse(InputError("A range takes two numbers, such as -0.1 and 0.8."))
        else:
            self._change(**{name: ends if any(typed) else None})
