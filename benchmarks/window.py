"""How quickly the real window answers real key events, against the limits that it must keep.

    python benchmarks/window.py [steps] [edits] [playback] [jobs] [long] [--work FOLDER]

It needs a display; on a server, put `xvfb-run -s "-screen 0 1920x1080x24"` in front.
benchmarks/README.md has the method. It exits with 1 if a limit is missed.
"""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
from harness.memory import peak_mb
from harness.window_footage import HD_FRAMES, LONG_EVENTS, hd_video, long_video
from harness.window_limits import (
    NEXT_ROW_MS,
    STALL_MS,
    STEP_MS,
    Measurement,
    edit_events,
    judge_rows,
    timed,
    timed_edits,
)
from harness.window_probe import Probe
from harness.window_runs import run_parts

from lidwatch.core.review.storage.folder import review_folder

STEPS = 300
PLAYED_FRAMES = 450


def steps(probe: Probe, video: Path) -> Iterator[Measurement]:
    probe.open(video)
    yield timed("step forwards, key held", probe.hold("Right", 1, STEPS), STEP_MS, probe)
    start = HD_FRAMES - 120
    probe.go_to(start)
    back = timed("step backwards, key held", probe.hold("Left", -1, STEPS), STEP_MS, probe)
    yield back
    probe.window.navigator.close_review()
    frames = range(start - 1, start - STEPS, -10)
    theirs = timed("OpenCV's seek backwards, not drawn", opencv_seeks(video, frames), None, probe)
    yield theirs
    yield Measurement(
        "step backwards, against OpenCV", theirs.value / back.value, "times", least=10
    )


def opencv_seeks(video: Path, frames: range) -> list[float]:
    capture, taken = cv2.VideoCapture(str(video)), []
    for frame in frames:
        began = time.perf_counter()
        capture.set(cv2.CAP_PROP_POS_FRAMES, frame)
        assert capture.read()[0]
        taken.append(1000 * (time.perf_counter() - began))
    return taken


def edits(probe: Probe, video: Path) -> Iterator[Measurement]:
    probe.open(video)
    yield from timed_edits("edit", edit_events(probe, range(12)), probe)


def playback(probe: Probe, video: Path) -> Iterator[Measurement]:
    probe.open(video)
    probe.press("Space")
    began, processor = time.perf_counter(), time.process_time()
    probe.wait(lambda: probe.drawn[-1][1] >= PLAYED_FRAMES)
    seconds, processor = time.perf_counter() - began, time.process_time() - processor
    dropped = len(set(range(PLAYED_FRAMES)) - {frame for _, frame in probe.drawn})
    remark = f"{dropped} of {PLAYED_FRAMES} in {seconds:.2f} s, processor {processor:.1f} s"
    yield Measurement(
        "frames dropped at 30 fps", 100 * dropped / PLAYED_FRAMES, "%", 1, remark=remark
    )


def jobs(probe: Probe, video: Path) -> Iterator[Measurement]:
    probe.open(video)
    probe.go_to(100)
    probe.press("I")
    probe.go_to(250)
    probe.press("O")
    yield export(probe, "Ctrl+E", "stall while exporting clips")
    yield export(probe, "export_tables", "stall while exporting tables")
    probe.window.navigator.close_review()
    shutil.rmtree(review_folder(video))
    probe.open(video)
    probe.press("Space")
    stall = probe.longest_stall(15, lambda: not probe.window.tasks.running)
    remark = (
        f"{probe.window.navigator.workspace.session.review.state.signals.analysed} frames stored"
    )
    yield Measurement("stall while analysing and playing", stall, "ms", STALL_MS, remark=remark)


def export(probe: Probe, key: str, name: str) -> Measurement:
    probe.press(key)
    probe.run(0.3)
    probe.press("Return")
    assert probe.window.tasks.running, f"{key} began no export"
    stall = probe.longest_stall(5, lambda: not probe.window.tasks.running)
    probe.window.tasks.abandon_all()
    return Measurement(name, stall, "ms", STALL_MS)


def long(probe: Probe, video: Path) -> Iterator[Measurement]:
    yield Measurement("8 h: open", probe.open(video), "s", 3)
    workspace = probe.window.navigator.workspace
    assert len(workspace.session.review.state.events) == LONG_EVENTS

    def presses(*keys: str) -> list[float]:
        return [probe.until_drawn(key, probe.timeline) for key in keys]

    probe.go_to(len(workspace.session.review.state.times) // 2)
    probe.press("zoom_all")
    yield timed("8 h: zoom", presses(*("+" * 16 + "-" * 16) * 3), STEP_MS, probe)
    for zooms, span in ((2, "2 h"), (7, "1 min")):
        presses(*"+" * zooms)
        pans = [probe.pan(notches) for notches in (5, -5) * 25]
        yield timed(f"8 h: pan, {span} in view", pans, STEP_MS, probe)
    yield timed("8 h: step forwards, key held", probe.hold("Right", 1, 90), STEP_MS, probe)
    yield timed("8 h: step backwards, key held", probe.hold("Left", -1, 90), STEP_MS, probe)
    yield from timed_edits("8 h: edit", edit_events(probe, range(10_000, 10_010)), probe)
    yield timed("8 h: verdict and next row", judge_rows(probe, 40), NEXT_ROW_MS, probe)
    probe.press("fix_blinks")
    yield timed("8 h: the same among all blinks", judge_rows(probe, 40), NEXT_ROW_MS, probe)
    yield Measurement("8 h: peak memory", peak_mb(), "MB", 1000)
    yield export(probe, "export_tables", "8 h: stall while exporting tables")


if __name__ == "__main__":
    run_parts(__doc__, dict.fromkeys((steps, edits, playback, jobs), hd_video) | {long: long_video})
