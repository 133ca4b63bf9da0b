"""The main page: the verdict, ROC curves, the AUC table, the scalp map and the class averages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QSizePolicy

from eegclass.comparison import Pipeline, Result, ResultTable
from eegclass.comparison.rows import combination, regions, table_rows
from eegclass.gui.jobs import Lane
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.auc_table import AucTable
from eegclass.gui.views.sending import Sender, of_answer, of_signal
from eegclass.gui.views.verdict import Verdict, on_missing_star
from eegclass.gui.views.view import ColumnChoice, View
from eegclass.gui.widgets import Choice, across, button, card, down, label, show_text, splitter
from eegclass.plotting.marks import Axis, Figure
from eegclass.plotting.roc import MODES, operating_point, roc_figure
from eegclass.plotting.scalp import auc_maps, luck_caption
from eegclass.project.kept import Origin
from eegclass.project.replaying import signal_figure
from eegclass.questions.answer import Focus
from eegclass.questions.averaging import timed_to_events
from eegclass.questions.time_maps import when_sentence
from eegclass.studies import Study
from eegclass.studies.figures import participant_points, quantity

WHEN_IN_A_GROUP = "See Channel × time, under When and where."


def _has_channels(table: ResultTable | None) -> bool:
    """Whether every single channel has its AUCs."""
    if not table:
        return False
    columns = [table.column(features) for features in table.features]
    return all(channel.name in column for channel in table.channels for column in columns)


def _averaged(focus: Focus) -> tuple[str, str] | None:
    """The first selected channel or else the best, and the plot of it that tells more.

    None until every channel has its AUCs. The combined rows, which take longer, need not.
    """
    table = focus.table
    if not _has_channels(table):
        return None
    columns = {features: table.column(features) for features in table.features}
    ranked = [name for name in table.best_first([focus.features]) if name in focus.row.channels]
    channel = next((row.name for row in focus.rows if row.single), ranked[0])
    aucs = {
        kind: columns[kind][channel].auc for kind in ("waveform", "spectrum") if kind in columns
    }
    kind = focus.features if focus.features in aucs else max(aucs, key=aucs.__getitem__, default="")
    return channel, "class-spectra" if kind == "spectrum" else "class-averages"


def _of_participants(study: Study, features: str, row: str) -> Figure:
    """The first row of the participants' points, which is all that fits."""
    figure = participant_points(study, features, [row])
    y = Axis("", (0.5, -0.5), ())
    x = replace(figure.plots[0].x, label=f"{quantity(study)} of each participant")
    return replace(figure, plots=[replace(figure.plots[0], title=row, x=x, y=y)])


def _moment(pipeline: Pipeline) -> Iterator[str]:
    if not timed_to_events(pipeline):
        yield "The trials are pieces of long events, so they have no moments in common."
    else:
        yield when_sentence(pipeline) or "No moment of the waveform clearly stands out."


