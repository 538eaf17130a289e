"""Replacements for the batch runner's analysis that crash or stall, for workers to import."""

import os

from support.worker_jobs import endless

from lidwatch.core.review.analysis import TASK
from lidwatch.core.study.batch import runner

analyse_one = runner._analyse_one


def crash_on_crash_mp4(path, *more):
    if path.name == "crash.mp4":
        os._exit(7)
    return analyse_one(path, *more)


def stall_once(path, *more):
    """Make the first worker on a.mp4 stop midway, and write its process id beside the video."""
    job, mark = analyse_one(path, *more), path.with_name("stalled")
    while True:
        try:
            progress = next(job)
        except StopIteration as end:
            return end.value
        midway = progress.task == TASK and 0 < progress.done < progress.total
        if midway and path.name == "a.mp4" and not mark.exists():
            yield from endless(mark)
        yield progress
