"""Who is good and who is not: a sortable table of the participants' own results."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidgetItem

from eegclass.gui.session import Session
from eegclass.gui.views.listing import Listing
from eegclass.gui.views.view import ColumnChoice, View
from eegclass.gui.widgets import (
    across,
    button,
    card,
    down,
    holding,
    in_window_words,
    label,
    show_text,
    tip,
)
from eegclass.output.tables import participants_table
from eegclass.studies import GroupResult
from eegclass.studies.findings import on_order, on_prevalence
from eegclass.table import Table, printed
from eegclass.words import natural

TITLES = {
    "subject": "Participant",
    "trials": "Trials",
    "dropped": "Dropped",
    "auc": "AUC",
    "ci_low": "95% from",
    "ci_high": "to",
    "p": "p",
    "balanced_accuracy": "Balanced\naccuracy",
    "controls": "Controls that\ndecode too",
    "quality": "Quality",
}
NOBODY = "With classes of participants, nobody has a result of their own."
ON_PREVALENCE = (
    "It allows for the 5% who pass their test by luck. A test misses weak effects, so more people "
    "may have one. A row that you pick because it did well flatters the share."
)


class _Item(QTableWidgetItem):
    """It sorts by its value: numbers as numbers, S2 before S10, and gaps below all."""

    def __init__(self, value: Any, column: str) -> None:
        super().__init__(printed(value, column))
        self.order = value is not None, natural(value) if isinstance(value, str) else value or 0
        if isinstance(value, str):
            self.setToolTip(tip(value))
        else:
            self.setTextAlignment(Qt.AlignmentFlag.AlignCenter)

    def __lt__(self, other: Any) -> bool:
        return bool(self.order < other.order)


class RankingView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._result: GroupResult | None = None
        self.column = ColumnChoice(session)
        self.heading = label(role="subject", wrap=True)
        self.prevalence = label(wrap=True)
        self.prevalence.setToolTip(tip(ON_PREVALENCE))
        self.order = label(wrap=True)
        self.test_across = button("Test across participants", self._choose_across)
        self._banner = holding(across(self.order, self.test_across, grow=self.order), "banner", 7)
        self.table = table = Listing("Participants' results", padding=8)
        table.fill(list(TITLES.values()), [])
        table.setSelectionMode(table.SelectionMode.SingleSelection)
        table.horizontalHeader().setStretchLastSection(True)
        table.sortByColumn(list(TITLES).index("auc"), Qt.SortOrder.DescendingOrder)
        table.itemActivated.connect(self._open)
        top = across(self.heading, self.column, grow=self.heading)
        hint = label("Click a heading to sort. Double-click a participant to open them.", "muted")
        body = card(top, self.prevalence, table, hint, grow=table)
        self.setLayout(down(self._banner, body, grow=body))

    def tables(self) -> list[Table]:
        self.catch_up()
        return [participants_table(self._result.study, self._result.cell)] if self._result else []

    def refresh(self) -> None:
        study = self.wanted_study()
        self.column.refresh()
        advice = on_order(study) if study else ""
        self.order.setText(in_window_words(advice.replace(" (--design across)", "")))
        self.test_across.setVisible(bool(study and not study.across))
        self._banner.setVisible(bool(advice))
        result = self.session.group_results[0] if study and study.averaged else None
        if not result:
            self.heading.setText(NOBODY if study else self.waiting)
        else:
            self.heading.setText(f"Each participant's “{result.row.name}”, {result.cell.features}")
        said = on_prevalence(study, result.cell) if study and study.complete and result else ""
        show_text(self.prevalence, said)
        if result is not self._result:
            self._result = result
            self._fill(participants_table(result.study, result.cell) if result else None)

    def _fill(self, found: Table | None) -> None:
        rows = [dict(zip(found.columns, row, strict=True)) for row in found.rows] if found else []
        self.table.setSortingEnabled(False)
        self.table.setRowCount(len(rows))
        for number, row in enumerate(rows):
            for column, name in enumerate(TITLES):
                self.table.setItem(number, column, _Item(row[name], name))
        self.table.setSortingEnabled(True)
        for column in range(len(TITLES) - 1):
            self.table.resizeColumnToContents(column)

    def _open(self, item: QTableWidgetItem) -> None:
        if self._result and (name := self.table.item(item.row(), 0)):
            self.session.people.show(self._result.study.usable_request(name.text()).files)

    def _choose_across(self) -> None:
        document = self.session.document
        document.change("changing the design", study=document.workspace.study.but(design="across"))
