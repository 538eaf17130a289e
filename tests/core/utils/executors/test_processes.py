import multiprocessing
from functools import partial
from itertools import chain
from multiprocessing.connection import wait

import psutil
import pytest
from support import worker_jobs
from support.worker_jobs import start_python, wait_until

from lidwatch.core.utils import error_log
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors import processes
from lidwatch.core.utils.executors.base import Crashed, Returned
from lidwatch.core.utils.executors.processes import ProcessExecutor, run_in_subprocess
from lidwatch.core.utils.jobs import finish


def outcomes(executor, calls):
    last_messages = dict(chain.from_iterable(executor.run(calls)))
    return [last_messages[index] for index in range(len(calls))]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_worker_is_reused_and_a_dead_one_costs_only_its_own_call():
    pid = worker_jobs.process_id
    with ProcessExecutor(1) as executor:
        (first,) = outcomes(executor, [pid])
        again, crash, after = outcomes(executor, [pid, worker_jobs.abort, pid])
    assert [type(each) for each in (first, crash, after)] == [Returned, Crashed, Returned]
    assert first == again != after


@pytest.mark.parametrize(("cores", "workers"), [([2, 2, 3], 1), ([2, 1, 1], 2), ([1, 1, 1], 3)])
def test_a_call_waits_until_its_cores_are_free(cores, workers):
    with ProcessExecutor(3) as executor:
        updates = executor.run([worker_jobs.process_id] * 3, cores)
        started = len(multiprocessing.active_children())
        first = next(updates)
        assert len(multiprocessing.active_children()) - started == workers
        assert len(dict(chain(first, *updates))) == 3


def test_errors_reach_the_caller_and_leave_the_worker_alive():
    calls = [
        partial(divmod, 1, 0),
        partial(worker_jobs.raise_error, LidwatchError, "a.mp4: is empty"),
        partial(worker_jobs.raise_error, worker_jobs.LibraryError, "bad", "fit"),
        worker_jobs.unpicklable_result,
        partial(print, end=""),
    ]
    with ProcessExecutor(1) as executor:
        builtin, expected, library, unpicklable, last = outcomes(executor, calls)
    assert type(builtin.error) is ZeroDivisionError
    assert (type(expected.error), str(expected.error)) == (LidwatchError, "a.mp4: is empty")
    assert type(library.error) is RuntimeError and "bad fit" in str(library.error)
    assert "in raise_error" in library.error.__notes__[0]
    assert "lambda" in str(unpicklable.error)
    assert last == Returned(None)


def test_cancelling_lets_the_workers_finish_storing_and_ends_them(tmp_path):
    mark = tmp_path / "pid"
    with ProcessExecutor(1) as executor:
        updates = executor.run([partial(worker_jobs.endless, mark)])
        wait_until(mark.exists, updates)
        updates.close()
        assert mark.with_suffix(".ended").exists()
        assert not psutil.pid_exists(int(mark.read_text()))


def test_cancelling_kills_a_call_that_never_yields(tmp_path):
    mark = tmp_path / "pid"
    with ProcessExecutor(1, grace_s=0.1) as executor:
        updates = executor.run([partial(worker_jobs.stuck, mark)])
        wait_until(mark.exists, updates)
        updates.close()
        assert not psutil.pid_exists(int(mark.read_text()))


def test_pipes_are_awaited_in_groups_and_crashes_are_logged(tmp_path, monkeypatch):
    def wait_for_few(pipes, timeout):
        assert len(pipes) == 1
        return wait(pipes, timeout)

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(processes, "MAX_PIPES_PER_WAIT", 1)
    monkeypatch.setattr(processes, "wait", wait_for_few)
    with ProcessExecutor(2) as executor:
        results = outcomes(executor, [worker_jobs.abort] * 2)
    assert [type(result) for result in results] == [Crashed, Crashed]
    assert "in abort" in (error_log.log_folder() / error_log.CRASH_LOG).read_text()


@pytest.mark.parametrize("ending", ["is killed", "exits without closing"])
def test_no_worker_outlives_its_parent(tmp_path, ending):
    code = """
import functools, pathlib, sys
from lidwatch.core.utils.executors.processes import ProcessExecutor
from support.worker_jobs import endless
mark = pathlib.Path(sys.argv[1])
updates = ProcessExecutor(1).run([functools.partial(endless, mark)])
while sys.argv[2] == "is killed" or not mark.exists():
    next(updates)"""
    mark = tmp_path / "pid"
    with start_python(code, mark, ending) as parent:
        try:
            wait_until(mark.exists)
            if ending != "is killed":
                assert parent.wait(60) == 0
        finally:
            parent.kill()
    wait_until(lambda: has_ended(int(mark.read_text())))


def test_a_subprocess_passes_on_its_progress_its_result_and_its_death():
    shown = []
    assert finish(run_in_subprocess("Work", worker_jobs.two_steps), shown.append) == "done"
    assert list(dict.fromkeys(each.task for each in shown)) == ["Starting", "First", "Second"]
    with pytest.raises(LidwatchError, match=r"^Work stopped: its process ended"):
        finish(run_in_subprocess("Work", worker_jobs.abort))


def test_cancelling_a_subprocess_ends_the_workers_that_it_started(tmp_path):
    mark = tmp_path / "pid"
    job = run_in_subprocess("Work", partial(worker_jobs.endless_in_a_pool, mark))
    wait_until(mark.exists, job)
    job.close()
    wait_until(lambda: has_ended(int(mark.read_text())))
