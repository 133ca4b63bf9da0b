import threading

import pytest

from eegclass.errors import InputError
from eegclass.gui.jobs import OVERLAP, Jobs, Lane, StoppedByUser
from eegclass.work import checkpoint


@pytest.fixture
def jobs(application):
    runner = Jobs()
    yield runner
    runner.close()


def endless():
    while True:
        threading.Event().wait(0.002)
        checkpoint()


def test_a_replaced_job_delivers_nothing(jobs, qtbot):
    got, started, release = [], threading.Event(), threading.Event()

    def late():
        started.set()
        release.wait()
        yield "old"

    jobs.start("slot", late, got.append)
    started.wait()
    jobs.start("slot", lambda: ["new"], got.append)
    qtbot.waitUntil(lambda: got == ["new"])
    release.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert got == ["new"]


def test_threads_do_not_pile_up(jobs, qtbot):
    got, release = [], threading.Event()
    for number in range(30):
        jobs.start("slot", lambda n=number: [n * release.wait()], got.append)
    assert sum(thread.name == "job" for thread in threading.enumerate()) <= OVERLAP
    release.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert got == [29]


def test_cancel_ends_the_task_first_and_says_so(jobs, qtbot):
    told = []
    jobs.start("view", endless, on_error=told.append)
    jobs.start("export", endless, lane=Lane.TASK)
    jobs.cancel_by_user()
    assert [job.slot for job in jobs.running()] == ["view"]
    jobs.cancel_by_user()
    qtbot.waitUntil(lambda: jobs.idle)
    assert [type(error) for error in told] == [StoppedByUser]


def test_an_input_error_without_an_owner_reaches_the_window(jobs, qtbot):
    def fail():
        raise InputError("No.")

    with qtbot.waitSignal(jobs.failed) as caught:
        jobs.start("slot", fail)
    assert str(caught.args[0]) == "No."


def test_an_unexpected_error_is_raised_on_the_windows_thread(jobs, qtbot):
    with qtbot.captureExceptions() as caught:
        jobs.start("slot", lambda: [1 / 0])
        qtbot.waitUntil(lambda: jobs.idle)
    assert caught[0][0] is ZeroDivisionError
