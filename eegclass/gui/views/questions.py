"""The page of a question: its answer for the recordings or for the group."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QSpinBox

from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.listing import Listing
from eegclass.gui.views.sending import Sender, of_answer
from eegclass.gui.views.view import PATIENCE, ColumnChoice, View
from eegclass.gui.widgets import Choice, across, button, card, down, label, show_text
from eegclass.plotting.marks import Figure
from eegclass.plotting.panels import spoken_name
from eegclass.project.kept import Origin
from eegclass.project.origins import of_focus
from eegclass.questions import QUESTIONS
from eegclass.questions.answer import Answer, Focus
from eegclass.studies import Study, usual_store, workers_for
from eegclass.studies.asking import ask_group
from eegclass.table import Table

Work = Callable[[], Iterable[Answer]]


class AnswerView(View):
    """Shows an `Answer`: one or two figures, a sentence, and perhaps a table."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.row, self.column = Choice(self._on_row, name="Row"), ColumnChoice(session)
        self.pin = button("Pin", self._pin, about="Keep these results, to set them beside others.")
        self.explanation = label(role="muted", wrap=True)
        self.text = label(role="answer", wrap=True)
        self.tools = across(self.explanation, self.pin, grow=self.explanation)
        self.plots = [PlotView("Main plot"), PlotView("Second plot")]
        self.plots[0].pointed.connect(self._on_point)
        self.plots[0].picked.connect(self._on_pick)
        self.plots[0].describe = self._describe
        self.listing = Listing("The numbers")
        body = across(*self.plots)
        body.setStretch(0, 3)
        body.setStretch(1, 2)
        self.setLayout(down(card(self.tools, self.text, body, self.listing, grow=body)))
        self.answer: Answer | None = None
        self.point: tuple[float, float] | None = None  # of the first figure, if it was clicked
        self._asked: Hashable = None
        self._blanking = QTimer(self, singleShot=True, interval=PATIENCE)
        self._blanking.timeout.connect(self._blank)
        self._blank()

    def figures(self) -> list[Figure]:
        self.catch_up()
        return list(self.answer.figures) if self.answer else []

    def tables(self) -> list[Table]:
        self.catch_up()
        return list(self.answer.tables) if self.answer else []

    def offer_rows(self) -> None:
        self.column.refresh()
        table, focus = self.session.answer, self.session.focus
        if table and self.selection.group:
            chosen = [name for name in table.row_names if name in self.selection.rows]
            self.row.offer(table.row_names, (chosen or table.row_names)[0])
        elif table and focus:
            self.row.offer([*table.row_names, focus.row.name], focus.row.name)

    def start(self, work: Work, step: str) -> None:
        self.session.jobs.start(self, work, self._on_answer, self._on_problem, step=step)

    def forget(self) -> None:
        """The old figure stays for a moment, so that a quick answer comes without a flicker."""
        self._asked = self.answer = self.point = None
        for slot in self, self.plots[1]:
            self.session.jobs.cancel(slot)
        self._blanking.start()

    def _blank(self, message: str | None = None) -> None:
        self._blanking.stop()
        self.plots[0].show_figure(None, self.waiting if message is None else message)
        for part in self.plots[1], self.listing, self.text, self.pin:
            part.hide()

    def _on_answer(self, answer: Answer) -> None:
        self.show_answer(answer)
        if self.point:
            self._on_point(0, *self.point)

    def show_answer(self, answer: Answer) -> None:
        self._blanking.stop()
        self.answer = answer
        self.plots[1].setVisible(len(answer.figures) > 1)
        for plot, figure in zip(self.plots, answer.figures, strict=False):
            plot.setAccessibleName(spoken_name(figure.name))
            plot.kept = self.session.coloured
            plot.show_figure(figure)
        show_text(self.text, answer.text)
        self.pin.setVisible(bool(answer.results))
        self.listing.setVisible(answer.listing)
        if answer.listing:
            self.listing.show_rows(answer.tables[0])

    def _on_problem(self, problem: InputError) -> None:
        self._asked = None
        if self.answer:
            self.session.said.emit(str(problem))
        else:
            self._blank(str(problem))

    def _on_row(self, name: str) -> None:
        if (table := self.session.answer) and name in table.row_names:
            self.selection.select([name])

    def _on_point(self, _: int, x: float, y: float) -> None:
        if self.answer and (at := self.answer.at):
            self.point = x, y
            self.session.jobs.start(
                self.plots[1], lambda: [at(x, y)], self.show_answer, self._on_problem
            )

    def _on_pick(self, keys: list[str], adding: bool) -> None:
        if self.answer and self.answer.of_rows:
            self.selection.pick(keys, adding)

    def _describe(self, key: str, x: float, y: float) -> str:
        if self.answer and self.answer.describe:
            return self.answer.describe(key, x, y)
        return self.describe(key, x, y) if self.answer and self.answer.of_rows else key

    def _pin(self) -> None:
        if self.answer:
            self.session.pin(list(self.answer.results))


