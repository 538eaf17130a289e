"""Time and peak memory to open a long folder of frames.

python benchmarks/frame_folder.py [FRAMES]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from harness.memory import peak_mb
from PySide6.QtCore import QSettings, QTimer

from lidwatch.gui.app.application import create_application
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.widgets.tasks import Task

FPS = 60
LINKS_PER_FILE = 1000
"""File systems limit the hard links to one file."""


def write_frames(folder: Path, count: int) -> None:
    """Named as in Lindberg and Claesson, with the times of every hundredth 300 frames missing."""
    folder.mkdir()
    original = folder
    with (folder / "times.csv").open("w", encoding="utf-8") as table:
        table.write("frame_number,frame_time\n")
        for frame in range(count):
            path = folder / f"20140403_000132_{11149 + frame}_1.PGM"
            if frame % LINKS_PER_FILE:
                os.link(original, path)
            else:
                original = path
                path.write_bytes(b"P5 32 24 255\n" + bytes([frame % 251]) * 32 * 24)
            if frame // 300 % 100 != 1:
                table.write(f"{11149 + frame},{30 + frame / FPS:.6f}\n")


@click.command(help=__doc__)
@click.argument("count", metavar="[FRAMES]", default=400_000)
def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        write_frames(Path(scratch, "frames"), count)
        app = create_application()
        window, reports = MainWindow(), [time.monotonic()]

        def follow(task: Task) -> None:
            task.progressed.connect(lambda: reports.append(time.monotonic()))
            task.failed.connect(lambda error: sys.exit(str(error)))

        def quit_once_analysing() -> None:
            if (
                window.navigator.has_review
                and window.navigator.workspace.session.review.state.signals.analysed
            ):
                app.exit()
            elif window.navigator.has_review and not opened:
                opened.extend([*reports, time.monotonic()])

        opened: list[float] = []
        window.tasks.started.connect(follow)
        window.show()
        cpu_s = time.process_time()
        window.open(Path(scratch, "frames"))
        timer = QTimer(interval=20)
        timer.timeout.connect(quit_once_analysing)
        timer.start()
        app.exec()
        frames = len(window.navigator.workspace.session.review.state.times)
        print(f"{frames:,} frames open in {opened[-1] - opened[0]:.1f} s")
        print(f"longest wait for progress {np.diff(opened).max():.1f} s")
        print(f"{time.process_time() - cpu_s:.1f} s of CPU until the first results are shown")
        window.navigator.close_review()
        print(f"peak {peak_mb():.0f} MB")


if __name__ == "__main__":
    main()
