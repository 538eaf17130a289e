"""Analysis and training on a real Dask scheduler and two workers on 127.0.0.1."""

import importlib.metadata
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from threading import Timer
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from distributed import Client
from support import worker_jobs
from support.cohorts import simulate_drive
from support.drives import render_video, reviewed
from support.interrupted_analyses import stall_once
from support.worker_jobs import wait_until

from lidwatch.cli.main import main
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.study.batch import runner
from lidwatch.core.study.batch.request import BatchRequest
from lidwatch.core.study.batch.runner import analyse_all
from lidwatch.core.utils import shipped
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors import cluster
from lidwatch.core.utils.executors.factory import open_executor
from lidwatch.core.utils.executors.parallel import run_parallel
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def refused(words, *arguments):
    result = lidwatch(*arguments)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and words in line, line


@pytest.fixture
def dask(tmp_path):
    """Start a cluster. Its `workers` are keyed by process id."""
    home = tmp_path / "cluster"
    home.mkdir()
    environment = os.environ | worker_jobs.IMPORT_PATH | {"LIDWATCH_MODELS": str(home / "models")}
    with ExitStack() as stack:

        def start(*arguments):
            command = sys.executable, "-m", "dask", *arguments, *LOOPBACK
            command += "--scheduler-file", "scheduler.json"
            process = stack.enter_context(subprocess.Popen(command, cwd=home, env=environment))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = "--nthreads", "1", "--no-nanny", "--local-directory", "."
        workers = [start("worker", *options) for _ in range(2)]
        file = home / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        by_id = {worker.pid: worker for worker in workers}
        yield SimpleNamespace(address=address, client=client, scheduler=scheduler, workers=by_id)


@pytest.mark.slow
def test_a_cluster_from_its_start_to_its_loss(dask, tmp_path, monkeypatch):
    """One test, since a cluster is slow to start and this one is taken apart."""
    for pid in dask.scheduler.pid, *dask.workers:
        listening = [c for c in psutil.Process(pid).net_connections() if c.status == "LISTEN"]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    video = render_video(
        DriveScript(3, [ScriptedClosure(0.4), ScriptedClosure(1.3, hold=0.8)]), tmp_path / "a.mp4"
    )
    unfit_workers_are_named(dask, video)
    what_workers_cannot_see_is_named(dask, video, monkeypatch)
    an_experiment_gives_the_same_tables_as_locally(dask, tmp_path)
    calls_are_cancelled_and_fail_as_they_do_locally(dask, tmp_path)
    a_call_runs_on_until_its_client_has_gone(dask, tmp_path)
    a_killed_worker_costs_no_recording(dask, video, monkeypatch)
    losses_are_reported(dask, video, monkeypatch)


def unfit_workers_are_named(dask, video):
    worker = min(dask.client.nthreads())

    def install(version):
        def distribution(name):
            if version is None:
                raise importlib.metadata.PackageNotFoundError(name)
            return SimpleNamespace(version=version)

        module = importlib.metadata
        module.real = getattr(module, "real", module.distribution)
        module.distribution = module.real if version == "real" else distribution

    for version, words in {None: "does not have lidwatch", "0.0.1": "has lidwatch 0.0.1"}.items():
        dask.client.run(install, version, workers=[worker])
        refused(f"worker {worker} {words}", "analyze", video, "--scheduler", dask.address)
    dask.client.run(install, "real", workers=[worker])


def what_workers_cannot_see_is_named(dask, video, monkeypatch):
    store, there = ModelStore(), ("--scheduler", dask.address)
    shutil.copy(shipped.MODELS_FOLDER / "eye_forest.lidmodel", store.folder / "mine.lidmodel")
    refused("cannot use the model mine", "analyze", video, "--classifier", "mine", *there)
    # This path leads elsewhere in each process, as that of a local disk does on each machine.
    if (here := Path("/proc/self/cwd")).exists():
        monkeypatch.chdir(video.parent)
        refused(f"cannot see {here / video.name}", "analyze", here / video.name, *there)
        refused(f"cannot see {here};", "analyze", video, "--out", here, *there)


