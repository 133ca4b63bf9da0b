"""The answer in words: one verdict; where, when and whether combining helps; and the warnings."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from eegclass.comparison import Comparison, ResultTable
from eegclass.comparison.findings import MOST_NAMES
from eegclass.comparison.result_table import EYES, Control, Findings
from eegclass.gui.session import Session
from eegclass.gui.status import NotesLink
from eegclass.gui.widgets import STRETCH, across, button, down, holding, in_window_words, label, tip
from eegclass.settings.catalogue import STACKED
from eegclass.trials.trials import Remedy
from eegclass.words import counted, listed, p_text

LINES = 3  # that are kept free under each title, so that the plots stay put from person to person
MOST_WARNING_LINES = 7  # beyond these, the warnings scroll
NO_CLAIM = "No test can say here whether the classes differ."
COMBINING = "Combining channels"
ON_COMBINING = (
    "The highest AUC of many is flattered by luck. So combinations are held against the best "
    "channel chosen in training, which is picked anew in each fold without seeing its test trials."
)
CONTROLS = {
    EYES: "The eye channels alone, or what the nearest electrodes see of the eyes.",
    "muscle": "Power above 30 Hz at the rim of the cap.",
    "before": "The signal before the event.",
    "time": "The order and time of the trials, without any EEG.",
}
WITHOUT_EYES = Remedy("Remove the eyes", {"eyes": "regress"})


class Caution(NamedTuple):
    text: str
    remedy: Remedy | None = None


class _Finding(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.text = label(title, "heading"), _selectable(label(wrap=True))
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text.setMinimumHeight(LINES * self.fontMetrics().lineSpacing())
        layout = down(self.title, self.text, grow=self.text)
        layout.setSpacing(0)
        self.setLayout(layout)

    def say(self, text: str, about: str = "") -> None:
        self.text.setText(text)
        self.setToolTip(tip(about))


class _Controls(QWidget):
    """Each control's AUC, two to a line."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = {name: label(role="chip") for name in CONTROLS}
        grid = QGridLayout()
        grid.setSpacing(3)
        for number, cell in enumerate(self.cells.values()):
            cell.setMinimumWidth(self.fontMetrics().horizontalAdvance("muscle not run") + 10)
            grid.addWidget(cell, *divmod(number, 2))
        layout = down(label("Controls", "heading"), grid, STRETCH)
        layout.setSpacing(2)
        self.setLayout(layout)

    def show_all(self, controls: Sequence[Control], awaited: bool) -> None:
        found = {control.name: control for control in controls}
        for name, cell in self.cells.items():
            control = found.get(name, Control(name))
            absent = "…" if awaited and name not in found else "not run"
            text = f"{name} {absent if control.auc is None else format(control.auc, '.2f')}"
            cell.setText(f"⚠ {text}" if control.decodes else text)
            cell.setToolTip(tip(f"{CONTROLS[name]}\n{_evidence_on(control)}".strip()))
            _set_role(cell, "alarm" if control.decodes else "chip")


def _evidence_on(control: Control) -> str:
    if control.not_run:
        return f"Not run: {control.not_run}."
    if control.ci_low is None or control.p_holm is None:
        return ""
    ends = f"{control.ci_low:.2f} to {control.ci_high:.2f}"
    return f"95% interval {ends}, corrected {p_text(control.p_holm)}."


