"""Time `lidwatch analyze` against MediaPipe and against decoding alone.

xvfb-run python benchmarks/analysis.py DATA/cabin WORK
"""

import os
import shutil
import subprocess
import sys
import time
import venv
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import click
from harness.analysis_footage import looped

PEER = "mediapipe==0.10.21"
FOOTAGE = {
    "talking.mp4": ((640, 480), 30),
    "closure_glasses_nod.mp4": ((1280, 720), 60),
    "glare_phone.mp4": ((1920, 1080), 25),
    "turns_away_passenger.mp4": ((1280, 720), 30),
    "closure_frontal.mp4": ((1920, 1080), 30),
    "nods_and_profile.mp4": ((960, 540), 30),
}
GROWTH, MANY_CORES = 10, 16
LIDWATCH = Path(sys.executable).with_name("lidwatch")
DECODE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    print("frames", sum(1 for _ in file.decode(video=0)))
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def timed(title: str, *command: object) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        output = process.stdout.read().strip().split(": ")[-1]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{title} failed")
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    cost = Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb)
    print("  {:14} wall {:6.1f} s, CPU {:6.1f} s, {:4.0f} MB; {}".format(title, *cost, output))
    return cost


def analysed(title: str, video: Path, work: Path, jobs: int = 2) -> Cost:
    shutil.rmtree(out := work / "reviews", ignore_errors=True)
    return timed(title, LIDWATCH, "analyze", video, "--out", out, "--jobs", jobs)


def make_footage(*arguments: object) -> Path:
    # In another process, since a child's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as process:
        return process.submit(looped, *arguments).result()


def compare_cores(video: Path, work: Path, on_two: Cost) -> None:
    """Print what a second core gains, and what Amdahl's law makes of that."""
    speed_up = analysed("On one core", video, work, jobs=1).wall_s / on_two.wall_s
    serial = max(2 / speed_up - 1, 0)
    projected = 1 / (serial + (1 - serial) / MANY_CORES)
    print(
        f"  Two cores over one: {speed_up:.2f}; serial share {serial:.0%};"
        f" projected on {MANY_CORES} cores: {projected:.1f}"
    )


def compare_interfaces(videos: list[Path], work: Path) -> None:
    """Analyse the videos as one study, through each interface."""
    print("All of them as a study")
    study, script = work / "study", (sys.executable, "-m", "harness.analysis_interfaces")
    commands = {
        "Command line": (LIDWATCH, "analyze"),
        "API": (*script, "api"),
        "Study window": (*script, "window"),
    }
    for title, command in commands.items():
        shutil.rmtree(study, ignore_errors=True)
        study.mkdir()
        for video in videos:
            os.link(video, study / video.name)
        with chdir(Path(__file__).parent):
            timed(title, *command, study)
        if len(list(study.glob("*/states.h5"))) < len(videos):
            raise click.ClickException(f"{title} left some videos out")


def peer_python(work: Path) -> Path:
    python = work / "peer" / "bin" / "python"
    if not python.exists():
        venv.create(work / "peer", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python


def compare(text: str, one: Cost, other: Cost) -> None:
    print(f"  {text}: wall {one.wall_s / other.wall_s:.1f}, CPU {one.cpu_s / other.cpu_s:.1f}")


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--growth", is_flag=True, help=f"Also try two clips {GROWTH} times as long.")
def main(data: Path, work: Path, growth: bool) -> None:
    """WORK keeps the footage and the peer's environment, which needs Python 3.11 or 3.12."""
    work.mkdir(parents=True, exist_ok=True)
    peer = peer_python(work), Path(__file__).parent / "harness" / "analysis_peer.py"
    videos = [make_footage(data / name, *form, 1, work) for name, form in FOOTAGE.items()]
    for video, (name, form) in zip(videos, FOOTAGE.items(), strict=True):
        print(video.name)
        floor = timed("Decoding", sys.executable, "-c", DECODE, video)
        theirs, ours = timed("MediaPipe", *peer, video), analysed("Lidwatch", video, work)
        compare("MediaPipe over Lidwatch", theirs, ours)
        compare("Lidwatch over decoding", ours, floor)
        compare_cores(video, work, ours)
        if growth and name in list(FOOTAGE)[:2]:
            video = make_footage(data / name, *form, GROWTH, work)
            longer = analysed(f"{GROWTH} times", video, work)
            compare("Longer over shorter", longer, ours)
            compare_cores(video, work, longer)
    compare_interfaces(videos, work)


if __name__ == "__main__":
    main()
