"""Workers on a Dask cluster. They need this eegclass version, and the files at the same paths."""

import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from eegclass import __version__, work
from eegclass.errors import InputError
from eegclass.studies.workers import DIED, Item, Lost, Made, Workers, attempt
from eegclass.work import Watcher

PATIENCE = 10  # seconds, for the scheduler to answer
LOOK_EVERY = 0.5  # seconds


class Cluster(Workers):
    """Dask itself gives the work of a worker that dies to another."""

    def __init__(self, address: str, jobs: int | None) -> None:
        super().__init__(jobs or 1)
        self._address, self._jobs = address, jobs
        self._looked = 0.0
        try:
            from distributed import Client, Event
        except ImportError:
            raise InputError(
                "A scheduler needs Dask, which is not installed. In Python (not in the bundle), "
                'add it with: pip install "dask[distributed]"'
            ) from None
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Check that it runs, and that the "
                "address is like tcp://HOST:8786."
            ) from None
        self._wanted = Event(f"eegclass-{secrets.token_hex(8)}", self._client)
        self._wanted.set()
        self._count_threads()

    def _count_threads(self) -> None:
        """Workers come and go, as a queue such as SLURM's starts them."""
        self._looked = time.monotonic()
        try:
            if self._client.status != "running":
                raise OSError
            threads = sum(self._client.nthreads().values())
        except Exception:
            raise self._gone() from None
        self.count = self._jobs or max(1, threads)
        self.waiting = "" if threads else "waiting for a Dask worker"

    def _gone(self) -> InputError:
        return InputError(
            f"The scheduler at {self._address} no longer answers. Finished participants are "
            "stored, so run the study again to resume."
        )

    def _submit(self, function: Callable[[Item], Made], item: Item, threads: int) -> Any:
        call = _Call(function, item, self._wanted.name)
        try:
            return self._client.submit(call, key=f"eegclass-{secrets.token_hex(8)}")
        except Exception:
            raise self._gone() from None

    def _wait(self) -> None:
        super()._wait()
        if time.monotonic() - self._looked > LOOK_EVERY:
            self._count_threads()

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return DIED
        except InputError:
            raise
        except Exception as error:
            self._count_threads()
            raise InputError(
                f"A Dask worker cannot run eegclass {__version__}: {error!r}. Install the same "
                "versions on the scheduler and on every worker."
            ) from None

    def close(self) -> None:
        # A client that has lost its scheduler logs a traceback as it closes.
        log, quiet = logging.getLogger("distributed.client"), logging.Filter("nothing")
        log.addFilter(quiet)
        with suppress(Exception):
            if self._client.status == "running":
                self._wanted.clear()
        with suppress(Exception):
            self._client.close(PATIENCE)
        log.removeFilter(quiet)
        super().close()


class _Call(Watcher):
    """A task that watches itself: Dask cannot stop one that runs, so it asks if it is wanted."""

    def __init__(self, function: Callable[[Any], Any], item: Any, wanted: str) -> None:
        self._function, self._item, self._wanted = function, item, wanted
        self._version = __version__

    def __call__(self) -> Any:
        from distributed import Event, get_client

        if self._version != __version__:
            raise InputError(
                f"A Dask worker has eegclass {__version__}, not {self._version}. Install the same."
            )
        self._event, self._looked = Event(self._wanted, get_client()), time.monotonic()
        try:
            with work.watched_by(self):
                return attempt(self._function, self._item, 1)
        except work.Cancelled:
            return Lost("Cancelled.")
        finally:
            del self._event

    def checkpoint(self) -> None:
        if time.monotonic() - self._looked > LOOK_EVERY:
            self._looked = time.monotonic()
            if not self._event.is_set():
                raise work.Cancelled
