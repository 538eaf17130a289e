"""How soon `lidwatch PATH` shows a recording, and the list and overview of 1,000 reviews.

    python benchmarks/study.py [--reviews N] [--runs N]

It needs a display; on a server, put `xvfb-run -s "-screen 0 1920x1080x24"` in front.
benchmarks/README.md has the method. It exits with 1 if a limit is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from lidwatch.core.eyes.states import EyeState, ModelStates
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review import AttachOptions, attach
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.sleepiness import RatingScale
from lidwatch.core.study import ATTRIBUTES_FILE
from lidwatch.core.study.summary_cache import SUMMARY_FILE, update_summary_cache
from lidwatch.core.utils import finish
from lidwatch.core.video.sources.blank import BlankRecording
from lidwatch.core.video.sources.video_file import fingerprint_file
from lidwatch.core.video.times import FrameTimes
from lidwatch.core.video.writer import VideoWriter

WINDOW_S, LIST_S, OVERVIEW_S, FILTER_S = 2, 2, 3, 0.1
FPS, FRAMES = 30, 108_000
DRIVES_A_FOLDER = 20
STARTER = Path(__file__).parent / "harness" / "study_start.py"
Marks = dict[str, tuple[float, float]]


def short_video(path: Path) -> Path:
    with VideoWriter(path, 640, 480, synthetic=True) as writer:
        for frame in range(2 * FPS):
            writer.write(np.full((480, 640, 3), 4 * frame, np.uint8), frame / FPS, 1 / FPS)
    return path


def hour_long_review(video: Path, driver: int) -> Path:
    """A blink every 4 s, up to 45 microsleeps, 30 verdicts, ratings and a warning log."""
    state = np.full(FRAMES, EyeState.OPEN, np.int8)
    for number, first in enumerate(range(60, FRAMES - 60, 4 * FPS)):
        state[first : first + (5 if number % (20 + driver) else 40)] = EyeState.CLOSED
    times, confidence = FrameTimes(np.arange(FRAMES) / FPS), np.full(FRAMES, 0.9, np.float32)
    table = StoredSignals.empty(times, {})
    table.analysed = FRAMES
    for column in table.columns.values():
        column[:] = 0.3
    with Review.for_recording(
        BlankRecording.from_times(video, times, fingerprint_file(video))
    ) as review:
        table.save(review.folder)
        save_states(
            review.folder, ModelStates(state, confidence, confidence, provenance={"made": "up"})
        )
        review.reload()
        review.confirm(list(review.state.events)[: 30 * (20 + driver) : 20 + driver])
        review.set_driver_id(f"D{driver}")
        review.set_clock(datetime(2025, 3, 3, driver % 24, 30))
        for number, first in enumerate(range(0, FRAMES, 300 * FPS)):
            review.rate(RatingScale.KSS, first, first + 300 * FPS - 1, 4 + number // 2)
        log = video.with_suffix(".csv")
        log.write_text("time_s\n" + "".join(f"{time_s}\n" for time_s in range(3, 3600, 160)))
        finish(attach(review, log, AttachOptions("warnings")))
        update_summary_cache(review)
    return review.folder


def make_study(folder: Path, video: Path, count: int) -> None:
    """Hard links spare 40 GB. They share their state too, so one summary holds for a driver."""
    rows = ["recording,shift,hours awake"]
    for number in range(count):
        driver = number // DRIVES_A_FOLDER
        if not number % DRIVES_A_FOLDER:
            (own := video.with_name(f"driver {driver}.mp4")).hardlink_to(video)
            review = hour_long_review(own, driver)
        drive = folder / f"driver {driver}" / f"drive {number}.mp4"
        copy = drive.with_name(f"{drive.name}.lidwatch")
        copy.mkdir(parents=True)
        drive.hardlink_to(video)
        for file in review.iterdir():
            (copy / file.name).hardlink_to(file)
        rows.append(f"{drive.name},{('day', 'night')[number % 2]},{number % 19}")
    (folder / ATTRIBUTES_FILE).write_text("\n".join(rows))


def started(path: Path, scratch: Path) -> Marks:
    """Seconds by the clock and of processor time, from the command until each mark."""
    # An installed Lidwatch has its bytecode, whatever this shell says about writing any.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "pyc")}
    began = time.time()
    command = [sys.executable, STARTER, path, scratch]
    lines = subprocess.check_output(command, env=env, text=True, timeout=300)
    marks = {name: (float(a), float(b)) for name, a, b in map(str.split, lines.splitlines())}
    return {
        name: (a - began * (name != "read" and "filter" not in name), b)
        for name, (a, b) in marks.items()
    }


def report(name: str, runs: list[Marks], mark: str, limit: float = 0) -> bool:
    wall, processor = (median(run[mark][kind] for run in runs) for kind in (0, 1))
    verdict = f"<= {limit:g}  {'MISSED' if wall > limit else 'kept'}" if limit else ""
    print(f"{name:52}{wall:6.3f} s  processor {processor:5.3f} s  {verdict}", flush=True)
    return not limit or wall <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reviews", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        work, turns = Path(name), range(options.runs)
        video = short_video(work / "video.mp4")
        fresh = [Path(shutil.copy(video, work / f"new {turn}.mp4")) for turn in turns]
        started(Path(shutil.copy(video, work / "warm-up.mp4")), work)
        runs = [started(path, work) for path in fresh]
        kept = [report("recording: command to window", runs, "window", limit=WINDOW_S)]
        report("recording: command to image and panels", runs, "image")

        make_study(study := work / "study", video, options.reviews)
        started(study, work)
        runs = [started(study, work) for _ in turns]
        assert all(run["read"] == (options.reviews,) * 2 for run in runs), "a figure was missing"
        kept += [
            report("study: command to the list, with every figure", runs, "figures", LIST_S),
            report("study: command to the overview", runs, "overview", OVERVIEW_S),
            report("study: a filter redraws the list", runs, "filter_list", FILTER_S),
            report("study: a filter redraws the overview", runs, "filter_overview", FILTER_S),
            report("study: a filter redraws the warning system", runs, "filter_scores", FILTER_S),
        ]

        runs = []
        for _ in turns:
            for summary in study.rglob(SUMMARY_FILE):
                summary.unlink()
            runs.append(started(study, work))
        kept.append(report("no summaries: command to every row", runs, "rows", OVERVIEW_S))
        each = median((run["figures"][0] - run["rows"][0]) / run["read"][0] for run in runs)
        print(f"{'no summaries: then, for each review':52}{each:6.2f} s")
    return 0 if all(kept) else 1


if __name__ == "__main__":
    sys.exit(main())
