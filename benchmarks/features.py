"""Time every feature on a small input and on ten times that: command line, API and window.

    xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/features.py [ROW ...]

A ROW is the beginning of rows' names, such as `import` or `report-pdf`. benchmarks/README.md has
the method. It exits with 1 if a row misses a limit.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING

import click
from harness.features_table import FEATURES, STUDY, Feature, copy_input

if TYPE_CHECKING:
    from harness.features_window import Watched

GROWTH, MAX_RATIO, MAX_STALL_MS, PATIENCE_S = 10, 12, 50, 2
WAYS = "command", "api", "window"
LIDWATCH = Path(sys.executable).with_name("lidwatch")
BY_NAME = {feature.name: feature for feature in FEATURES}
HEADING = (
    f"{'':18}{'command line, s':^20}{'API, s':^20}{'window, s':^20}"
    f"{'stall, ms':^14}{'no step':>8}{'cancel':>7}\n"
    f"{'':18}{' small  large ratio ' * 3}{'clock':>7}{'CPU':>5}{'s':>10}{'s':>7}"
)


@contextmanager
def fresh_copy(feature: Feature, inputs: Path) -> Iterator[Path]:
    """Work in a new folder that has a feature's inputs, so that no run finds another's results."""
    with TemporaryDirectory(dir=inputs.parent) as scratch, chdir(scratch):
        for name in feature.inputs:
            for path in inputs / name, inputs / f"{name}.lidwatch", inputs / f"{name}.origin.json":
                if path.exists():
                    copy_input(path, Path(scratch, path.name), feature.edits)
        yield Path(scratch)


def time_command(feature: Feature, inputs: Path) -> float:
    with fresh_copy(feature, inputs):
        began = time.perf_counter()
        ran = subprocess.run([LIDWATCH, *feature.command.split()], capture_output=True, text=True)
        assert not ran.returncode, ran.stderr
        return time.perf_counter() - began


def time_call(feature: Feature, inputs: Path) -> float:
    from lidwatch import api

    with fresh_copy(feature, inputs):
        began = time.perf_counter()
        feature.call(api)
        return time.perf_counter() - began


def watch_window(name: str, sizes: list[Path], trace: bool) -> tuple[list["Watched"], float | None]:
    """Use a feature at each size in a new window, and cancel it too if it takes long."""
    from harness.features_window import User

    feature = BY_NAME[name]
    with TemporaryDirectory() as preferences:
        user = User(Path(preferences), trace)

        @contextmanager
        def prepared(inputs: Path) -> Iterator[None]:
            with fresh_copy(feature, inputs) as user.folder:
                if feature.opened:
                    user.show(feature.opened)
                    user.wait_until_idle()
                    user.run(0.1)
                yield
                user.window.navigator.close_study()
                user.run(0.05)

        watched, stopped_s = [], None
        for inputs in sizes:
            with prepared(inputs):
                watched.append(user.watch(feature.use))
        if watched[-1].seconds > PATIENCE_S:
            with prepared(sizes[-1]):
                stopped_s = user.cancel(feature.use)
        user.window.close()
        return watched, stopped_s


def measure(feature: Feature, sizes: list[Path], ways: list[str], trace: bool) -> list[str]:
    """Print a feature's row, and return the limits that it misses."""
    times, window, missed = {}, "", []
    if "command" in ways and feature.command:
        times["command"] = [time_command(feature, inputs) for inputs in sizes]
    if "api" in ways and feature.call:
        time_call(feature, sizes[0])  # Imports would lengthen the small run, and hide the growth.
        times["api"] = [time_call(feature, inputs) for inputs in sizes]
    if "window" in ways:
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            watched, stopped_s = apart.submit(watch_window, feature.name, sizes, trace).result()
        times["window"] = [each.seconds for each in watched]
        _, stall_ms, busy_ms, silent_s = map(max, *watched)
        window = f"{stall_ms:7.0f}{busy_ms:5.0f}{silent_s:10.1f}"
        window += f"{'-':>7}" if stopped_s is None else f"{stopped_s:7.1f}"
        missed += ["stall"] * (stall_ms > MAX_STALL_MS) + ["progress"] * (silent_s > PATIENCE_S)
        missed += ["cancel"] * ((stopped_s or 0) > PATIENCE_S)
    missed += [f"{way} ratio" for way, (small, large) in times.items() if large > MAX_RATIO * small]
    cells = (
        "{:6.2f}{:7.2f}{:6.1f} ".format(*both, both[1] / both[0]) if both else f"{'-':^20}"
        for both in map(times.get, WAYS)
    )
    verdict = f"  MISSED: {', '.join(missed)}" if missed else ""
    print(f"{feature.name:18}{''.join(cells)}{window}{verdict}", flush=True)
    return missed


@click.command(help=__doc__)
@click.argument("rows", nargs=-1)
@click.option("--way", "ways", type=click.Choice(WAYS), multiple=True, default=WAYS)
@click.option("--scale", default=1, help="Multiply both sizes by this.")
@click.option("--trace", is_flag=True, help="Print every thread's stack at each stall.")
@click.option(
    "--work",
    type=click.Path(path_type=Path, resolve_path=True),
    default=Path(gettempdir(), "lidwatch-features-benchmark"),
    help="The inputs are made once, and kept here.",
)
def main(rows: tuple[str, ...], ways: list[str], scale: int, trace: bool, work: Path) -> None:
    # Late, like every import of Lidwatch here: the window's process runs this module too.
    from harness.features_inputs import make_inputs

    from lidwatch.core.study import Study
    from lidwatch.core.utils import finish

    if not (chosen := [each for each in FEATURES if each.name.startswith(rows or "")]):
        raise click.UsageError(f"the rows are {', '.join(BY_NAME)}")
    work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=work) as home:
        os.environ |= {"LIDWATCH_REVIEWER": "Benchmark", "LIDWATCH_MODELS": home}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed Lidwatch has its bytecode.
        make_inputs(work, scales := (scale, GROWTH * scale))
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n{HEADING}", flush=True)
        sizes, missed = [work / str(each) for each in scales], []
        for inputs in sizes:
            finish(Study(inputs / STUDY).read_drives())
        for feature in chosen:
            try:
                missed += measure(feature, sizes, ways, trace)
            except Exception as error:
                print(f"{feature.name:18}FAILED: {error!r}", flush=True)
                missed.append("failed")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