class CompareView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.verdict = Verdict(session)
        self.column = ColumnChoice(session)
        self.mode = Choice(lambda _: self.invalidate(), MODES, "Kind of ROC curve")
        self.roc = self.link(PlotView("ROC curves", titled=False))
        self.roc.describe = self._describe_curve
        about = "Keep the coloured curves, to set them beside others (Ctrl+P)."
        self.pin = button("Pin", session.pin_shown, about=about)
        self.corner.setLayout(across(label("Features", "muted"), self.column, self.mode, self.pin))

        self.table = AucTable(self.selection)
        self._regions = QMenu(self)
        self._regions.aboutToShow.connect(self._list_regions)
        region = button("Select ▾", role="link", about="Select the channels of a region.")
        region.setMenu(self._regions)
        self.hint = label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        about = "Name this combination and add it to the table."
        self.keep = button("Keep…", self._ask_name, "link", about)
        about = "Take this combination out of the table."
        self.forget = button("Remove", self._forget, "link", about)
        footer = across(self.hint, self.keep, self.forget, region, grow=self.hint)

        self.maps = self.link(PlotView("Scalp map", lasso=True, titled=False))
        self.averages = PlotView("Class averages")
        self.luck = label(role="muted", wrap=True)
        small = across(self.maps, self.averages)
        small.setStretch(0, 4)
        small.setStretch(1, 5)
        self.missing_star = label(role="muted", wrap=True)
        table = card(self.table, self.missing_star, footer, grow=self.table, margin=5)
        lower = card(small, self.luck, grow=small, margin=5)
        right = splitter("answer-right", True, {table: 53, lower: 47})
        both = splitter("answer", False, {card(self.roc): 50, right: 50})
        self.setLayout(down(self.verdict, both, grow=both))
        for part in self.keep, self.forget, self.missing_star:
            part.hide()
        self._averaged: object = None
        self._timed: object = None
        Sender(self.roc, session, lambda: self._origin("roc", mode=self.mode.value))
        Sender(self.maps, session, partial(self._origin, "scalp-map"))
        Sender(self.averages, session, self._origin_of_averages)

    @property
    def settled(self) -> bool:
        """The single channels are drawn once they are all there, ahead of the slower rows."""
        answer, drawn = self.session.answer, self.table.table
        if answer and drawn and drawn.request == answer.request and _has_channels(drawn):
            return super().settled
        return super().settled or _has_channels(answer)

    def _origin(self, what: str, **options: str) -> Origin | None:
        return of_answer(self.session, what, self.session.coloured, **options)

    def _origin_of_averages(self) -> Origin | None:
        if self.selection.group:
            return of_answer(self.session, "participants", self.session.coloured[:1])
        if not (which := self.session.focus and _averaged(self.session.focus)):
            return None
        channel, what = which
        return of_signal(self.session, what, channels=(channel,))

    def refresh(self) -> None:
        session, table, features = self.session, self.wanted_table(), self.session.features
        of_group, coloured = self.selection.group, session.coloured
        self.column.refresh()
        self.mode.setVisible(not of_group)
        self.pin.setEnabled(bool(table and table.complete if of_group else session.shown))
        self.table.show_table(table, features, coloured)
        self.verdict.show_table(table, features, self._awaited(table))
        show_text(self.missing_star, on_missing_star(table) if table else "")
        self._refresh_footer()
        self._refresh_averages(table)
        self._refresh_moment()
        self.luck.setText(luck_caption(table) if table else "")
        if not table:
            self.roc.show_figure(None, self.waiting)
            self.maps.show_figure(None)
            return
        column = table.column(features)
        shown = [column[n] for n in coloured if n in column] if of_group else session.shown
        self.roc.show_figure(roc_figure(table, features, shown, self.mode.value))
        self.maps.kept = coloured
        self.maps.show_figure(replace(auc_maps(table, coloured, [features]), caption=""))

    def figures(self) -> list[Figure]:
        """The map goes out with its caption, and with those of the other columns."""
        self.catch_up()
        table = self.session.answer
        maps = table and auc_maps(table, self.selection.rows)
        return [figure for figure in (self.roc.figure, maps, self.averages.figure) if figure]

    def _awaited(self, table: ResultTable | None) -> str:
        """What stands in place of the verdict. One without its p-value would soon be replaced."""
        if self.session.trouble:
            return "" if table and table.findings else "There is no result."
        if self.selection.group:
            return "" if table and table.complete else "Analysing each participant…"
        if self.session.finished or (table and table.tested):
            return ""
        if not table or not (headline := table.headline()):
            return "Classifying…"
        return f"“{headline.row.name}” has AUC {headline.headline}. Testing it against luck…"

    def _refresh_averages(self, table: ResultTable | None) -> None:
        """A group shows its participants in their place."""
        session, focus = self.session, None if self.selection.group else self.session.focus
        which = _averaged(focus) if focus else None
        asked = which and (session.visit, which)
        if asked and asked == self._averaged:
            return
        self._averaged = asked
        session.jobs.cancel(self.averages)
        if focus and which and (origin := self._origin_of_averages()):
            draw, plot = partial(signal_figure, focus.pipeline, origin), self.averages
            session.jobs.start(plot, lambda: [draw()], plot.show_figure, plot.show_problem)
        elif isinstance(table, Study):
            figure = _of_participants(table, session.features, session.coloured[0])
            self.averages.show_figure(figure)
        else:
            self.averages.show_figure(None)

    def _refresh_moment(self) -> None:
        """It needs a test of its own, so it comes last, and gives way to other work."""
        session, focus = self.session, self.session.focus
        asked = session.visit if session.finished and not self.selection.group else None
        if asked != self._timed or not asked:
            session.jobs.cancel(self.verdict)
            self.verdict.when.say(WHEN_IN_A_GROUP if self.selection.group else "")
            if asked and focus and (focus.table.no_claim or not focus.table.tested):
                self.verdict.when.say("Not tested.")
            elif asked and focus:
                self.verdict.when.say("Looking for the moment…")
                work, say = partial(_moment, focus.pipeline), self.verdict.when.say
                session.jobs.start(self.verdict, work, say, lambda why: say(str(why)), Lane.AHEAD)
        self._timed = asked

    def _refresh_footer(self) -> None:
        table = None if self.selection.group else self.session.table
        together = table and self.session.combination
        self.keep.setVisible(bool(table and together and together not in table.rows))
        self.forget.setVisible(bool(self._kept_and_selected()))
        if together and table:
            results = (self.session.combined.get(name) for name in table.features)
            numbers = "  ·  ".join(f"{result.auc:.2f}" if result else "…" for result in results)
            self.hint.setText(f"{together.name}:  {numbers}")
        elif table:
            self.hint.setText("Ctrl+click or lasso channels to combine them.")
        else:
            self.hint.setText(self.session.answer.measure if self.session.answer else "")

    def _describe_curve(self, row: str, x: float, y: float) -> str:
        table = self.session.answer
        results = dict(table.column(self.session.features)) if table else {}
        if not self.selection.group:
            results |= {result.row.name: result for result in self.session.shown}
        if not table or not (result := results.get(row)):
            return row
        if not isinstance(result, Result):
            return table.describe(result)
        return f"{row}: AUC {result.headline}\n{operating_point(result, x, y, self.mode.value)}"

    def _list_regions(self) -> None:
        self._regions.clear()
        channels = self.session.answer.channels if self.session.answer else ()
        for name, members in regions(channels).items():
            self._regions.addAction(
                f"{name.capitalize()} ({len(members)})", partial(self.selection.select, members)
            )
        self._regions.addSeparator()
        self._regions.addAction("Nothing", partial(self.selection.select, ()))

    def _ask_name(self) -> None:
        if together := self.session.combination:
            ask = QInputDialog(self)
            ask.setWindowTitle("Keep this combination")
            ask.setLabelText("Name")
            ask.setTextValue(together.name)
            ask.textValueSelected.connect(self.keep_combination)
            ask.finished.connect(ask.deleteLater)
            ask.open()

    def keep_combination(self, name: str) -> None:
        together, table = self.session.combination, self.session.table
        if not together or not table:
            return
        name, members = name.replace("=", " ").strip(), "+".join(together.channels)
        text = members if name in ("", members) else f"{name}={members}"
        document = self.session.document
        with self.session.jobs.reporting():  # `table_rows` refuses a name that is taken
            table_rows(table.design.trials.channels, [*table.request.settings.combine, text])
            combine = [*document.workspace.settings.combine, text]
            document.change_settings("keeping a combination", combine=combine)

    def _kept_and_selected(self) -> list[str]:
        table = self.session.table
        if not table:
            return []
        channels, kept = table.design.trials.channels, table.request.settings.combine
        return [text for text in kept if combination(text, channels).name in self.selection.rows]

    def _forget(self) -> None:
        document, gone = self.session.document, self._kept_and_selected()
        combine = [text for text in document.workspace.settings.combine if text not in gone]
        document.change_settings("removing a combination", combine=combine)