class QuestionView(AnswerView):
    of_group = True

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.name, self.question = name, QUESTIONS[name]
        self._reads = self.question.reads.split()
        self.focus: Focus | None = None  # as it was asked
        self.explanation.setText(self.question.explanation)
        self.target = Choice(lambda _: self.invalidate())
        self.trial = QSpinBox(prefix="trial ", minimum=1)
        self.trial.setButtonSymbols(self.trial.ButtonSymbols.NoButtons)
        self.trial.valueChanged.connect(self.invalidate)
        for widget in self.column, self.row, self.target, self.trial:
            self.tools.insertWidget(1, widget)
        self.column.setVisible("features" in self._reads)
        self.trial.setVisible("trial" in self._reads)
        self.row.setVisible("row" in self._reads or "rows" in self._reads)
        self.target.hide()
        for number, plot in enumerate(self.plots):
            Sender(plot, session, partial(self._origin, number))

    def _origin(self, number: int) -> Origin | None:
        rows, point = self.selection.rows, self.point
        if not self.selection.group:
            return of_focus(self.name, self.focus, selected=rows, number=number, point=point)
        target = self.target.value if self.target.count() > 2 else None
        return of_answer(self.session, self.name, rows, number=number, point=point, target=target)

    def refresh(self) -> None:
        table = self.wanted_table()
        self.offer_rows()
        asked: Hashable = None
        if table and table.complete:
            self.target.offer(table.classes)
            self.target.setVisible("target" in self._reads and len(table.classes) > 2)
            asked, work = self._of_group(table) if isinstance(table, Study) else self._of_focus()
        if asked != self._asked or not asked:
            self.forget()
            self._asked = asked
            if asked:
                self.start(work, self.question.title)

    def offer_rows(self) -> None:
        """Where several rows are drawn, the list says so, and narrows them to one."""
        table, shown = self.session.answer, self.session.coloured
        if table and "rows" in self._reads:
            self.column.refresh()
            several = {"": "selected rows" if self.selection.rows else "leading rows"}
            titles = (several if len(shown) > 1 else {}) | {n: n for n in table.row_names}
            self.row.offer(titles, shown[0] if len(shown) == 1 else "")
        else:
            super().offer_rows()

    def _of_focus(self) -> tuple[Hashable, Work]:
        focus = self.session.focus
        assert focus
        trials = focus.table.design.trials
        self.trial.setMaximum(len(trials))
        target = self.target.currentIndex() if len(trials.classes) > 2 else -1
        self.focus = focus = replace(focus, target=target, trial=self.trial.value() - 1)
        read = (getattr(focus, name) for name in self._reads)
        return (self.session.visit, focus.classifier, *read), partial(self.question.answer, focus)

    def _of_group(self, study: Study) -> tuple[Hashable, Work]:
        reads, self.focus = self._reads, None
        rows = [name for name in self.selection.rows if name in study.row_names]
        asked = (
            tuple(rows) if "row" in reads or "rows" in reads else (),
            self.session.features if "features" in reads else None,
            study.classifiers[0],
            self.target.value if len(study.classes) > 2 else None,
        )
        whole = self.session.group.study or study  # with every classifier
        return (whole, asked), lambda: ask_group(
            whole, self.name, workers_for(), usual_store(), *asked
        )

    def hideEvent(self, event: QEvent) -> None:
        """Nobody waits for an answer that cannot be seen. A minimised window goes on, though."""
        super().hideEvent(event)
        if self.session.jobs.is_running(self) and not self.window().isMinimized():
            self.forget()
