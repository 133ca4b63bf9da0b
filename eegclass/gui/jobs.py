"""The one place where the window meets threads."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from eegclass.errors import InputError
from eegclass.work import Cancelled, Watcher, plain_failures, watched_by

OVERLAP = 2  # a job may start while the one it replaces winds down, but threads never pile up
CLOSING_WAIT = 5  # seconds for the jobs to wind down when the window closes

_window_is_free = threading.Event()
_window_is_free.set()


@contextmanager
def window_first() -> Iterator[None]:
    """Jobs stand still meanwhile. Each of the many calls of drawing would queue for the GIL."""
    _window_is_free.clear()
    try:
        yield
    finally:
        _window_is_free.set()


class Stopped(InputError):
    """The job did not reach its end, through no fault of the input."""


class StoppedByUser(Stopped):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Lane(Enum):
    INTERACTIVE = auto()  # the user waits for it
    AHEAD = auto()  # it stands back while anything interactive runs
    TASK = auto()  # an export or a study: only the user ends it


@dataclass(eq=False)
class Job(Watcher):
    """Runs a generator on a thread. Its items and its failure arrive on the window's thread."""

    runner: "Jobs"
    slot: Hashable
    lane: Lane
    work: Callable[[], Iterable[Any]]
    on_item: Callable[[Any], None]
    on_error: Callable[[InputError], None] | None
    step: str = ""
    fraction: float | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def checkpoint(self) -> None:
        if not _window_is_free.is_set():
            _window_is_free.wait(0.2)
        if self.lane is Lane.AHEAD:
            # Not for ever: this thread may hold a lock that the interactive job needs.
            self.runner.calm.wait(0.5)
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, step: str, fraction: float) -> None:
        self.step, self.fraction = step, fraction

    def run(self) -> None:
        failure: Exception | None = None
        try:
            with watched_by(self), plain_failures():
                self.checkpoint()
                for item in self.work():
                    self.runner.produced.emit((self, item))
                    self.checkpoint()
        except Cancelled:
            pass
        except InputError as error:
            failure = error.with_traceback(None)  # its frames would keep the signal alive
            failure.__context__ = None
        except Exception as error:
            failure = error
        self.runner.ended.emit((self, failure))


class Jobs(QObject):
    """A job replaces the one before it in its slot, whose late results are dropped."""

    produced = Signal(object)
    ended = Signal(object)
    activity = Signal()
    cancelled = Signal()  # by the user
    failed = Signal(object)  # an InputError that no one else shows

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.calm = threading.Event()
        self.calm.set()
        self._closed = False
        self._wanted: dict[Hashable, Job] = {}
        self._threads: dict[Job, threading.Thread] = {}
        self.produced.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.ended.connect(self._end, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        slot: Hashable,
        work: Callable[[], Iterable[Any]],
        on_item: Callable[[Any], None] = lambda item: None,
        on_error: Callable[[InputError], None] | None = None,
        lane: Lane = Lane.INTERACTIVE,
        step: str = "Working",
    ) -> None:
        if self._closed:
            return
        self._drop(slot)
        self._wanted[slot] = Job(self, slot, lane, work, on_item, on_error, step)
        self._advance()

    def cancel(self, slot: Hashable) -> None:
        self._drop(slot)
        self._advance()

    def cancel_by_user(self) -> None:
        """Stop what the status bar shows: the user's tasks if there are any, else everything."""
        tasks = self.running(Lane.TASK)
        for job in tasks or self.running(Lane.INTERACTIVE, Lane.AHEAD):
            self.cancel(job.slot)
            if job.lane is not Lane.AHEAD:
                self._fail(job, StoppedByUser())
        self.cancelled.emit()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """For work on the window's thread: the user is told of its `InputError`, as of a job's."""
        try:
            yield
        except InputError as error:
            self.failed.emit(error)

    def is_running(self, slot: Hashable) -> bool:
        return slot in self._wanted

    def running(self, *lanes: Lane) -> list[Job]:
        return [job for job in self._wanted.values() if job.lane in (lanes or Lane)]

    @property
    def idle(self) -> bool:
        return not self._wanted and not self._threads

    def close(self) -> None:
        self._closed = True
        for slot in list(self._wanted):
            self._drop(slot)
        self.calm.set()
        deadline = time.monotonic() + CLOSING_WAIT
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))

    def _drop(self, slot: Hashable) -> None:
        if job := self._wanted.pop(slot, None):
            job.cancelled.set()

    def _advance(self) -> None:
        if self.running(Lane.INTERACTIVE):
            self.calm.clear()
        else:
            self.calm.set()
        for slot, job in self._wanted.items():
            if job not in self._threads and sum(j.slot == slot for j in self._threads) < OVERLAP:
                self._threads[job] = threading.Thread(target=job.run, name="job", daemon=True)
                self._threads[job].start()
        self.activity.emit()

    def _deliver(self, parcel: tuple[Job, Any]) -> None:
        job, item = parcel
        if not job.cancelled.is_set():
            job.on_item(item)

    def _end(self, parcel: tuple[Job, Exception | None]) -> None:
        job, error = parcel
        self._threads.pop(job).join()
        wanted = not job.cancelled.is_set()
        if wanted:
            del self._wanted[job.slot]
        self._advance()
        if wanted and isinstance(error, InputError):
            self._fail(job, error)
        elif wanted and error:
            self._fail(job, Stopped(f"eegclass ran into an unexpected error: {error}"))
            raise error

    def _fail(self, job: Job, error: InputError) -> None:
        if job.on_error:
            job.on_error(error)
        elif not isinstance(error, Stopped):
            self.failed.emit(error)