def an_experiment_gives_the_same_tables_as_locally(dask, tmp_path):
    for n in range(3):
        simulate_drive(tmp_path / "rated", f"driver {n}", [0, 4], [0, 4], fps=5, seed=n)

    def study(name, *options):
        out = tmp_path / name
        result = lidwatch("train", "ors-forest", tmp_path / "rated", "--out", out, *options)
        assert result.exit_code == 0, result.output
        return {table.name: table.read_text() for table in out.glob("tables/*.csv")}

    tables = study("there", "--scheduler", dask.address)
    assert tables and tables == study("here", "--jobs", 1)
    assert any(dask.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def calls_are_cancelled_and_fail_as_they_do_locally(dask, tmp_path):
    mark = tmp_path / "fit"
    with open_executor(-1, dask.address) as executor:
        job = run_parallel("", worker_jobs.endless, [(mark,)], executor)
        wait_until(mark.exists, job)
        job.close()
        wait_until(mark.with_suffix(".ended").exists)
        with pytest.raises(ZeroDivisionError):
            finish(run_parallel("", divmod, [(1, 0)], executor))
        assert finish(run_parallel("", abs, [(-1,), (-2,)], executor)) == [1, 2]
        assert finish(run_parallel("", print, [()], executor)) == [None]


def a_call_runs_on_until_its_client_has_gone(dask, tmp_path):
    mark = tmp_path / "orphan"
    with open_executor(-1, dask.address) as executor:
        job = run_parallel("", worker_jobs.endless, [(mark,)], executor)
        wait_until(mark.exists, job)
        two_polls_later = time.monotonic() + 2.2 * cluster.WORKER_POLL_S
        wait_until(lambda: time.monotonic() > two_polls_later, job)
        assert not mark.with_suffix(".ended").exists()
    wait_until(mark.with_suffix(".ended").exists)


def a_killed_worker_costs_no_recording(dask, video, monkeypatch):
    videos = [video, *(Path(shutil.copy(video, video.with_stem(name))) for name in "bc")]
    local, mark = reviewed(video, video.parent / "local"), video.with_name("stalled")
    monkeypatch.setattr(runner, "_analyse_one", stall_once)
    job = analyse_all(videos, BatchRequest(), scheduler=dask.address)
    wait_until(mark.exists, job)
    assert Review.open(Path(f"{video}.lidwatch")).read_only
    dask.workers.pop(int(mark.read_text())).kill()
    summary = finish(job)
    totals = "3 recordings: 3 analysed, 0 up to date, 0 failed; 3 microsleeps, 0 possible"
    assert str(summary).startswith(totals)
    for each in videos:
        with Review.open(Path(f"{each}.lidwatch")) as review:
            assert not review.read_only
            assert list(review.state.events) == list(local.state.events)
            assert np.array_equal(review.state.states, local.state.states)

    # A file server may hold a dead worker's lock for a while.
    held = Review.open(Path(f"{video}.lidwatch"))
    Timer(0.8, held.close).start()
    result = lidwatch("analyze", video, "--driver-id", "Al", "--scheduler", dask.address)
    assert result.exit_code == 0, result.output


def losses_are_reported(dask, video, monkeypatch):
    monkeypatch.setattr(cluster, "REFRESH_EVERY_S", 0.1)
    monkeypatch.setattr(cluster, "FIRST_WORKER_TIMEOUT_S", 0.1)
    ((pid, last),) = dask.workers.items()
    with open_executor(-1, dask.address) as executor:
        assert finish(run_parallel("", worker_jobs.process_id, [(1,), (2,)], executor)) == [
            pid,
            pid,
        ]
        job = run_parallel("", worker_jobs.endless, [(mark := video.with_name("last"),)], executor)
        wait_until(mark.exists, job)
        last.kill()
        wait_until(lambda: not dask.client.nthreads())
        refused("has no workers", "analyze", video, "--scheduler", dask.address)
        dask.client.close()
        dask.scheduler.kill()
        with pytest.raises(LidwatchError, match="the scheduler is lost"):
            finish(job)


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.2)
    command = "analyze", tmp_path / "a.mp4", "--scheduler"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        refused(f"{address}: no Dask scheduler answers", *command, address)
    refused("is not an address like", *command, "127.0.0.1")
    refused("address is empty", *command, "")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused("pip install 'lidwatch[cluster]'", "analyze", tmp_path / "a.mp4", "--scheduler", "")
