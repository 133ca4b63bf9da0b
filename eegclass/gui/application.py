"""Starts the window."""

import ctypes
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from eegclass.files import resource
from eegclass.gui import theme
from eegclass.gui.crashes import report_crashes
from eegclass.gui.jobs import window_first
from eegclass.gui.preferences import preferences
from eegclass.gui.window import Window

M_ARENA_MAX = -8
MANY_IMPORTS = 20  # new modules: a library has loaded, and its objects are there to stay
YOUNG_OBJECTS = 700  # Python's own threshold for a collection
FULL_EVERY = 20  # collections; a full one visits the oldest objects, which are mostly the cache


class _Application(QApplication):
    handed = Signal(list)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how the Finder of macOS hands files over
            self.handed.emit([Path(event.file())])
        return super().event(event)


def run_window(paths: list[Path], demo: bool) -> int:
    application = _Application(["eegclass"])
    for number in signal.SIGINT, signal.SIGTERM:  # Qt's loop would swallow Python's exception
        signal.signal(number, signal.SIG_DFL)
    with running(application):
        window = Window()
        report_crashes(window)
        application.handed.connect(window.open_paths)
        window.show()
        if demo:
            window.open_demo()
        if paths:
            window.open_paths(paths)
        QTimer.singleShot(100, window, window.warm_up)
        return application.exec()


@contextmanager
def running(application: QApplication) -> Iterator[None]:
    """Set the application's look, and tune the interpreter for a window with busy threads."""
    application.setStyle("Fusion")
    application.setDesktopFileName("eegclass")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    _follow_theme()
    application.styleHints().colorSchemeChanged.connect(_follow_theme)
    _share_one_heap()
    # Each of Qt's many calls into Python may wait this long for a worker to let go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    # A collection on a worker thread could free a Qt object there, and deadlock the window.
    gc.disable()
    collector = QTimer(interval=500)
    collector.timeout.connect(_Collector())
    collector.start()
    try:
        yield
    finally:
        collector.stop()
        application.styleHints().colorSchemeChanged.disconnect(_follow_theme)
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval)


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, whose gaps grow to several times the cache."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)


def _follow_theme() -> None:
    theme.apply(str(preferences().value("theme", "system")))


class _Collector:
    """Collects garbage, but not among what imports made: going through that stalls the window."""

    def __init__(self) -> None:
        self._modules = self._rounds = 0

    def __call__(self) -> None:
        if len(sys.modules) > self._modules + MANY_IMPORTS:
            self._modules = len(sys.modules)
            gc.freeze()
        elif gc.get_count()[0] > YOUNG_OBJECTS:
            self._rounds += 1
            with window_first():
                gc.collect(1 if self._rounds % FULL_EVERY else 2)
