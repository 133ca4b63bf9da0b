"""The pages on cleaning: each trial's amplitude, the signal before and after, and the ICA."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar

from eegclass.comparison import Pipeline
from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import View
from eegclass.gui.widgets import STRETCH, Choice, across, button, card, down, label
from eegclass.project.kept import Origin
from eegclass.questions import quality
from eegclass.table import Table

SECONDS = 10  # of signal, before and after


class _Fetching(View):
    """A page whose content is computed by a job, whenever what it asks for has changed."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.plot = PlotView(name)
        self.found: Any = None
        self._asked: object = None

    def fetch(self, asked: object, compute: Callable[[], Any]) -> None:
        if asked != self._asked:
            self._asked, self.found = asked, None
            self.session.jobs.start(self, lambda: [compute()], self._on_found, self._on_problem)

    def say(self, message: str) -> None:
        self.session.jobs.cancel(self)
        self._asked = None
        self._on_problem(InputError(message))

    def draw(self) -> None:
        raise NotImplementedError

    def _on_found(self, found: Any) -> None:
        self.found = found
        self.draw()

    def _on_problem(self, problem: InputError) -> None:
        self.found = None
        for plot in self.findChildren(PlotView):
            plot.show_figure(None, str(problem) if plot is self.plot else "")

    def offer_files(self, choice: Choice) -> None:
        recordings = self.session.visit.recordings if self.session.visit else []
        if recordings:  # while they are opened again, the choice stays
            choice.offer(dict(enumerate(recording.name for recording in recordings)))
            choice.setVisible(len(recordings) > 1)


class QualityView(_Fetching):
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
        if keys and self.found and self.session.visit:
            trials, trial = self.found.trials, int(keys[0])
            path = self.session.visit.recordings[trials.file[trial]].path
            self.session.mark(path, "trials", float(trials.onset[trial]))


class CleaningView(_Fetching):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Before and after cleaning")
        self.file = Choice(lambda _: self.invalidate())
        self.file.setAccessibleName("Recording")
        titles = {
            "keep": "Keep the eyes",
            "regress": "Regress the eyes out",
            "ica": "Remove by ICA",
        }
        self.eyes = Choice(lambda eyes: session.document.change_settings(eyes=eyes), titles)
        self.eyes.setAccessibleName("Eyes")
        self._titles = titles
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
        self.eyes.offer(self._titles, settings.eyes)
        self.repair.setVisible(not settings.repair)
        self.offer_files(self.file)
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


class ComponentsView(_Fetching):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Maps of the components")
        self.plot.describe = lambda key, x, y: self.found.verdict(int(key)) if self.found else ""
        self.plot.hovered.connect(self._on_hover)
        self.plot.picked.connect(self._on_click)
        self.detail = PlotView("Course and spectrum")
        self.file = Choice(lambda _: self.invalidate())
        self.file.setAccessibleName("Recording")
        self.component = Choice(lambda _: self.draw())
        self.component.setAccessibleName("Component")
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
        self.offer_files(self.file)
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
