"""Run the parts of a benchmark of the window, each in its own process and on a copy of a review."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from lidwatch.core.review.storage.folder import review_folder

from .window_limits import Measurement, print_conditions, print_measurements
from .window_probe import Probe

Part = Callable[[Probe, Path], Iterator[Measurement]]


def run_parts(about: str, parts: Mapping[Part, Callable[[Path], Path]]) -> None:
    """Run those named on the command line. Each maps to what makes its video in the work folder."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=about.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}; all by default")
    parser.add_argument(
        "--work", type=Path, default=Path(gettempdir(), "lidwatch-window-benchmark")
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no such part: {', '.join(unknown)}")
    options.work.mkdir(parents=True, exist_ok=True)
    print_conditions()
    missed = False
    # A process for each step, so that the peak memory is the window's own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
        for part in map(named.__getitem__, options.parts or named):
            video = apart.submit(parts[part], options.work).result()
            missed |= apart.submit(_run_on_copy, part, video).result()
    sys.exit(missed)


def _run_on_copy(part: Part, video: Path) -> bool:
    """Run in a subfolder, with preferences of its own. Return whether a limit is missed."""
    with TemporaryDirectory(dir=video.parent) as scratch:
        copy, folder = Path(scratch, video.name), review_folder(video)
        os.link(video, copy)
        shutil.copytree(folder, copy.with_name(folder.name), copy_function=_link_or_copy)
        return print_measurements(lambda probe: part(probe, copy), scratch)


def _link_or_copy(source: str, target: str) -> None:
    """Arrays are replaced whole and never written into, so a link keeps the original safe."""
    (os.link if source.endswith(".h5") else shutil.copy)(source, target)
