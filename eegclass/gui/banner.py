"""Says why there is no result, and offers the way out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit

from eegclass.errors import InputError, MissingSetting, UncertainLayout
from eegclass.gui.dialogs import dialog
from eegclass.gui.file_watch import FileWatch
from eegclass.gui.importing import ImportDialog
from eegclass.gui.jobs import Stopped
from eegclass.gui.session import Session
from eegclass.gui.widgets import (
    Choice,
    across,
    button,
    down,
    in_window_words,
    label,
    show_text,
    typed_number,
)
from eegclass.recordings.readers import is_array_file
from eegclass.settings.fields import MICROVOLTS

NO_WAY_OUT = "", lambda: None


class Banner(QFrame):
    def __init__(self, session: Session, watch: FileWatch) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._session, self._watch = session, watch
        self.text = label(wrap=True)
        self.remedy = button("", lambda: self._remedy())
        self._remedy: Callable[[], object] = session.recompute
        self._asked: set[Path] = set()  # the import dialog opens by itself only once for a file
        row = across(self.text, self.remedy, grow=self.text)
        row.setContentsMargins(10, 7, 8, 7)
        self.setLayout(row)
        self.hide()
        session.changed.connect(self.refresh)
        watch.changed.connect(self.refresh)

    def refresh(self) -> None:
        problem = self._session.trouble
        text = in_window_words(str(problem) if problem else self._notice())
        self.text.setText(text)
        self.setVisible(bool(text))
        offer, self._remedy = self._way_out(problem) if problem else NO_WAY_OUT
        show_text(self.remedy, offer)
        uncertain = None if self._session.selection.group else problem
        if isinstance(uncertain, UncertainLayout) and uncertain.file not in self._asked:
            self.ask_layout(uncertain.file)

    def _notice(self) -> str:
        """What to know about a result that is there."""
        if self._session.selection.group:
            study = self._session.group.study
            if study and study.complete and study.problems:
                return f"{study.shortfall} {': '.join(study.problems[0])}"
            return ""
        pool = self._session.document.workspace.pooled
        changed = [path.name for path in pool if self._watch.trouble.get(path) == "changed"]
        text = "".join(f"{name} has changed since it was last analysed. " for name in changed)
        return text and f"{text}Its results and pins are those of the file as it is now."

    def _way_out(self, problem: InputError) -> tuple[str, Callable[[], object]]:
        """The title of the button, and what it does."""
        session, pool = self._session, self._session.document.workspace.pooled
        if session.selection.group:
            if isinstance(problem, Stopped):
                return "Resume", session.group.resume
            return "Design…", partial(session.wants_page.emit, "Design")
        if isinstance(problem, UncertainLayout):
            return "Import…", partial(self.ask_layout, problem.file)
        if isinstance(problem, MissingSetting):
            return f"Give the {' and '.join(problem.settings)}…", partial(self.ask, problem)
        if isinstance(problem, Stopped):
            return "Compute again", session.recompute
        if lost := [path for path in pool if not path.exists()]:
            return "Locate…", partial(self._watch.locate, self, lost[0])
        if len(pool) == 1 and is_array_file(pool[0]):
            return "Import…", partial(self.ask_layout, pool[0])
        if len(pool) > 1 and problem.file in pool:
            return "Leave it out", partial(session.people.leave_out, problem.file)
        if session.visit and session.visit.choices and not session.visit.request.classes:
            return "Events…", partial(session.wants_page.emit, "Events")
        return NO_WAY_OUT

    def ask_layout(self, path: Path) -> None:
        self._asked.add(path)
        if entry := self._session.document.workspace.entry(path):
            ImportDialog(self, self._session.document, entry)

    def ask(self, problem: MissingSetting) -> None:
        rate, unit = QLineEdit(placeholderText="such as 256"), Choice(lambda _: None)
        unit.offer({name: name.replace("u", "µ") for name in MICROVOLTS}, "uV")
        form = QFormLayout()
        for name, title, widget in ("rate", "Sampling rate (Hz)", rate), ("unit", "Unit", unit):
            if name in problem.settings:
                form.addRow(title, widget)

        def answer() -> None:
            given = {"rate": typed_number(rate), "unit": unit.value}
            missing = {name: given[name] for name in problem.settings}
            with self._session.jobs.reporting():
                self._session.document.change_settings("describing a table", **missing)

        window = dialog(
            self, "About this table", down(label("The file does not say.", "muted"), form)
        )
        window.accepted.connect(answer)
        window.open()