class Verdict(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.headline = _selectable(label(role="verdict", wrap=True))
        self.where, self.when = _Finding("Where"), _Finding("When")
        self.combining = _Finding(COMBINING)
        self.warnings = _Warnings(session)
        self._session, self.controls = session, _Controls()
        findings = across(self.where, self.when, self.combining, self.controls)
        findings.setSpacing(14)
        for number, share in enumerate((10, 8, 13)):
            findings.setStretch(number, share)
        self.more = NotesLink("All findings")
        top = across(self.headline, self.more, grow=self.headline)
        words = holding(down(top, findings), "card", 8)
        self.setLayout(down(words, self.warnings))

    def show_table(self, table: ResultTable | None, features: str, waiting: str) -> None:
        found = table.findings_on(features) if table else Findings()
        verdict = f"{found.classifier}: {found.verdict}" if found.classifier else found.verdict
        cautions = cautions_of(table, found) if table else []
        if table and table.no_claim and not waiting:  # the reason is too long to be set large
            verdict, cautions = NO_CLAIM, [Caution(verdict), *cautions]
        self.headline.setText(waiting or in_window_words(verdict))
        _set_role(self.headline, "waiting" if waiting else "verdict")
        self.more.offer(() if waiting else list(map(in_window_words, found.lines)))
        self.more.setText("More…")
        self.where.say(where_in(table, features) if table and found.where else "")
        self.combining.say(under_its_title(found.combining), ON_COMBINING)
        session = self._session
        done = not waiting if session.selection.group else session.finished
        self.controls.show_all(table.controls if table else (), not (done or session.trouble))
        self.warnings.show_all(cautions)


def where_in(table: ResultTable, features: str) -> str:
    """Of the column that is shown, whereas the findings speak of the whole table."""
    singles = sorted((r for r in table.column(features).values() if r.row.single), key=table.rank)
    best = f"{singles[0].row.name}, with {singles[0].auc:.2f}"
    if table.no_claim or table.evidence_on(singles[0].cell).p_corrected is None:
        return f"In “{features}”, the best channel is {best}."
    if above := [result.row.name for result in singles if table.significant(result)]:
        share = f"{len(above)} of {counted(len(singles), 'channel')}"
        names = listed(above, MOST_NAMES)
        return f"Above chance in “{features}”: {names} ({share}). The best is {best}."
    elsewhere = [r.cell.features for r in table.in_order if r.row.single and table.significant(r)]
    hint = f" (but see “{elsewhere[0]}”)" if elsewhere else ""
    return f"No channel is clearly above chance in “{features}”{hint}. The best is {best}."


def under_its_title(combining: str) -> str:
    """The finding on combining, short enough for its three lines. More… has all of it."""
    if combining.startswith(COMBINING):
        rest = combining.removeprefix(COMBINING).lstrip()
        return rest[0].upper() + rest[1:]
    conclusion, _, numbers = combining.partition(": ")
    return f"{conclusion}." if numbers else conclusion


def on_missing_star(table: ResultTable) -> str:
    """Why the verdict says "told apart" of a cell that is pale, if it does."""
    result = table.headline()
    if not result or not table.findings_on(table.main_features).told_apart:
        return ""
    evidence = table.evidence_on(result.cell)
    if evidence.p_corrected is None or evidence.significant or result.row.combiner != STACKED:
        return ""
    return (
        f"The verdict is one test of “{result.row.name}”, fixed beforehand. A star needs a p that "
        f"is corrected for the whole table, and there it has {p_text(evidence.p_corrected)}."
    )


def cautions_of(table: ResultTable, found: Findings) -> list[Caution]:
    decoding = [control.name for control in table.controls if control.decodes]
    remedies = {EYES: WITHOUT_EYES} if table.settings.eyes == "keep" else {}
    cautions = list(map(Caution, found.warnings, map(remedies.get, decoding)))
    if isinstance(table, Comparison):
        cautions += [Caution(fault.sentence, fault.remedy) for fault in table.design.trials.faults]
        cautions += [Caution(text) for text in table.cautions]
    return list({caution.text: caution for caution in cautions}.values())


class _Warnings(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self._document = session.document
        self.shown: Sequence[Caution] = []
        self.hide()

    def show_all(self, cautions: Sequence[Caution]) -> None:
        if cautions == self.shown:
            return
        self.shown, rows = cautions, down()
        rows.setSpacing(2)
        for text, remedy in cautions:
            words = _selectable(label(in_window_words(text), wrap=True))
            row = across(label("⚠"), words, grow=words)
            if remedy:
                about = "This changes a setting. Ctrl+Z takes it back."
                apply = partial(self._document.change_settings, **remedy.settings)
                row.addWidget(button(remedy.title, apply, "small", about))
            rows.addLayout(row)
        old = self.takeWidget()
        if old:
            old.deleteLater()  # its button may be in the middle of a click
        self.setWidget(holding(rows, "banner", 5))
        self.setVisible(bool(cautions))
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        inner, most = self.widget(), MOST_WARNING_LINES * self.fontMetrics().lineSpacing()
        return min(inner.heightForWidth(width), most) if inner else 0

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)  # a scroll area would keep room for its scroll bar


def _selectable(text: QLabel) -> QLabel:
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return text


def _set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
