"""The threads or processes that work on participants, and how far they have come."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from eegclass import work
from eegclass.errors import InputError
from eegclass.words import counted, duration
from eegclass.work import Watcher

Item = TypeVar("Item")
Made = TypeVar("Made")
POLL = 0.02  # seconds between looks at the work that is under way
PARENT_POLL = 0.2  # seconds between a worker's looks at its parent
STANDARD_OUTPUT = 1
_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a script beside the recordings must not stand in for a module
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # one participant's large result is no leak to warn of
}


@dataclass(frozen=True)
class Lost:
    """Stands in for a result that a worker could not give."""

    cause: str


DIED = Lost(
    "Its worker died, even with no other participant under way, perhaps for lack of memory. "
    "Choose fewer channels or runs."
)


def attempt(function: Callable[[Item], Made], item: Item, threads: int) -> Made | Lost:
    """One participant's failure, of whatever kind, must not end the study."""
    try:
        with work.limited_to(threads), work.one_blas_thread():
            return function(item)
    except InputError as error:
        return Lost(str(error))
    except MemoryError:
        return Lost("There is not enough memory. Try fewer --jobs or channels.")
    except Exception as error:
        return Lost(f"eegclass ran into an unexpected error: {error!r}")


class Workers(Watcher):
    """Threads of this process. Other kinds override how work is handed over and stopped."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.waiting = ""  # why no work can start
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(count, "study")

    def each(
        self, function: Callable[[Item], Made], items: Iterable[Item], tick: Callable[[], None]
    ) -> Iterator[tuple[Item, Made | Lost]]:
        """Results as they finish. `tick` is called meanwhile.

        An item whose worker died is tried once more at the end, alone. Another item may have used
        up the memory, or killed a Dask worker that both were given to.
        """
        suspects = []
        for item, result in self._together(function, items, tick):
            if result is DIED:
                suspects.append(item)
            else:
                yield item, result
        for item in suspects:
            yield from self._together(function, [item], tick)

    def _together(
        self, function: Callable[[Item], Made], items: Iterable[Item], tick: Callable[[], None]
    ) -> Iterator[tuple[Item, Made | Lost]]:
        """Few items are under way at once, which bounds the memory."""
        todo = deque(items)
        threads = max(1, work.cores() // max(1, min(self.count, len(todo))))
        under_way: list[tuple[Item, Any]] = []
        while todo or under_way:
            while todo and len(under_way) <= self.count:
                item = todo.popleft()
                under_way.append((item, self._submit(function, item, threads)))
            tick()
            place = next((i for i, (_, future) in enumerate(under_way) if future.done()), None)
            if place is None:
                self._wait()
            else:
                item, future = under_way.pop(place)
                yield item, self._result(future)

    def _submit(self, function: Callable[[Item], Made], item: Item, threads: int) -> Any:
        return self._pool.submit(self._run, function, item, threads)

    def _run(self, function: Callable[[Item], Made], item: Item, threads: int) -> Made | Lost:
        with work.watched_by(self):
            return attempt(function, item, threads)

    def _wait(self) -> None:
        time.sleep(POLL)

    def _result(self, future: Any) -> Any:
        return future.result()

    def checkpoint(self) -> None:
        if self._stopped.is_set():
            raise work.Cancelled

    def close(self) -> None:
        """Stop all work, and wait until it has."""
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Processes(Workers):
    """A loky process for each thread, started when it is first needed.

    loky never imports the user's script, which therefore needs no main guard. Each process is a
    pool of its own, because a death ends the whole pool.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._executors: dict[int, Any] = {}  # by thread
        self._lock = threading.Lock()

    def _run(self, function: Callable[[Item], Made], item: Item, threads: int) -> Made | Lost:
        from loky import ProcessPoolExecutor

        thread = threading.get_ident()
        try:
            with self._lock:
                self.checkpoint()
                if thread not in self._executors:
                    self._executors[thread] = ProcessPoolExecutor(
                        1, initializer=_start_worker, initargs=(os.getpid(),), env=_ENVIRONMENT
                    )
                future = self._executors[thread].submit(attempt, function, item, threads)
            return future.result()
        except BrokenExecutor:
            with self._lock:
                self._executors.pop(thread).shutdown()
            return DIED

    def close(self) -> None:
        with self._lock:
            self._stopped.set()
            for executor in self._executors.values():
                executor.shutdown(kill_workers=True)
        super().close()


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends its workers
    os.dup2(os.open(os.devnull, os.O_WRONLY), STANDARD_OUTPUT)  # it is for the results alone
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """loky's workers would outlive a parent that is killed."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_POLL)
    os._exit(1)


class Pace:
    """Reports how many participants are done, and how long the rest will take."""

    def __init__(self, verb: str, total: int, workers: Workers) -> None:
        self._verb, self._total, self._workers = verb, total, workers
        self._done = self._computed = 0
        self._start = self._end = time.monotonic()
        self._announced: tuple[int, str] | None = None

    def advance(self, computed: bool = True) -> None:
        """Participants from the store say nothing about the time that the others take."""
        self._done += 1
        self._computed += computed
        now, left = time.monotonic(), self._total - self._done
        if self._computed:
            # Workers start together, so those that have not finished yet are nearly there.
            rounds = max(self._computed, min(self._workers.count, self._computed + left))
            self._end = self._start + (now - self._start) * (self._computed + left) / rounds
        else:
            self._start = now
        self.checkpoint()

    @property
    def text(self) -> str:
        text = f"{self._verb} {self._done} of {counted(self._total, 'participant')}"
        if self._workers.waiting:
            return f"{text}, {self._workers.waiting}"
        if self._computed and self._done < self._total:
            return f"{text}, about {duration(self._end - time.monotonic())} left"
        return text

    def checkpoint(self) -> None:
        work.progress(self.text, self._done / max(1, self._total))
        state = self._done, self._workers.waiting
        if state != self._announced:
            self._announced = state
            work.milestone(self.text)
