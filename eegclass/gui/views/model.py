"""Saving the model, and scoring recordings with a saved one."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from eegclass.gui.dialogs import ask_save_path
from eegclass.gui.jobs import Lane
from eegclass.gui.session import Session
from eegclass.gui.views.questions import AnswerView
from eegclass.gui.widgets import button
from eegclass.questions.answer import Answer
from eegclass.saved_models.applying import apply_model, open_for_model, predicted
from eegclass.saved_models.format import load_model
from eegclass.saved_models.saving import save, saved_sentence
from eegclass.settings import Reading

ABOUT = (
    "Save writes the chosen row's model, fitted on all trials, to a file.\n"
    "Apply scores the recordings that are shown with a model that was saved."
)


class SavedModelView(AnswerView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.saving = button("Save…", self._ask_save)
        for widget in self.row, self.column, self.saving, button("Apply…", self._ask_apply):
            self.tools.addWidget(widget)
        self._scored: object = None

    @property
    def waiting(self) -> str:
        return ABOUT

    def refresh(self) -> None:
        self.offer_rows()
        self.saving.setEnabled(bool(self.session.focus))
        if self._scored != self.session.document.workspace.pool:
            self._scored = None
            self.explanation.clear()
            self.forget()

    def _ask_save(self) -> None:
        with self.session.jobs.reporting():
            if path := ask_save_path(self, "Save the model", Path("model.json"), "Models"):
                self.save(path)

    def _ask_apply(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Apply a saved model", "", "Models (*.json);;All files (*)"
        )
        if name:
            self.apply(Path(name))

    def save(self, path: Path) -> None:
        focus, session = self.session.focus, self.session

        def write() -> Iterator[str]:
            if focus:
                yield saved_sentence(focus, save(focus, path), path)

        session.jobs.start(path, write, session.said.emit, lane=Lane.TASK, step="Saving the model")

    def apply(self, path: Path) -> None:
        """It works without classes too, so it reads the workspace and not the table."""
        workspace = self.session.document.workspace

        def score() -> Iterator[Answer]:
            model, request = load_model(path), workspace.request()
            files = [*request.files, *request.test_files]
            yield predicted(
                apply_model(model, open_for_model(model, files, request.settings.only(Reading)))
            )

        self.forget()
        self._scored = workspace.pool
        self.explanation.setText(f"The scores of {path.name}.")
        self.start(score, "Scoring")
