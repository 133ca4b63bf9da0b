"""Every participant of the group, side by side."""

from functools import partial
from itertools import compress

import numpy as np

from eegclass.comparison import Cell
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_answer
from eegclass.gui.views.view import ColumnChoice, View
from eegclass.gui.widgets import across, card, down, label, splitter
from eegclass.output.tables import study_tables
from eegclass.project.kept import Origin
from eegclass.studies import Study
from eegclass.studies.figures import participant_map, participant_points, point_rows, quantity
from eegclass.table import Table
from eegclass.words import listed

OPEN = "Click to open in Compare."


class ParticipantsView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._study: Study | None = None
        self._features = self._clicked = ""
        self.column = ColumnChoice(session)
        self.extremes = label(role="subject", wrap=True)
        self.grid, self.points = PlotView("Participants by channel"), PlotView("Participants")
        for plot, other in (self.grid, self.points), (self.points, self.grid):
            plot.hovered.connect(other.highlight)
            plot.picked.connect(self._on_picked)
        self.grid.pointed.connect(lambda _, x, y: self._open(self._row_of_grid(x)))
        self.points.pointed.connect(lambda _, x, y: self._open(self._row_of_points(y)))
        self.grid.describe = lambda key, x, y: self._describe(key, self._row_of_grid(x))
        self.points.describe = lambda key, x, y: self._describe(key, self._row_of_points(y))
        for plot, what in (self.grid, "participants-by-channel"), (self.points, "participants"):
            Sender(plot, session, partial(self._origin, what))
        top = across(self.extremes, self.column, grow=self.extremes)
        plots = {card(top, self.grid, grow=self.grid): 60, card(self.points): 40}
        self.setLayout(down(splitter("participants", True, plots)))

    def _origin(self, what: str) -> Origin | None:
        return of_answer(self.session, what, self.selection.rows)

    def tables(self) -> list[Table]:
        return study_tables(self.session.group.study) if self.session.group.study else []

    def refresh(self) -> None:
        self._study = study = self.wanted_study()
        self._features = features = self.session.features
        self.column.refresh()
        self.extremes.setText(_extremes(study, features) if study else "")
        rows = self.selection.rows
        self.grid.show_figure(
            participant_map(study, features, rows) if study else None, self.waiting
        )
        self.points.show_figure(participant_points(study, features, rows) if study else None)

    def _row_of_grid(self, x: float) -> str:
        return _nearest(self._study.row_names, x) if self._study else ""

    def _row_of_points(self, y: float) -> str:
        if not self._study:
            return ""
        return _nearest(point_rows(self._study, self._features, self.selection.rows), y)

    def _describe(self, subject: str, row: str) -> str:
        if not (study := self._study) or subject not in study.subjects:
            return ""
        values = study.by_subject(Cell(row, self._features, study.classifiers[0]))
        value = values[study.subjects.index(subject)]
        number = f"{quantity(study)} {value:.2f}" if value == value else "no such channel"
        return f"{subject}, {row}: {number}\n{OPEN}"

    def _on_picked(self, keys: list[str]) -> None:
        self._clicked = "".join(keys[:1])

    def _open(self, row: str) -> None:
        if self._study and self._clicked:
            self.selection.select([row])
            self.session.people.show(self._study.usable_request(self._clicked).files)


def _extremes(study: Study, features: str) -> str:
    """Such as "Highest: S007, 0.93 · Lowest: S002, 0.51", by the row that is fixed beforehand."""
    row = study.headline_row(features, study.classifiers[0]).name
    if study.between or len(study.subjects) < 2:
        return ""
    aucs = study.by_subject(Cell(row, features, study.classifiers[0]))

    def having(auc: float) -> str:
        return f"{listed(compress(study.subjects, aucs == auc), 3)}, {auc:.2f}"

    highest, lowest = having(float(np.nanmax(aucs))), having(float(np.nanmin(aucs)))
    so_far = "" if study.complete else " so far"
    return f"Highest{so_far}: {highest}  ·  Lowest{so_far}: {lowest}  (AUC of “{row}”)"


def _nearest(rows: list[str], place: float) -> str:
    return rows[min(max(round(place), 0), len(rows) - 1)]
