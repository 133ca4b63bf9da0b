"""The page on which a study is laid out: its design, and who is who."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFileDialog, QFormLayout, QRadioButton, QTableView

from eegclass.gui.dialogs import ask_which
from eegclass.gui.document import Document
from eegclass.gui.session import Session
from eegclass.gui.theme import colour
from eegclass.gui.views.listing import as_plain_rows
from eegclass.gui.views.view import View
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    across,
    button,
    caption,
    card,
    down,
    holding,
    label,
    tip,
)
from eegclass.settings.request import DESIGNS, Assignment, StudyChoices
from eegclass.studies.grouping import FOLDER
from eegclass.studies.listing import read_file_table
from eegclass.studies.naming import Run, alike, common_folder, folders_of
from eegclass.studies.plan import RECORDED
from eegclass.words import natural

EXPLANATIONS = {
    "within": "Each participant gets models of their own, and the group is tested on their AUCs.",
    "across": "Models of all the other participants are tested on each in turn.",
    "between": "Tells two classes of people apart, such as patients and controls.",
}
TRIALS = {False: "at the chosen events", True: "from whole recordings"}
ON_HOLDING_FIXED = "Only participants who share its value, such as a site, are compared."
HINT = "Double-click a cell to correct it, in all selected rows. A participant's runs are pooled."
COLUMNS = {"used": "Recording", "subject": "Participant", "task": "Task", "run": "Run"}
COLUMNS |= {"group": "Class"}
Index = QModelIndex | QPersistentModelIndex
Role, Flag = Qt.ItemDataRole, Qt.ItemFlag


class DesignView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._document, self._group = session.document, session.group
        self.designs = {name: QRadioButton(words.capitalize()) for name, words in DESIGNS.items()}
        designs = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, choice in self.designs.items():
            choice.clicked.connect(lambda _, name=name: self._choose(design=name))
            designs.addRow(choice, label(EXPLANATIONS[name], "muted", wrap=True))
        about = "A table with the columns file and subject, and optionally task, run and group."
        load = button(
            "Load a table of files…", partial(self._ask_table, self.load_files), about=about
        )
        self.column = Choice(lambda name: self._choose(group_by=name, groups=()))
        self.groups = button("", self._ask_groups, about="The two classes to tell apart.")
        self.trials = Choice(lambda whole: self._choose(whole_files=whole), TRIALS)
        people = button("Table of participants…", partial(self._ask_table, self.load_participants))
        self.fixed = Choice(lambda name: self._choose(hold_fixed=name))
        classes = label("Classes from"), self.column, self.groups, label("Trials"), self.trials
        fixed = label("Hold fixed"), self.fixed, label(ON_HOLDING_FIXED, "muted")
        self.between = holding(down(across(*classes, STRETCH, people), across(*fixed, STRETCH)))
        self.grouping = Grouping(self._document)
        tools = across(label("Recordings", "heading"), STRETCH, load)
        table = card(tools, self.grouping, label(HINT, "muted", wrap=True), grow=self.grouping)
        self.setLayout(down(card(designs, self.between), table, grow=table))

    @property
    def _choices(self) -> StudyChoices:
        return self._document.workspace.study

    @property
    def settled(self) -> bool:
        return True

    def refresh(self) -> None:
        choices = self._choices
        between = choices.design == "between"
        self.between.setVisible(between)
        self.designs[choices.design].setChecked(True)
        self.grouping.show_runs(self._group.layout.runs, between)
        if between:
            self._offer_classes()

    def _offer_classes(self) -> None:
        choices, plan, columns = self._choices, self._group.plan, self._group.layout.columns
        titles: dict[str | None, str] = {None: "the Class column", FOLDER: "the folders"}
        titles |= {name: f'"{name}"' for name in columns}
        self.column.offer(titles, choices.group_by)
        held = choices.hold_fixed and alike(choices.hold_fixed)
        traits = filter(None, [*columns, *RECORDED, held])
        self.fixed.offer({None: "nothing", **{name: f'"{name}"' for name in traits}}, held)
        self.trials.choose(choices.whole_files)
        names = " vs ".join(plan.groups) if plan else "Choose two classes…"
        short = self.fontMetrics().elidedText(names, Qt.TextElideMode.ElideRight, 220)
        self.groups.setText(caption(short))

    def _choose(self, **changes: Any) -> None:
        self._document.change("changing the study", study=self._choices.but(**changes))

    def _ask_groups(self) -> None:
        values = sorted({run.group for run in self._group.layout.runs} - {""}, key=natural)
        ticked = self._group.plan.groups if self._group.plan else ()
        titles = {value: value for value in values}
        ask_which(self, "Tell two apart", titles, ticked, lambda two: self._choose(groups=two))

    def _ask_table(self, load: Any) -> None:
        current = self._document.workspace.current
        start = str(current.parent) if current else ""
        name, _ = QFileDialog.getOpenFileName(self, "Open a table", start, "*.csv *.tsv *.txt")
        if name:
            load(Path(name))

    def load_participants(self, path: Path) -> None:
        self._choose(participants=path, group_by=None, groups=(), hold_fixed=None)

    def load_files(self, path: Path) -> None:
        self.session.jobs.start(
            "table of files", lambda: [read_file_table(path)], self._on_files, step="Reading"
        )

    def _on_files(self, given: list[Assignment]) -> None:
        """The table says who takes part, so the other recordings are unticked here."""
        workspace, files = self._document.workspace, [each.file for each in given]
        others = {entry.path for entry in workspace.recordings} - set(files)
        unused = [Assignment(file=file, used=False) for file in sorted(others)]
        study = workspace.study.but(assignments=[*given, *unused], tasks=(), runs=())
        self._document.edit("loading a table", workspace.with_recordings(files).but(study=study))


class Grouping(QTableView):
    """An edit goes to all the selected rows, and a class to all the runs of a participant."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        as_plain_rows(self, "Participants and their runs", padding=8)
        self._document = document
        self.runs = _Runs(self)
        self.setModel(self.runs)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("n") * 16)
        header.setStretchLastSection(True)
        self.runs.modelReset.connect(self._fit_names)

    def show_runs(self, runs: Sequence[Run], classes: bool) -> None:
        self.runs.replace(runs)
        self.setColumnHidden(len(COLUMNS) - 1, not classes)

    def _fit_names(self) -> None:
        usual = self.horizontalHeader().defaultSectionSize()
        self.setColumnWidth(0, min(self.sizeHintForColumn(0) + usual // 3, 3 * usual))

    def correct(self, row: int, field: str, value: str | bool | None) -> None:
        selected = {index.row() for index in self.selectionModel().selectedRows()}
        runs = [self.runs.rows[number] for number in (selected if row in selected else [row])]
        if field == "group":
            subjects = {run.subject for run in runs}
            runs = [run for run in self.runs.rows if run.subject in subjects]
        workspace = self._document.workspace
        given = {each.file: each for each in workspace.study.assignments}
        for run in runs:
            if getattr(run, field) != value:
                own = given.get(run.file) or Assignment(file=run.file)
                given[run.file] = own.but(**{field: value})
        kept = [each for each in given.values() if each != Assignment(file=each.file)]
        self._document.change(
            "correcting the grouping", study=workspace.study.but(assignments=kept)
        )


class _Runs(QAbstractTableModel):
    def __init__(self, table: Grouping) -> None:
        super().__init__(table)
        self._correct = table.correct
        self.rows: Sequence[Run] = ()
        self._root = common_folder([])

    def replace(self, runs: Sequence[Run]) -> None:
        if [run.file for run in runs] != [run.file for run in self.rows]:
            self.beginResetModel()
            self.rows, self._root = runs, common_folder([run.file for run in runs])
            self.endResetModel()
        elif runs != self.rows:
            self.rows = runs
            self.dataChanged.emit(self.index(0, 0), self.index(len(runs) - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(COLUMNS.values())[section] if wanted else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = Flag.ItemIsEditable if index.column() else Flag.ItemIsUserCheckable
        return Flag.ItemIsEnabled | Flag.ItemIsSelectable | own

    def data(self, index: Index, role: int = 0) -> Any:
        run = self.rows[index.row()]
        if role == Role.ForegroundRole:
            return colour("ink" if run.used and run.passes else "faint")
        if index.column():
            shown = role in (Role.DisplayRole, Role.EditRole)
            return getattr(run, list(COLUMNS)[index.column()]) if shown else None
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if run.used and run.passes else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole:
            return tip(str(run.file) if run.passes else f"{run.file}\nThe filters leave it out.")
        name = "/".join([*folders_of(run.file, self._root), run.file.name])
        return name if role == Role.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if role == Role.CheckStateRole:
            self._correct(index.row(), "used", Qt.CheckState(value) == Qt.CheckState.Checked)
        else:
            self._correct(index.row(), list(COLUMNS)[index.column()], value.strip() or None)
        return True
