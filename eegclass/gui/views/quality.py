"""The pages on cleaning: each trial's amplitude, the signal before and after, and the ICA."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar

from eegclass.comparison import Pipeline
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import FetchingView, RecordingChoice
from eegclass.gui.widgets import STRETCH, Choice, across, button, card, down, label
from eegclass.project.kept import Origin
from eegclass.questions import quality
from eegclass.table import Table

SECONDS = 10  # of signal, before and after
EYES = {"keep": "Keep the eyes", "regress": "Regress the eyes out", "ica": "Remove by ICA"}


class QualityView(FetchingView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Quality")
        Sender(self.plot, session, partial(of_signal, session, "quality"))
        self.plot.describe = self._describe
        self.plot.picked.connect(self._on_click)
        hint = label("Click a trial to mark it as bad, and again to restore it.", "muted")
        self.reject = button(
            "Reject automatically", lambda: session.document.change_settings(reject="auto")
        )
        tools = across(label("Amplitude of each trial", "heading"), hint, STRETCH, self.reject)
        self.setLayout(down(card(tools, self.plot, grow=self.plot)))

    def refresh(self) -> None:
        self.reject.setVisible(self.session.document.workspace.settings.reject != "auto")
        if table := self.session.table:
            pipeline = Pipeline(table.request, self.session.cache)
            self.fetch(table.design, partial(quality.quality, pipeline))
        else:
            self.say(self.waiting)

    def draw(self) -> None:
        self.plot.show_figure(quality.quality_figure(self.found))

    def tables(self) -> list[Table]:
        return [quality.quality_table(self.found)] if self.found else []

    def _describe(self, key: str, x: float, y: float) -> str:
        if not self.found:
            return ""
        names = self.found.trials.names
        row = min(max(round(y), 0), len(names) - 1)
        span = self.found.spans[row, int(key)]
        return f"{names[row]}: {span:.0f} µV\n{self.found.describe(int(key))}"

    def _on_click(self, keys: list[str]) -> None:
        if keys and self.found:
            self.session.mark_trial(self.found.trials, int(keys[0]))


class CleaningView(FetchingView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Before and after cleaning")
        self.file = RecordingChoice(self)
        self.eyes = Choice(lambda eyes: session.document.change_settings(eyes=eyes), EYES, "Eyes")
        self.repair = button(
            "Repair channels", lambda: session.document.change_settings(repair=True)
        )
        self.time = QScrollBar(Qt.Orientation.Horizontal)
        self.time.setPageStep(SECONDS)
        self.time.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.time.valueChanged.connect(self.invalidate)
        heading = label("The channels that cleaning changes most", "heading")
        tools = across(heading, STRETCH, self.file, self.eyes, self.repair)
        self.setLayout(down(card(tools, self.plot, self.time, grow=self.plot)))
        Sender(self.plot, session, self._origin)

    def _origin(self) -> Origin | None:
        stretch = self.time.value(), SECONDS
        return of_signal(self.session, "before-and-after", file=self.file.value, stretch=stretch)

    def refresh(self) -> None:
        settings = self.session.document.workspace.settings
        self.eyes.choose(settings.eyes)
        self.repair.setVisible(not settings.repair)
        self.file.refresh()
        if not (visit := self.session.visit):
            self.say(self.waiting)
            return
        self.time.setMaximum(max(0, int(visit.recordings[self.file.value].duration) - SECONDS))
        where = self.file.value, self.time.value(), SECONDS
        self.fetch(
            (visit, where),
            partial(quality.before_and_after, visit.recordings, visit.request, *where),
        )

    def draw(self) -> None:
        self.plot.show_figure(self.found)


class ComponentsView(FetchingView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Maps of the components")
        self.plot.describe = lambda key, x, y: self.found.verdict(int(key)) if self.found else ""
        self.plot.hovered.connect(self._on_hover)
        self.plot.picked.connect(self._on_click)
        self.detail = PlotView("Course and spectrum")
        self.file = RecordingChoice(self)
        self.component = Choice(lambda _: self.draw(), name="Component")
        self.toggle = button("Remove", self._toggle)
        self.start = button(
            "Remove the eyes by ICA", lambda: session.document.change_settings(eyes="ica")
        )
        hint = label("Point at a map to see its signal. Click it to keep or remove it.", "muted")
        controls = self.file, self.component, self.toggle, self.start
        body = down(self.plot, self.detail)
        for row in range(body.count()):
            body.setStretch(row, 1)
        tools = across(label("Components", "heading"), hint, STRETCH, *controls)
        self.setLayout(down(card(tools, body, grow=body)))
        for number, plot in enumerate([self.plot, self.detail]):
            Sender(plot, session, partial(self._origin, number))

    def _origin(self, number: int) -> Origin | None:
        which = {"number": number, "file": self.file.value, "component": self.component.value}
        return of_signal(self.session, "independent-components", **which)

    def refresh(self) -> None:
        wanted = self.session.document.workspace.settings.eyes == "ica"
        self.start.setVisible(not wanted)
        self.toggle.setVisible(wanted)
        self.component.setVisible(wanted)
        self.file.refresh()
        if not wanted:
            self.say("An ICA splits the signal into components, so that those of the eyes can go.")
        elif visit := self.session.visit:
            file = self.file.value
            self.fetch(
                (visit, file), partial(quality.decomposition, visit.recordings, visit.request, file)
            )
        else:
            self.say(self.waiting)

    def draw(self) -> None:
        if self.found:
            numbers = range(len(self.found.courses))
            self.component.offer({each: f"Component {each + 1}" for each in numbers})
            self.plot.show_figure(quality.component_maps(self.found, self.component.value))
            self._draw_detail()

    def _draw_detail(self) -> None:
        removed = self.component.value in self.found.components.removed
        self.toggle.setText("Keep" if removed else "Remove")
        self.detail.show_figure(quality.component_figure(self.found, self.component.value))

    def _on_hover(self, key: str) -> None:
        if key and self.found:
            self.component.setCurrentIndex(int(key))
            self._draw_detail()

    def _on_click(self, keys: list[str]) -> None:
        if keys:
            self._on_hover(keys[0])
            self._toggle()

    def _toggle(self) -> None:
        if not self.found or not self.session.visit:
            return
        document, components = self.session.document, self.found.components
        path = self.session.visit.recordings[self.file.value].path
        marks = components.toggled(document.workspace.marks_of(path), self.component.value)
        document.edit("choosing a component", document.workspace.with_marks(marks))
