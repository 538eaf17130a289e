"""Jobs for workers to import: real analyses that are interrupted, and stand-ins for fits."""

import os
import time
from pathlib import Path

from lidwatch.core.review.analysis import TASK
from lidwatch.core.study.batch import runner
from lidwatch.core.utils.jobs import Progress

attempt = runner._attempt


def dying_on_crash_mp4(path, *more):
    if path.name == "crash.mp4":
        os._exit(7)
    return attempt(path, *more)


def stalling_once(path, *more):
    """The first worker on a.mp4 leaves its process id beside it, midway, and waits."""
    job, mark = attempt(path, *more), path.with_name("stalled")
    while True:
        try:
            progress = next(job)
        except StopIteration as end:
            return end.value
        midway = progress.task == TASK and 0 < progress.done < progress.total
        if midway and path.name == "a.mp4" and not mark.exists():
            yield from endless(mark)
        yield progress


def endless(mark: Path):
    draft = mark.with_suffix(".draft")
    draft.write_text(str(os.getpid()))
    draft.replace(mark)
    try:
        while True:
            time.sleep(0.01)
            yield Progress("Waiting", 0, 1)
    finally:
        mark.with_suffix(".ended").touch()


def process_id(*_):
    return os.getpid()


def wait_until(condition, job=None, patience_s=90):
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline
        next(job) if job else time.sleep(0.02)


def aborting():
    os.abort()
