"""The signal behind the numbers."""

from functools import partial

from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import FetchingView
from eegclass.gui.widgets import STRETCH, Choice, across, card, down, label
from eegclass.questions.signals import signals, signals_figure

ROW_HEIGHT = 190  # pixels that a channel's three plots need


class SignalsView(FetchingView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Averages, spectra and trials")
        self.channel = Choice(lambda _: self.invalidate())
        self.plot.spanned.connect(self._on_span)
        self.plot.pointed.connect(self._on_click)
        self.plot.resized.connect(self.invalidate)
        hint = label(
            "Drag on an average to set the trial, and on a spectrum to set the band.", "muted"
        )
        tools = across(label("Classes", "heading"), hint, STRETCH, self.channel)
        self.setLayout(down(card(tools, self.plot, grow=self.plot)))
        self._looking: object = None
        self._names: tuple[str, ...] = ()
        Sender(self.plot, session, lambda: of_signal(session, "trials", channels=self._names))

    def refresh(self) -> None:
        focus = self.session.focus if self.settled else None
        if not focus:
            self.say(self.waiting)
            return
        first = [row.name for row in focus.rows if row.single] or list(focus.row.channels)
        # A changed setting may change the best channel, but not the one that is being looked at.
        looking = self.selection.rows, focus.table.request.files
        chosen = self.channel.value if looking == self._looking else first[0]
        self._looking = looking
        every = list(dict.fromkeys([*first, *focus.table.design.trials.names]))
        self.channel.offer(every, chosen)
        start = every.index(self.channel.value)
        names = (first[start:] or [self.channel.value])[: max(1, self.plot.height() // ROW_HEIGHT)]
        self._names = tuple(names)
        self.fetch(
            (self.session.visit, names), partial(signals, focus.pipeline, names), "Averaging"
        )

    def draw(self) -> None:
        self.plot.show_figure(signals_figure(self.found))

    def _on_span(self, key: str, start: float, stop: float) -> None:
        if not self.found:
            return
        changes: dict[str, object]
        if key == "trial":
            changes = {"tmin": round(start, 2), "tmax": max(round(stop, 2), round(start + 0.01, 2))}
        else:
            high = min(round(stop, 1), round(0.49 * self.found.trials.rate, 1))
            changes = {
                "band": (max(0, min(round(start, 1), high - 0.5)), max(high, 0.5)),
                "filter": True,
            }
        self.session.document.change_settings(f"setting the {key}", **changes)

    def _on_click(self, plot: int, _: float, y: float) -> None:
        is_image = plot % 3 == 2  # of a channel's three plots, the one with a row for each trial
        if self.found and is_image and 0 <= y < len(self.found.order):
            self.session.mark_trial(self.found.trials, self.found.order[int(y)])
