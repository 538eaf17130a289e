import os

import numpy as np
import pytest
from support import worker_jobs

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors.base import InlineExecutor
from lidwatch.core.utils.executors.factory import open_executor
from lidwatch.core.utils.executors.parallel import run_parallel
from lidwatch.core.utils.jobs import Progress, finish


def test_cached_results_are_not_computed_again_unless_damaged(tmp_path):
    calls, cache = [], tmp_path / "steps"

    def square(number):
        calls.append(number)
        return {"square": np.array(number**2), "a/b": np.zeros((0, 2))}

    def squares(*numbers):
        results = finish(run_parallel("", square, [(n,) for n in numbers], InlineExecutor(), cache))
        assert all(result["a/b"].shape == (0, 2) for result in results)
        return [result["square"].item() for result in results]

    assert squares(2) == [4]
    (first,) = cache.iterdir()
    assert (squares(3, 2), calls) == ([9, 4], [2, 3])
    first.write_bytes(b"damaged")
    assert (squares(3, 2), calls) == ([9, 4], [2, 3, 2])


def test_cancelling_stops_the_running_call_and_errors_reach_the_caller():
    begun, ended = [], []

    def endless(number):
        begun.append(number)
        try:
            while True:
                yield Progress("", 0, 1)
        finally:
            ended.append(number)

    job = run_parallel("", endless, [(1,), (2,)], InlineExecutor())
    while not begun:
        next(job)
    job.close()
    assert begun == ended == [1]
    with pytest.raises(ZeroDivisionError):
        finish(run_parallel("", divmod, [(1, 0)], InlineExecutor()))


def test_one_job_runs_in_this_process_and_two_run_in_others():
    with open_executor(1) as executor:
        assert finish(run_parallel("", worker_jobs.process_id, [()], executor)) == [os.getpid()]
    with open_executor(2) as executor:
        pids = finish(run_parallel("", worker_jobs.process_id, [()] * 4, executor))
        assert len(set(pids)) == 2 and os.getpid() not in pids
        assert finish(run_parallel("", abs, [(-n,) for n in range(9)], executor)) == [*range(9)]
        with pytest.raises(LidwatchError, match=r"^Fitting stopped: .* fewer cores"):
            finish(run_parallel("Fitting", worker_jobs.abort, [()], executor))
