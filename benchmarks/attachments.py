"""How quickly the real window plays a second camera, and attaches and pans hours of signals.

    python benchmarks/attachments.py [cameras] [csv] [mdf] [--work FOLDER]

It needs a display, as window.py does, and 4 GB in the work folder. benchmarks/README.md has the
method. It exits with 1 if a limit is missed.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from harness.memory import peak_mb
from harness.window_footage import HD_FRAMES, hd_video, long_video
from harness.window_limits import STEP_MS, Measurement, timed
from harness.window_probe import Probe, now
from harness.window_runs import run_parts
from PySide6.QtCore import QEvent, QObject

from lidwatch.core.review import AttachOptions
from lidwatch.core.utils import atomic_write
from lidwatch.gui.panels.attachments.side_views import SideView
from lidwatch.gui.session import Viewport

CAMERA_LAG = 97
"""Frames by which the second camera started earlier, so that its keyframes fall elsewhere."""
PLAYED_FRAMES, STEPS, TWO_VIEW_STEP_MS = 450, 300, 33
CSV_NAME, MDF_NAME = "vehicle.csv", "vehicle.mf4"
CHANNELS, RATE_HZ, SAMPLES = 50, 100, 8 * 3600 * 100
BLOCK_SAMPLES = 48_000
NAMES = ["speed_kmh", *(f"signal_{number}" for number in range(1, CHANNELS))]


class PaintLog(QObject):
    """Notes which of the drive's frames a side view has shown its own picture for."""

    def __init__(self, view: SideView) -> None:
        super().__init__()
        self.camera, self.frames = view.camera, set[int]()
        self.latest: int | None = None
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.camera.decoded:
            self.latest = self.camera.decoded.frame - CAMERA_LAG
            self.frames.add(self.latest)
        return False


def attach(probe: Probe, path: Path, options: AttachOptions | None = None) -> None:
    controller = probe.window.navigator.workspace.attachments
    controller.attach(path, options)
    probe.wait(lambda: not (probe.window.tasks.running or controller.quiet_tasks.running))
    assert probe.window.navigator.workspace.session.review.state.attachments.items, "it was refused"


def cameras(probe: Probe, video: Path) -> Iterator[Measurement]:
    probe.open(video)
    other = Path(shutil.copy(video, video.with_name("road.mp4")))
    attach(probe, other, AttachOptions(offset_s=-CAMERA_LAG / 30))
    (view,) = probe.window.navigator.workspace.attachments.side_views.views.values()
    side = PaintLog(view)
    view.installEventFilter(probe)  # Or a late paint would be noticed only at the next poll.
    probe.run(1)
    view.update()

    def wait_for_both(frame: int) -> None:
        probe.wait(lambda: probe.drawn[-1][1] == side.latest == frame)

    wait_for_both(0)
    processor = time.process_time()
    probe.press("Space")
    probe.wait(lambda: probe.drawn[-1][1] >= PLAYED_FRAMES)
    remark = f"processor {time.process_time() - processor:.1f} s"
    dropped = set(range(PLAYED_FRAMES)) - (side.frames & {frame for _, frame in probe.drawn})
    share = 100 * len(dropped) / PLAYED_FRAMES
    yield Measurement("two views: frames dropped in either", share, "%", 1, remark=remark)

    for key, direction, start in ("Right", 1, 0), ("Left", -1, HD_FRAMES - CAMERA_LAG - 50):
        probe.go_to(start)
        wait_for_both(start)
        probe.run(1)
        taken, processor = [], time.process_time()
        for step in range(1, STEPS + 1):
            began = now()
            probe.press(key)
            wait_for_both(start + direction * step)
            taken.append(1000 * (now() - began))
            probe.run(began + 1 / 30 - now())
        probe.processor_ms.append(1000 * (time.process_time() - processor) / STEPS)
        name = f"two views: step {'forwards' if direction > 0 else 'backwards'}"
        yield timed(name, taken, TWO_VIEW_STEP_MS, probe)


