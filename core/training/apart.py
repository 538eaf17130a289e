"""A study in a process of its own.

On a thread, its imports and its fits would hold the interpreter lock against the window, and a
study that ran out of memory would take the review down with it.
"""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..utils.error_log import enable_crash_log
from ..utils.errors import LidwatchError
from ..utils.jobs import Job, Progress, finish
from .experiment.base import ExperimentResult
from .registry import ExperimentOptions, run_experiment

HEARTBEAT_S = 0.05
GRACE_S = 1.0
"""How long a cancelled study has to stop by itself. What it stores is whole or not there."""


def study_apart(paths: list[Path], options: ExperimentOptions, out: Path) -> Job[ExperimentResult]:
    """Like `study`, but the model stays in the store."""
    context = multiprocessing.get_context("spawn")
    news, sender = context.Pipe(duplex=False)
    # Nothing is sent down this one. Its closing cancels, so the study never outlives the window.
    lifeline, held = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(sender, lifeline, paths, options, out))
    with sender, lifeline:
        process.start()
    try:
        with news, held:
            return (yield from _follow(news))
    finally:
        process.join()


def _follow(news: Any) -> Job[ExperimentResult]:
    progress = Progress("Starting", 0, 0)
    while True:
        yield progress
        try:
            message = news.recv() if news.poll(HEARTBEAT_S) else progress
        except (EOFError, OSError) as error:
            cause = "its process was ended, perhaps for want of memory; try fewer cores"
            raise LidwatchError(f"The study broke off: {cause}") from error
        if isinstance(message, Exception):
            raise message
        if isinstance(message, ExperimentResult):
            return message
        progress = message


def _serve(
    news: Connection, lifeline: Connection, paths: list[Path], options: ExperimentOptions, out: Path
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer.
    enable_crash_log()
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    with suppress(ConnectionError):  # Nobody is listening, which is how it learns of a cancel.
        news.send(_result(news, paths, options, out))
    _end_workers()


def _result(
    news: Connection, paths: list[Path], options: ExperimentOptions, out: Path
) -> ExperimentResult | Exception:
    try:
        return replace(finish(run_experiment(paths, options, out), news.send), model=None)
    except LidwatchError as error:
        return LidwatchError(str(error))
    except Exception as error:
        fault = RuntimeError(str(error) or type(error).__name__)
        fault.add_note(traceback.format_exc())
        return fault


def _end_with(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    time.sleep(GRACE_S)
    _end_workers()
    os._exit(1)


def _end_workers() -> None:
    """joblib keeps its idle workers for minutes, and this process would wait for them."""
    for worker in multiprocessing.active_children():
        worker.terminate()
