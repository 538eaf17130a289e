import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest
from click.testing import CliRunner
from support.drives import render_video
from support.frame_folders import frame_folder, opened
from support.interrupted_analyses import crash_on_crash_mp4
from support.numbered_video import numbered_video
from support.worker_jobs import start_python

from lidwatch.cli.main import main
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.folder import claim_folder
from lidwatch.core.study.batch import runner
from lidwatch.core.study.batch.remaining import estimate_remaining
from lidwatch.core.study.batch.request import BatchRequest, RecordingDone
from lidwatch.core.study.batch.runner import analyse_all, share_cores
from lidwatch.core.study.pipeline import RecordingOptions
from lidwatch.core.utils.executors.base import InlineExecutor
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources import opening, write_drive


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


@pytest.mark.slow
def test_a_study_goes_on_past_bad_files_and_keeps_corrections(tmp_path, monkeypatch):
    study, out = tmp_path / "study", tmp_path / "out"
    for name in "ann", "bo":
        (study / name).mkdir(parents=True)
    first = render_video(
        DriveScript(2, [ScriptedClosure(0.6, hold=0.8)]), study / "ann" / "drive.mp4"
    )
    shutil.copy(first, study / "bo")
    shutil.copy(first, study / "crash.mp4")
    (study / "empty.mp4").touch()
    monkeypatch.setattr(runner, "_analyse_one", crash_on_crash_mp4)
    result = lidwatch("analyze", study, "--out", out, "--jobs", 2)
    assert result.exit_code == 1
    assert "4 recordings: 2 analysed, 0 up to date, 2 failed; 2 microsleeps" in result.stdout
    assert "crash.mp4: its process ended (exit code 7)" in result.stderr
    assert f"Failed: {study / 'empty.mp4'}: the file is empty" in result.stdout
    reviews = [Review.open(folder, read_only=True) for folder in out.glob("*.lidwatch")]
    assert sorted(review.state.recording_path.parent.name for review in reviews) == ["ann", "bo"]

    with Review.open(reviews[0].folder) as review:
        review.reject(review.state.events)
        for name in "crash.mp4", "empty.mp4":
            (study / name).unlink()
        result = lidwatch("analyze", study, first, "--out", out, "--jobs", 1)
    assert result.exit_code == 0
    assert result.stdout.endswith(
        "2 recordings: 0 analysed, 2 up to date, 0 failed; 1 microsleep, 0 possible;"
        " 0% of the time unseen\n"
    )


def test_what_is_up_to_date_is_not_read_through_and_what_has_changed_is_not_skipped(
    tmp_path, monkeypatch
):
    video, drive = numbered_video(tmp_path / "a.mp4"), tmp_path / "day.drive"
    write_drive(drive, [video, video])
    frames = frame_folder(tmp_path / "frames")
    request = BatchRequest(options=RecordingOptions(fps=30))

    def skipped(path, asked=request):
        return isinstance(finish(estimate_remaining(path, asked)), RecordingDone)

    for path in video, drive, frames:
        assert not skipped(path)
        assert not finish(analyse_all([path], request, 1)).failed
    monkeypatch.delattr(opening, "read_video")
    assert all(skipped(path, BatchRequest()) for path in (video, drive, frames))
    assert skipped(
        video, BatchRequest(classifier="joined", driver="auto", options=RecordingOptions(end=""))
    )
    assert not skipped(video, replace(request, classifier="ear"))
    assert not skipped(video, BatchRequest(options=RecordingOptions(driver_id="Al")))
    assert not skipped(video, BatchRequest(options=RecordingOptions(start="2")))
    assert not skipped(frames, BatchRequest(options=RecordingOptions(fps=60)))
    (tmp_path / "frames.lidwatch" / "signals.h5").write_bytes(b"damaged")
    with video.open("ab") as file:
        file.write(b"more")
    assert not any(map(skipped, (video, drive, frames)))


def test_the_longest_goes_first_and_the_unexpected_is_one_failure(tmp_path, monkeypatch):
    def faulty(path, out, classifier, driver, options, threads, measure_again):
        yield runner.Progress(runner.TASK, 0, 2)
        yield runner.Progress(runner.TASK, 1, 2)
        raise KeyError(threads)

    monkeypatch.setattr(runner, "ProcessExecutor", lambda _: InlineExecutor())
    monkeypatch.setattr(runner, "analyse_file", faulty)
    paths, shown = [frame_folder(tmp_path / str(n), n) for n in (2, 6)], []
    summary = finish(analyse_all(paths, BatchRequest(), 3), shown.append)
    (log,) = {Path(failure.message.partition("details are in ")[2]) for failure in summary.failed}
    assert [failure.message for failure in summary.failed] == [
        f"{paths[1]}: unexpected KeyError in faulty: 2. The details are in {log}",
        f"{paths[0]}: unexpected KeyError in faulty: 1. The details are in {log}",
    ]
    assert "raise KeyError(threads)" in log.read_text()
    steps = [(each.done, each.total) for each in shown if each.task.startswith("Analysing")]
    assert steps == [(done, 8) for done in (0, 3, 6, 6, 7, 8)]


@pytest.mark.parametrize(
    ("cores", "minutes", "shares"),
    [
        (8, [], []),
        (8, [5], [8]),
        (8, [5] * 3, [3, 3, 2]),
        (8, [5] * 9, [1] * 9),
        (16, [360, 120], [12, 4]),
        (2, [480] + [2] * 10, [2] + [1] * 10),
        (16, [480] + [2] * 100, [12] + [1] * 100),
    ],
)
def test_cores_are_shared_by_length(cores, minutes, shares):
    assert share_cores(cores, minutes) == shares


def test_recordings_of_one_name_that_begin_at_once_get_a_review_each(tmp_path):
    folders = [frame_folder(tmp_path / str(n) / "cam", 2 + n % 2) for n in range(6)]
    recordings, together = [opened(folder, 30) for folder in folders], Barrier(len(folders))

    def claim(recording):
        together.wait()
        return claim_folder(recording, tmp_path / "out")

    with ThreadPoolExecutor(len(folders)) as threads:
        claimed = list(threads.map(claim, recordings))
    assert len(set(claimed)) == len(folders)
    assert [claim_folder(recording, tmp_path / "out") for recording in recordings] == claimed


def test_one_recording_needs_no_process_no_joblib_no_dask_and_no_socket(tmp_path):
    code = """
import sys
seen = []
sys.addaudithook(lambda event, _: event == "socket.__new__" and seen.append(event))
from lidwatch.cli.main import main
main(["analyze", sys.argv[1]], standalone_mode=False)
seen += {"joblib", "dask", "distributed", "multiprocessing.spawn"} & set(sys.modules)
sys.exit(str(seen) if seen else 0)"""
    assert start_python(code, numbered_video(tmp_path / "a.mp4")).wait() == 0
    assert Review.open(tmp_path / "a.mp4.lidwatch", read_only=True).state.up_to_date


@pytest.mark.parametrize("option", ["--classifier", "--predictor"])
def test_a_missing_model_is_one_error_for_the_whole_study(tmp_path, option):
    result = lidwatch("analyze", tmp_path / "a.mp4", tmp_path / "b.mp4", option, "nothing")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and "nothing: no such model" in line
