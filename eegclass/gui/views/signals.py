"""The signal behind the numbers."""

from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import View
from eegclass.gui.widgets import STRETCH, Choice, across, card, down, label
from eegclass.questions.signals import Signals, signals, signals_figure

ROW_HEIGHT = 190  # pixels that a channel's three plots need


class SignalsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.channel = Choice(lambda _: self.invalidate())
        self.plot = PlotView("Averages, spectra and trials")
        self.plot.spanned.connect(self._on_span)
        self.plot.pointed.connect(self._on_click)
        self.plot.resized.connect(self.invalidate)
        hint = label(
            "Drag on an average to set the trial, and on a spectrum to set the band.", "muted"
        )
        tools = across(label("Classes", "heading"), hint, STRETCH, self.channel)
        self.setLayout(down(card(tools, self.plot, grow=self.plot)))
        self._signals: Signals | None = None
        self._asked: object = None
        self._looking: object = None
        self._names: tuple[str, ...] = ()
        Sender(self.plot, session, lambda: of_signal(session, "trials", channels=self._names))

    def refresh(self) -> None:
        focus = self.session.focus if self.settled else None
        if not focus:
            self.session.jobs.cancel(self)
            self._signals = self._asked = None
            self.plot.show_figure(None, self.waiting)
            return
        first = [row.name for row in focus.rows if row.single] or list(focus.row.channels)
        # A changed setting may change the best channel, but not the one that is being looked at.
        looking = self.selection.rows, focus.table.request.files
        chosen = self.channel.value if looking == self._looking else first[0]
        self._looking = looking
        every = list(dict.fromkeys([*first, *focus.table.design.trials.names]))
        self.channel.offer({name: name for name in every}, chosen)
        start = every.index(self.channel.value)
        names = (first[start:] or [self.channel.value])[: max(1, self.plot.height() // ROW_HEIGHT)]
        if (self.session.visit, names) != self._asked:
            self._asked, self._names = (self.session.visit, names), tuple(names)
            self.session.jobs.start(
                self,
                lambda: [signals(focus.pipeline, names)],
                self._on_signals,
                self._on_problem,
                step="Averaging",
            )

    def _on_signals(self, found: Signals) -> None:
        self._signals = found
        self.plot.show_figure(signals_figure(found))

    def _on_problem(self, problem: InputError) -> None:
        self._signals = None
        self.plot.show_figure(None, str(problem))

    def _on_span(self, key: str, start: float, stop: float) -> None:
        if not self._signals:
            return
        changes: dict[str, object]
        if key == "trial":
            changes = {"tmin": round(start, 2), "tmax": max(round(stop, 2), round(start + 0.01, 2))}
        else:
            high = min(round(stop, 1), round(0.49 * self._signals.trials.rate, 1))
            changes = {
                "band": (max(0, min(round(start, 1), high - 0.5)), max(high, 0.5)),
                "filter": True,
            }
        self.session.document.change_settings(f"setting the {key}", **changes)

    def _on_click(self, plot: int, _: float, y: float) -> None:
        found, visit = self._signals, self.session.visit
        if found and visit and plot % 3 == 2 and 0 <= y < len(found.order):
            trial = found.order[int(y)]
            path = visit.recordings[found.trials.file[trial]].path
            self.session.mark(path, "trials", float(found.trials.onset[trial]))
