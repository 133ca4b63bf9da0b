"""Results of the group side by side, from any settings, with paired tests over participants."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from PySide6.QtWidgets import QHeaderView, QMenu

from eegclass.comparison import Pair
from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.listing import Listing
from eegclass.gui.views.view import ColumnChoice, View
from eegclass.gui.widgets import across, button, caption, card, down, label, splitter
from eegclass.output.tables import group_pairs_table
from eegclass.settings.cells import GroupPin
from eegclass.studies.pairing import every_pair, paired_figure, pin_names, pinned_curves
from eegclass.table import Table, printed

HOW = "Pin the group's result, change a setting or the classifier, and pin it again."
TESTED = "Paired over participants, two-sided, with Holm's correction for all the pairs."
UNTESTED = " A pair has no test with one participant, or where class and time are confounded."
TITLES = "Pair", "Participants", "Difference", "95% from", "to", "p", "Corrected p"


class GroupPinsView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._pins: tuple[GroupPin, ...] | None = None
        self._pairs: Sequence[Pair] = ()
        self.column = ColumnChoice(session)
        self.hint = label(wrap=True)
        about = "Keep the group's result for the selected rows, or else for the first."
        self.pin = button("Pin", session.pin_shown, "primary", about)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_pins)
        self.remove = button("Remove", role="menu")
        self.remove.setMenu(self.menu)
        self.roc, self.lines = PlotView("Pinned group curves"), PlotView("Paired participants")
        self.lines.describe = self._describe
        self.lines.hovered.connect(self.lines.highlight)
        self.tests = Listing("Paired tests")
        self.tests.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        plots = splitter("group-pins", False, {card(self.roc): 50, card(self.lines): 50})
        both = splitter("group-pins-tests", True, {plots: 72, card(self.tests): 28})
        top = across(self.hint, self.column, self.remove, self.pin, grow=self.hint)
        self.setLayout(down(top, both, grow=both))
        session.document.changed.connect(self.invalidate)

    def tables(self) -> list[Table]:
        if not self._pairs:
            return []
        return [group_pairs_table(self._pairs, list(combinations(pin_names(self._pins or ()), 2)))]

    def refresh(self) -> None:
        study, pins = self.wanted_table(), self.session.document.workspace.group_pins
        self.column.refresh()
        self.pin.setEnabled(bool(study and study.complete))
        self.remove.setEnabled(bool(pins))
        if pins == self._pins:
            return
        self._pins = pins
        self.roc.show_figure(pinned_curves(pins) if pins else None, "Nothing is pinned yet.")
        self.lines.show_figure(paired_figure(pins) if pins else None)
        self._show_pairs(())
        self.session.jobs.cancel(self)
        if len(pins) > 1:
            self.session.jobs.start(
                self, lambda: [every_pair(pins)], self._show_pairs, self._on_refusal, step="Testing"
            )

    def _show_pairs(self, pairs: Sequence[Pair]) -> None:
        self._pairs, rows = pairs, []
        numbers = combinations(range(1, len(self._pins or ()) + 1), 2)
        for (a, b), pair in zip(numbers, pairs, strict=False):
            sizes = [printed(each, "") for each in (pair.difference, pair.ci_low, pair.ci_high)]
            corrected = printed(pair.p_holm, "p") + (" *" if pair.significant else "")
            p = printed(pair.p, "p")
            rows.append([f"({a}) − ({b})", str(pair.subjects), *sizes, p, corrected])
        self.tests.fill(TITLES, rows)
        hint = TESTED if pairs else HOW
        self.hint.setText(hint + UNTESTED if any(pair.p is None for pair in pairs) else hint)

    def _on_refusal(self, error: InputError) -> None:
        self.hint.setText(str(error))

    def _describe(self, subject: str, x: float, y: float) -> str:
        lines, pins = [subject], self._pins or ()
        for pin, name in zip(pins, pin_names(pins), strict=True):
            lines += [f"{name}: {auc:.2f}" for who, auc in pin.aucs if who == subject]
        return "\n".join(lines)

    def _list_pins(self) -> None:
        self.menu.clear()
        pins = self.session.document.workspace.group_pins
        for number, name in enumerate(pin_names(pins)):
            others = pins[:number] + pins[number + 1 :]
            self.menu.addAction(caption(f"({number + 1}) {name}"), partial(self._keep, others))
        self.menu.addSeparator()
        self.menu.addAction("All", partial(self._keep, ()))

    def _keep(self, pins: Sequence[GroupPin]) -> None:
        self.session.document.change("removing a pin", group_pins=pins)