def signals(probe: Probe, video: Path, log: Path) -> Iterator[Measurement]:
    probe.open(video)
    workspace, kind = probe.window.navigator.workspace, log.suffix[1:].upper()
    probe.go_to(len(workspace.session.times) // 2)
    probe.run(2)
    before_mb = psutil.Process().memory_info().rss / 1e6
    began, processor = now(), time.process_time()
    attach(probe, log)
    seconds, processor = now() - began, time.process_time() - processor
    attached = workspace.session.review.state.attachments
    assert len(attached.channels) == len(workspace.attachments.lanes.signals) == CHANNELS
    copy_mb = sum(each.stat().st_size for each in attached.folder.glob("attached-*")) / 1e6
    remark = (
        f"processor {processor:.1f} s; {log.stat().st_size / 1e6:.0f} MB, copy {copy_mb:.0f} MB"
    )
    yield Measurement(f"{kind}: attach", seconds, "s", 20, remark=remark)

    probe.press("zoom_all")
    # Far enough each way for the nearer views to be read from the disk.
    for zooms, turns in (2, 2), (3, 20), (4, 20):
        for _ in range(zooms):
            probe.until_drawn("zoom_in", probe.timeline)
        probe.processor_ms.clear()
        taken = [probe.pan(notches) for notches in ([5] * turns + [-5] * turns) * (20 // turns)]
        minutes = workspace.findChild(Viewport).span_s / 60
        yield timed(f"{kind}: pan, {minutes:.0f} min in view", taken, STEP_MS, probe)
    yield Measurement(f"{kind}: peak memory added", peak_mb() - before_mb, "MB", 300)


def make_block() -> np.ndarray:
    """Return a few minutes of signals that wander, with noise, to a hundredth."""
    random = np.random.default_rng(0)
    steps = random.normal(0, 0.05, (BLOCK_SAMPLES, CHANNELS))
    return (80 + steps.cumsum(axis=0) + random.normal(0, 0.1, steps.shape)).round(2)


def write_csv(path: Path) -> None:
    row = ",".join(["%.2f"] * CHANNELS)
    rows = [row % tuple(values) for values in make_block()]
    with atomic_write(path) as draft, draft.open("w", encoding="utf-8") as file:
        print("time_s", *NAMES, sep=",", file=file)
        file.writelines(f"{n / RATE_HZ:.2f},{rows[n % BLOCK_SAMPLES]}\n" for n in range(SAMPLES))


def write_mdf(path: Path) -> None:
    from asammdf import MDF, Signal

    block, time_s = make_block().astype(np.float32).T, np.arange(BLOCK_SAMPLES) / RATE_HZ
    with MDF(version="4.10") as mdf:
        mdf.append(
            [Signal(each, time_s, name=name) for each, name in zip(block, NAMES, strict=True)]
        )
        for first in range(BLOCK_SAMPLES, SAMPLES, BLOCK_SAMPLES):
            mdf.extend(0, [(each, None) for each in (time_s + first / RATE_HZ, *block)])
        Path(mdf.save(path.with_name("draft.mf4"), overwrite=True)).rename(path)


def csv(probe: Probe, video: Path) -> Iterator[Measurement]:
    return signals(probe, video, video.parent.with_name(CSV_NAME))


def mdf(probe: Probe, video: Path) -> Iterator[Measurement]:
    return signals(probe, video, video.parent.with_name(MDF_NAME))


def make_long_drive(log_name: str, write: Callable[[Path], None], work: Path) -> Path:
    if not (work / log_name).exists():
        write(work / log_name)
    return long_video(work)


if __name__ == "__main__":
    with_csv = partial(make_long_drive, CSV_NAME, write_csv)
    with_mdf = partial(make_long_drive, MDF_NAME, write_mdf)
    run_parts(__doc__, {cameras: hd_video, csv: with_csv, mdf: with_mdf})
