"""Where participants are worked on: processes here, threads, or a Dask cluster."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from eegclass import work
from eegclass.errors import InputError
from eegclass.work import Watcher

Item = TypeVar("Item")
Made = TypeVar("Made")
MOST_JOBS = 1024
WORKER_MEMORY = 1 << 30  # bytes that must be free for each worker, unless the user names a number
POLL = 0.02  # seconds


@dataclass(frozen=True)
class Lost:
    """Stands in for a result that a worker could not give."""

    cause: str


DIED = Lost("Its worker died repeatedly, perhaps for lack of memory. Try fewer --jobs.")


def attempt(function: Callable[[Item], Made], item: Item, threads: int) -> Made | Lost:
    """One participant's failure, of whatever kind, must not end the study."""
    try:
        with work.limited_to(threads), work.one_blas_thread():
            return function(item)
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
        """Results as they finish. Few are under way at once, and `tick` is called meanwhile."""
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
    """A fresh interpreter for each thread, started when it is first needed.

    Unlike those of `multiprocessing`, they never import the user's script, so it needs no main
    guard; one that dies takes no other with it; and all end if this process is killed.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.children: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()

    def _run(self, function: Callable[[Item], Made], item: Item, threads: int) -> Made | Lost:
        for _ in range(2):
            child = self._child()
            assert child.stdin and child.stdout
            try:
                child.stdin.write(pickle.dumps((function, item, threads)))
                child.stdin.flush()
                return pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                with self._lock:
                    _end(self.children.pop(threading.get_ident()))
        return DIED

    def _child(self) -> subprocess.Popen[bytes]:
        with self._lock:
            self.checkpoint()
            if threading.get_ident() not in self.children:
                self.children[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.serving"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"PYTHONPATH": _search_path()},
                    start_new_session=True,  # Ctrl+C reaches this process alone, which ends them
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            return self.children[threading.get_ident()]

    def close(self) -> None:
        with self._lock:
            self._stopped.set()
            for child in self.children.values():
                child.kill()
        super().close()
        while self.children:
            _end(self.children.popitem()[1])


def _search_path() -> str:
    return os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


def workers_for(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """By default a process for each core. A bundle has no interpreter, and uses threads."""
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MOST_JOBS):
        raise InputError(f"jobs cannot be {jobs!r}: it should be from 1 to {MOST_JOBS}.")
    if scheduler:
        from eegclass.analysis.study.cluster import Cluster

        return Cluster(scheduler, jobs)
    import psutil

    room = psutil.virtual_memory().available // WORKER_MEMORY
    kind = Workers if getattr(sys, "frozen", False) or not sys.executable else Processes
    return kind(jobs or max(1, min(work.cores(), room)))
