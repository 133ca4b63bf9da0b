"""The settings form. Its rows derive from `Settings`."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from eegclass.errors import InputError
from eegclass.gui.dialogs import ask_which
from eegclass.gui.session import Session
from eegclass.gui.sidebar.editors import Editor, FileChoice, Name, Numbers, OneOf, SomeOf, Switch
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    across,
    button,
    down,
    holding,
    label,
    show_text,
    tip,
)
from eegclass.settings import GROUPS, PRESETS, Settings
from eegclass.settings.catalogue import title_of_classifier
from eegclass.settings.model import shape_of

UNITS = {"S": "s", "START": "s", "HZ": "Hz", "LOW": "Hz", "UV": "µV"}
REFERENCES = {(): "as recorded", ("average",): "average", ("laplacian",): "Laplacian"}
ELSEWHERE = {"tmin", "tmax", "band", "reference", "class_from", "combine", "labels", "axes"}
OF_PRESETS = {name for values in PRESETS.values() for name in values}
PRESET_TITLES = {"": "none"} | {
    name: name.replace("-", " ").replace("ssvep", "SSVEP") for name in PRESETS
}
CUSTOM = "custom"
MORE, FEWER = "More settings ▴", "Back to the participants ▾"


def default(name: str) -> Any:
    return Settings.model_fields[name].default


def _preset_of(settings: Settings) -> str:
    """Or "" for the defaults, or CUSTOM for what is neither."""
    for name, values in PRESETS.items():
        if all(getattr(settings, setting) == value for setting, value in values.items()):
            return name
    changed = any(getattr(settings, setting) != default(setting) for setting in OF_PRESETS)
    return CUSTOM if changed else ""


class SettingsForm(QWidget):
    expanded = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.editors: dict[str, Editor] = {}
        self._shown: dict[str, Any] = {}
        self.preset = Choice(self._on_preset, PRESET_TITLES).shrinkable()
        self.reference = Choice(self._on_reference).shrinkable()
        self.trial = Numbers(2, "s", "auto", step=0.1)
        self.trial.edited.connect(lambda ends: self.change(tmin=ends[0], tmax=ends[1]))
        self.band = self.editors["band"] = Numbers(2, "Hz", "auto")
        self.band.edited.connect(partial(self._on_edit, "band"))
        form = _form()
        for title, widget, about in [
            ("Preset", self.preset, "Fills in the settings that suit a paradigm."),
            ("Trial", self.trial, "Start and end of a trial, in seconds after its event."),
            ("Band", self.band, Settings.model_fields["band"].description),
            ("Reference", self.reference, "What is subtracted from every channel."),
        ]:
            _add_row(form, title, widget, about or "")
        self.complaint = label(role="problem", wrap=True)
        self.complaint.hide()
        self.more = holding(_form())  # the workbench puts it into a drawer
        self.is_expanded = False
        self._toggle = button(MORE, self.toggle_more, "link")
        reset = button("Reset", self._reset, "link", "Return every setting to its default.")
        heading = across(label("Settings", "heading"), STRETCH, reset)
        self.setLayout(down(heading, form, self.complaint, across(self._toggle, STRETCH)))
        self._document.changed.connect(self.refresh)
        session.changed.connect(self._suggest)

    def toggle_more(self) -> None:
        """The many rows are made only when they are first wanted."""
        form = self.more.layout()
        assert isinstance(form, QFormLayout)
        for title, group in () if form.rowCount() else GROUPS.items():
            form.addRow(heading := label(title.capitalize(), "heading"))
            heading.setContentsMargins(0, 8, 0, 0)
            for name, field in group.model_fields.items():
                if name not in ELSEWHERE:
                    self.editors[name] = editor = self._editor(name)
                    editor.edited.connect(partial(self._on_edit, name))
                    _add_row(form, field.title or name, editor, field.description or "")
        self.refresh()
        self.is_expanded = not self.is_expanded
        self._toggle.setText(FEWER if self.is_expanded else MORE)
        self.expanded.emit(self.is_expanded)

    def _editor(self, name: str) -> Editor:
        field = Settings.model_fields[name]
        shape, title = shape_of(field), field.title or name
        if shape.switch:
            return Switch()
        if shape.kind is Path:
            return FileChoice(
                title, lambda: (now := self._document.workspace.current) and now.parent
            )
        choices = {choice: choice.replace("uV", "µV") for choice in shape.choices}
        if name == "classifier":
            choices = {choice: title_of_classifier(choice) for choice in choices}
        if choices and shape.length == 1:
            return OneOf(choices if field.default else {None: "auto", **choices})
        if shape.kind is str and shape.length == 1:
            return Name()
        if shape.kind is str:
            empty = "all EEG" if name == "channels" else "none"
            return SomeOf(title, empty, lambda: choices or self._channels(name))
        unit = UNITS.get(shape.words[0], "")
        empty = "off" if name in ("notch", "baseline", "reject") else "auto"
        return Numbers(shape.length, unit, empty, step=0.1 if unit == "s" else 1)

    def _channels(self, setting: str = "") -> dict[str, str]:
        recordings = self._session.visit.recordings if self._session.visit else []
        return {
            channel.name: channel.name
            if channel.kind == "eeg"
            else f"{channel.name} ({channel.kind})"
            for recording in recordings
            for channel in sorted(recording.channels, key=lambda each: each.kind != "eeg")
            if setting != "add_channels" or channel.kind != "eeg"
        }

    def refresh(self) -> None:
        workspace = self._document.workspace
        settings = workspace.settings
        values = {name: workspace.setting(name) for name in self.editors}
        for name, value in {**values, "trial": (settings.tmin, settings.tmax)}.items():
            if name not in self._shown or value != self._shown[name] or self.complaint.text():
                self._shown[name] = value
                self.editors.get(name, self.trial).show_value(value)
        show_text(self.complaint, "")
        references: dict[Any, str] = {**REFERENCES}
        references.setdefault(settings.reference, ", ".join(settings.reference))
        references[None] = "chosen channels…"
        self.reference.offer(references, settings.reference)
        preset = _preset_of(settings)
        presets = {**PRESET_TITLES}
        presets.setdefault(preset, CUSTOM)
        self.preset.offer(presets, preset)

    def _suggest(self) -> None:
        if self._session.table:
            trials = self._session.table.design.trials
            self.trial.suggest(trials.tmin, trials.tmax)
            self.band.suggest(*trials.band)

    def change(self, **settings: Any) -> None:
        try:
            workspace = self._document.workspace.with_settings(**settings)
        except InputError as error:
            show_text(self.complaint, str(error))
        else:
            show_text(self.complaint, "")
            self._document.edit("changing a setting", workspace)

    def _on_edit(self, name: str, value: Any) -> None:
        editor = self.editors[name]
        if isinstance(value, list) and None in value and isinstance(editor, Numbers):
            if any(value) and name != "band":
                return  # the other end is still to be typed
            greyed = [field.placeholderText() for field in editor.fields]
            ends = [typed or grey for typed, grey in zip(value, greyed, strict=True)]
            value = ends if any(value) else None
        self.change(**{name: default(name) if value in (None, []) else value})

    def _on_preset(self, name: str) -> None:
        if name != CUSTOM:
            defaults = {setting: default(setting) for setting in OF_PRESETS}
            self.change(**defaults | PRESETS.get(name, {}))

    def _on_reference(self, reference: tuple[str, ...] | None) -> None:
        if reference is not None:
            self.change(reference=reference)
            return
        self.refresh()
        now = self._document.workspace.settings.reference
        ask_which(
            self, "Reference", self._channels(), now, lambda names: self.change(reference=names)
        )

    def _reset(self) -> None:
        workspace = self._document.workspace
        kept = {name: getattr(workspace.settings, name) for name in ("class_from", "combine")}
        self._document.change("resetting the settings", settings=Settings(**kept))
        self.refresh()


def _form() -> QFormLayout:
    return QFormLayout(
        rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows,
        verticalSpacing=4,
        fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow,
    )


def _add_row(form: QFormLayout, title: str, widget: QWidget, about: str) -> None:
    name = label(title)
    for part in name, widget:
        part.setToolTip(tip(about))
    for part in widget, *widget.findChildren(QWidget):
        part.setAccessibleName(title)
    form.addRow(name, widget)
