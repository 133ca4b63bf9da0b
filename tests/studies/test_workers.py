import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from eegclass.errors import InputError
from eegclass.output.tables import auc_table, each_auc_table
from eegclass.studies import Workers, workers_for
from eegclass.studies.workers import DIED, Pace, Processes
from eegclass.work import Cancelled, Watcher, watched_by
from tests.studies import tasks
from tests.studies.dask_cluster import local_cluster
from tests.studies.people import crowd, studied

ROOT = Path(__file__).parents[3]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(process):
    try:
        return psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def cancel_once_at_work(workers, marker):
    def tick():
        if marker.exists():
            raise Cancelled

    with pytest.raises(Cancelled), workers:
        list(workers.each(tasks.linger, [marker], tick))


def test_a_worker_that_dies_or_fails_costs_one_item_at_most(tmp_path):
    with Processes(1) as workers:
        assert dict(workers.each(tasks.die_once, [tmp_path / "x"], bool)) == {
            tmp_path / "x": "survived"
        }
        found = dict(workers.each(tasks.die, [0, 1, 2], bool))
    assert "ZeroDivisionError" in found[0].cause and (found[1], found[2]) == (DIED, 0)


def test_cancelling_stops_processes_and_threads(tmp_path):
    cancel_once_at_work(Processes(1), tmp_path / "process")
    assert gone(int((tmp_path / "process").read_text(encoding="utf-8")))
    cancel_once_at_work(Workers(1), tmp_path / "thread")
    assert (tmp_path / "thread.stopped").exists()


def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    script, marker = tmp_path / "script.py", tmp_path / "marker"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from eegclass.studies import workers_for\n"
        "from tests.studies.tasks import linger\n"
        f"list(workers_for(1).each(linger, [{str(marker)!r}], bool))\n",
        encoding="utf-8",
    )
    with subprocess.Popen([sys.executable, script]) as parent:
        try:
            wait_for(marker.exists)
        finally:
            parent.kill()
    wait_for(lambda: gone(int(marker.read_text(encoding="utf-8"))))
    assert (
        int(marker.read_text(encoding="utf-8")) != parent.pid
        and not Path(f"{marker}.stopped").exists()
    )


def test_a_bundle_uses_threads(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert type(workers_for()) is Workers


def test_the_time_left_ignores_stored_participants(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("eegclass.studies.workers.time", SimpleNamespace(monotonic=lambda: now[0]))
    pace = Pace("Finished", 12, Workers(1))
    pace.advance(computed=False)
    now[0] = 60
    pace.advance()
    assert pace.text == "Finished 2 of 12 participants, about 10 minutes left"


def test_a_missing_dask_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(InputError, match="dask"):
        workers_for(scheduler=f"tcp://127.0.0.1:{own.getsockname()[1]}")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on loopback."""
    folder = tmp_path / "dask"
    with local_cluster(n_workers=2, threads_per_worker=1, local_directory=folder) as started:
        yield started


def test_dask_gives_the_same_numbers_though_a_worker_is_killed(cluster, tmp_path):
    crowd(tmp_path / "data", 3)
    address = cluster.scheduler_address
    local = studied(tmp_path / "data", permutations=19)
    remote = studied(tmp_path / "data", workers=workers_for(scheduler=address), permutations=19)
    for table in each_auc_table, auc_table:
        assert table(remote).rows == table(local).rows

    cancel_once_at_work(workers_for(scheduler=address), tmp_path / "cancelled")
    wait_for((tmp_path / "cancelled.stopped").exists)

    with workers_for(scheduler=address) as workers:
        found = dict(workers.each(tasks.die_once, [tmp_path / "killed", ""], bool))
    assert list(found.values()) == ["survived"] * 2 and (tmp_path / "killed").exists()


def test_on_dask_one_who_kills_a_worker_takes_nobody_along(tmp_path):
    dask = pytest.importorskip("dask")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_cluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path) as local,
        workers_for(scheduler=local.scheduler_address) as workers,
    ):
        found = dict(workers.each(tasks.die_if_large, ["large", "anna", "ben"], bool))
    assert found == {"large": DIED, "anna": "done", "ben": "done"}


def test_a_log_gets_one_line_for_each_change():
    lines = []
    log = Watcher()
    log.milestone = lines.append
    with Workers(1) as workers, watched_by(log):
        pace = Pace("Read", 1, workers)
        for workers.waiting in "no worker", "no worker", "", "":
            pace.checkpoint()
        pace.advance()
    none = "Read 0 of 1 participant"
    assert lines == [f"{none}, no worker", none, "Read 1 of 1 participant"]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("eegclass.studies.cluster.PATIENCE", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            workers_for(scheduler=f"tcp://127.0.0.1:{own.getsockname()[1]}")
