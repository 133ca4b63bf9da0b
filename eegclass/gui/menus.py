"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QTextBrowser

from eegclass import __version__
from eegclass.files import resource
from eegclass.gui import theme
from eegclass.gui.dialogs import dialog, message_box
from eegclass.gui.preferences import preferences
from eegclass.gui.welcome import recent_work
from eegclass.gui.widgets import caption, down

if TYPE_CHECKING:
    from eegclass.gui.window import Window

Keys = QKeySequence.StandardKey


def add_action(menu: QMenu, text: str, act: Callable[[], Any], keys: str | Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcuts(
        QKeySequence.keyBindings(keys) if isinstance(keys, Keys) else [QKeySequence(keys)]
    )
    action.triggered.connect(lambda: act())
    return action


def add_menus(window: "Window") -> None:
    bar, document = window.menuBar(), window.document
    file, edit, view, about = map(bar.addMenu, ("&File", "&Edit", "&View", "&Help"))
    add_action(file, "&Open…", window.ask_files, Keys.Open)
    add_action(file, "Open a &folder…", window.ask_folder, "Ctrl+Shift+O")
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    add_action(file, "Open the &demo", window.open_demo)
    file.addSeparator()
    of_work = [
        add_action(file, "&Save the project", window.save, Keys.Save),
        add_action(file, "Save the project &as…", partial(window.save, True), "Ctrl+Shift+S"),
        add_action(file, "&Close the project", window.close_project, "Ctrl+W"),
    ]
    file.addSeparator()
    leave = add_action(file, "&Quit", window.close, "Ctrl+Q")

    undo = add_action(edit, "&Undo", document.undo, Keys.Undo)
    redo = add_action(edit, "&Redo", document.redo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    edit.addSeparator()
    of_work += [
        add_action(view, "&Previous recording", partial(window.step, -1), "Alt+Up"),
        add_action(view, "&Next recording", partial(window.step, 1), "Alt+Down"),
    ]
    view.addSeparator()
    _add_themes(view.addMenu("&Theme"))
    add_action(about, "&Reading the plots", partial(_show_guide, window), "F1")
    text = (
        f"eegclass {__version__}\nROC curves and AUCs for every EEG channel.\nBSD-3-Clause licence."
    )
    add_action(about, "&About eegclass", lambda: message_box(window, text, "Information").open())

    def follow_document() -> None:
        for action, name, steps in (
            (undo, "&Undo", document.history.past),
            (redo, "&Redo", document.history.future),
        ):
            action.setText(f"{name} {steps[-1][0]}" if steps else name)
            action.setEnabled(bool(steps))
        for action in of_work:
            action.setEnabled(bool(document.workspace.recordings))

    def add_workbench_actions() -> None:
        from eegclass.gui.exporting import add_export_actions

        assert window.workbench
        session, tabs = window.workbench.session, window.workbench.tabs
        of_work.extend(add_export_actions(window.workbench, file, leave, edit))
        of_work.append(
            add_action(edit, "&Pin the coloured curves", window.workbench.pin_shown, "Ctrl+P")
        )
        of_work.append(add_action(edit, "Read the files &again", session.recompute, "F5"))
        view.addSeparator()
        for number in range(tabs.count()):
            show = partial(tabs.setCurrentIndex, number)
            of_work.append(
                add_action(view, tabs.tabText(number), show, f"Ctrl+{(number + 1) % 10}")
            )

    document.stored.connect(follow_document)
    window.workbench_made.connect(add_workbench_actions)
    follow_document()


def _list_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path, title in recent_work(10).items():
        add_action(menu, caption(title), partial(window.open_paths, [path]))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _add_themes(menu: QMenu) -> None:
    def choose(name: str) -> None:
        preferences().setValue("theme", name)
        theme.apply(name)

    group = QActionGroup(menu)
    for name in theme.CHOICES:
        action = group.addAction(add_action(menu, name.capitalize(), partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == preferences().value("theme", "system"))


def _show_guide(window: "Window") -> None:
    text = QTextBrowser()
    text.setMarkdown(resource("guide.md").read_text("utf-8"))
    text.document().setDocumentMargin(14)
    guide = dialog(window, "Reading the plots", down(text), "Close")
    guide.resize(680, 600)
    guide.show()
