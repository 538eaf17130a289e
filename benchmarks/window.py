"""How quickly the real window answers real key events, against the limits that it must keep.

    python benchmarks/window.py [steps] [edits] [playback] [jobs] [long] [--work FOLDER]

It needs a display; on a server, put `xvfb-run -s "-screen 0 1920x1080x24"` in front.
benchmarks/README.md has the method. It exits with 1 if a limit is missed.
"""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import cv2
from harness.memory import peak_mb
from harness.window_footage import HD_FRAMES, LONG_EVENTS, hd_video, long_video
from harness.window_limits import (
    EDIT_MS,
    STALL_MS,
    STEP_MS,
    Measurement,
    edit_events,
    print_conditions,
    print_measurements,
    timed,
)
from harness.window_probe import Probe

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
    yield timed("edit", edit_events(probe, range(12)), EDIT_MS, probe)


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
        yield timed(f"8 h: pan, {span} in view", presses(*["PgUp", "PgDown"] * 25), STEP_MS, probe)
    yield timed("8 h: step backwards, key held", probe.hold("Left", -1, 90), STEP_MS, probe)
    yield timed("8 h: edit", edit_events(probe, range(10_000, 10_010)), EDIT_MS, probe)
    yield Measurement("8 h: peak memory", peak_mb(), "MB", 1000)
    yield export(probe, "export_tables", "8 h: stall while exporting tables")


PARTS = {part.__name__: part for part in (steps, edits, playback, jobs, long)}


def run_part(name: str, video: Path) -> bool:
    """Works on a copy of the review, with preferences of its own. True if a limit is missed."""
    with TemporaryDirectory(dir=video.parent) as scratch:
        copy, folder = Path(scratch, video.name), review_folder(video)
        os.link(video, copy)
        shutil.copytree(folder, copy.with_name(folder.name), copy_function=link_or_copy)
        return print_measurements(lambda probe: PARTS[name](probe, copy), scratch)


def link_or_copy(source: str, target: str) -> None:
    """Arrays are replaced whole and never written into, so a link keeps the original safe."""
    (os.link if source.endswith(".h5") else shutil.copy)(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument(
        "--work", type=Path, default=Path(gettempdir(), "lidwatch-window-benchmark")
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    options.work.mkdir(parents=True, exist_ok=True)
    print_conditions()
    missed = False
    # A process for each step, so that the peak memory is the window's own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
        for name in options.parts or PARTS:
            video = apart.submit(long_video if name == "long" else hd_video, options.work).result()
            missed |= apart.submit(run_part, name, video).result()
    sys.exit(missed)


if __name__ == "__main__":
    main()
