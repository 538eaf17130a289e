"""Try each limit on inputs, just inside and past it, under a cap on memory and time.

    python benchmarks/limits.py [ROW ...] [--inside]

A ROW is the beginning of rows' names. It needs Linux. It exits with 1 if an input past its limit
is not refused within two seconds with the limit's figure, or one inside it fails.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import chdir
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import NamedTuple

import av
import click
import h5py
import numpy as np
from harness import features_inputs as inputs
from harness.features_inputs import write_rows
from harness.features_table import DRIVE, copy_input

REFUSAL_S, PATIENCE_S = 2, 600
CAP_MB, LOW_CAP_MB = 4000, 300
LIDWATCH = Path(sys.executable).with_name("lidwatch")
ANALYSE, ATTACH, IMPORT = "analyze {} --jobs 1", f"attach {DRIVE} {{}}", f"import {DRIVE} {{}} -y"
ATTACH_UTC = f"{ATTACH} --utc-offset 0"


class Limit(NamedTuple):
    name: str
    command: str
    file: str
    write: Callable[[Path, int], object]
    """Writes the input at a size."""
    inside: int | None
    """None where an input that is just inside would take hours, or many gigabytes."""
    past: int
    named: str
    """What the refusal must say."""
    cap_mb: int = CAP_MB


def write_video(path: Path, frames: int, size: tuple[int, int] = (16, 16), fps: float = 30) -> None:
    """Write one black keyframe again and again."""
    tick = 1 / Fraction(fps).limit_denominator(10**6)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "ultrafast"})
        stream.width, stream.height = size
        frame = av.VideoFrame.from_ndarray(np.zeros(size[::-1], np.uint8), "gray")
        (picture,) = map(bytes, [*stream.encode(frame), *stream.encode(None)])
        for number in range(frames):
            packet = av.Packet(picture)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, True
            packet.pts = packet.dts = number
            container.mux_one(packet)


def write_zeros(path: Path, megabytes: int) -> None:
    with path.open("wb") as file:
        file.truncate(megabytes * 10**6)


def write_large_metadata(path: Path, megabytes: int) -> None:
    write_zeros(inputs.write_hdf5(path, 2).with_suffix(".json"), megabytes)


def write_unpacking_to(path: Path, megabytes: int) -> None:
    with zipfile.ZipFile(inputs.write_workbook(path, 10), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/image1.bmp", bytes(megabytes * 10**6), compresslevel=1)


def write_still(folder: Path, width: int, height: int = 4320) -> None:
    for path in inputs.write_frames(folder, 3).glob("*.PGM"):
        path.write_bytes(b"P5 %d %d 255\n" % (width, height) + bytes(width * height))


def write_drive(path: Path, parts: int) -> None:
    listed = [{"path": f"part {number}.mp4"} for number in range(parts)]
    path.write_text(json.dumps({"format": "Lidwatch drive", "version": 2, "parts": listed}))


def write_labels(path: Path, count: int) -> None:
    rows = (
        f"{n % 15_000},{n % 15_000},{'closed' if n % 40 == 39 else 'open'}" for n in range(count)
    )
    write_rows(path, "start_frame,end_frame,eye_state", rows)


def write_elan(path: Path, megabytes: int) -> None:
    slot = '<TIME_SLOT TIME_SLOT_ID="t{0}" TIME_VALUE="{1}"/>'
    label = (
        '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{0}" TIME_SLOT_REF1="t{0}"'
        ' TIME_SLOT_REF2="t{1}"><ANNOTATION_VALUE>open</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
    )
    count = (
        megabytes * 10**6 // len(slot.format(10**5, 10**5) + label.format(10**5, 10**5) + "\n\n")
    )
    slots = [slot.format(n, n) for n in range(count + 1)]
    labels = [label.format(n, n + 1) for n in range(count)]
    rows = [*slots, '</TIME_ORDER><TIER TIER_ID="eyes">', *labels, "</TIER></ANNOTATION_DOCUMENT>"]
    write_rows(path, "<ANNOTATION_DOCUMENT><TIME_ORDER>", rows)


def write_long_mdf(path: Path, samples: int) -> None:
    """Write a short log whose header claims that many samples."""
    content = bytearray(inputs.write_mdf(path, 100, 1).read_bytes())
    cycles = content.index(b"##CG") + 80
    content[cycles : cycles + 8] = samples.to_bytes(8, "little")
    path.write_bytes(content)


def write_camera(path: Path, number: int) -> None:
    """Attach the cameras that come before this one."""
    for earlier in range(1, number):
        write_video(Path(f"{earlier}.mp4"), 30 + earlier)
        subprocess.run(
            [LIDWATCH, "attach", DRIVE, f"{earlier}.mp4"], capture_output=True, check=True
        )
    write_video(path, 30)


def write_study(folder: Path, recordings: int) -> None:
    """Write empty files, and move the one reviewed drive among them."""
    for number in range(recordings - 1):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / str(number // 100) / f"{number}.mp4").touch()
    for name in DRIVE, f"{DRIVE}.lidwatch":
        shutil.move(name, folder)


def write_attributes(path: Path, count: int) -> None:
    Path("study").mkdir()
    for name in DRIVE, f"{DRIVE}.lidwatch":
        shutil.move(name, "study")
    write_rows(path, "recording" + "".join(f",a{n}" for n in range(count)), [DRIVE + ",x" * count])


def write_stack(path: Path, images: int) -> None:
    inputs.write_hdf5(path, 2)
    with h5py.File(path, "w") as file:
        file.create_dataset("images", (images, 24, 32), np.uint8)


def write_openface(path: Path, rows: int) -> None:
    """Write action units alone, as the default columns would reach 8 GB first."""
    lines = (f"{n + 1},{n / 30:.3f},0.98,1,{2.5 * (n % 120 > 114)}" for n in range(rows))
    write_rows(path, "frame,timestamp,confidence,success,AU45_r", lines)


def write_picture(path: Path, width: int) -> None:
    write_video(path, 3, (width, 4320))


def write_days(path: Path, days: int) -> None:
    write_video(path, 10 * days, fps=10 / 86_400)


def write_hdf5_picture(path: Path, width: int) -> None:
    inputs.write_hdf5(path, 3, (4320, width))


def write_channels(path: Path, count: int) -> None:
    inputs.write_signal_log(path, 30_000, count)


def write_warnings(path: Path, count: int) -> None:
    inputs.write_warnings(path, count, 0.07)


MILLIONS, OVER, ROWS = 5_000_000, 5_100_000, "5,000,000"
LIMITS = (
    Limit("video-pixels", ANALYSE, "a.mp4", write_picture, 8192, 8400, "36 megapixels"),
    Limit("video-frames", ANALYSE, "a.mp4", write_video, None, MILLIONS + 1, ROWS),
    Limit("video-days", ANALYSE, "a.mkv", write_days, 6, 8, "a week"),
    Limit("drive-parts", ANALYSE, "a.drive", write_drive, None, 5001, "5,000"),
    Limit("folder-pixels", ANALYSE, "a", write_still, 8192, 8400, "36 megapixels"),
    Limit("folder-side", ANALYSE, "a", partial(write_still, height=64), 16_384, 16_385, "16,384"),
    Limit("hdf5-pixels", ANALYSE, "a.h5", write_hdf5_picture, 8192, 8400, "36 megapixels"),
    Limit("hdf5-images", ANALYSE, "a.h5", write_stack, None, MILLIONS + 1, ROWS),
    Limit("hdf5-metadata-mb", ANALYSE, "a.h5", write_large_metadata, None, 1001, "1 GB"),
    Limit("table-rows", ANALYSE, "a.csv", inputs.write_eyelids, MILLIONS, OVER, ROWS),
    Limit("table-mb", ANALYSE, "a.csv", write_zeros, None, 8001, "8 GB"),
    Limit("openface-rows", ANALYSE, "a.csv", write_openface, MILLIONS, OVER, ROWS),
    Limit("workbook-mb", ANALYSE, "a.xlsx", write_unpacking_to, None, 1001, "1,000 MB"),
    Limit("workbook-ratio", ANALYSE, "a.xlsx", write_unpacking_to, 4, 50, "100 times"),
    Limit("labels", IMPORT, "a.csv", write_labels, 1_000_000, 1_020_000, "1,000,000"),
    Limit("elan-mb", IMPORT, "a.eaf", write_elan, 199, 210, "200 MB"),
    Limit("openlabel-mb", IMPORT, "a.json", write_zeros, None, 201, "200 MB"),
    Limit("cameras", ATTACH, "a.mp4", write_camera, 3, 4, "3 other cameras"),
    Limit("signals", ATTACH, "a.csv", write_channels, 500, 501, "500 signals"),
    Limit("signals-mb", ATTACH, "a.csv", write_zeros, None, 8001, "8 GB"),
    Limit("mdf-samples", ATTACH, "a.mf4", write_long_mdf, None, 10**9 + 1, "1,000,000,000"),
    Limit("gpx-points", ATTACH_UTC, "a.gpx", inputs.write_track, 290_000, 340_000, "30 MB"),
    Limit("warnings", ATTACH, "a.csv", write_warnings, 20_000, 20_001, "20,000"),
    Limit("warning-rows", ATTACH, "a.csv", write_warnings, None, OVER, ROWS),
    Limit("study", "export {} --summary a.csv", "a", write_study, 50_000, 50_001, "50,000"),
    Limit("attributes", "import study {} -y", "a.csv", write_attributes, 100, 101, "100 attrib"),
    Limit("memory", ANALYSE, "a.csv", inputs.write_eyelids, None, 3 * 10**6, "memory", LOW_CAP_MB),
)
FOLDER_FILES = Limit("folder-files", ANALYSE, "a", inputs.write_frames, None, MILLIONS + 1, ROWS)
"""Tried only if it is named, as making and deleting its files takes minutes. It misses
`REFUSAL_S`: no system tells how many files a folder has, and listing that many takes longer."""


def run_capped(limit: Limit) -> tuple[int, float, float, str]:
    """Return the command's exit status, seconds, peak megabytes and last line."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (limit.cap_mb * 10**6,) * 2)

    # The peak is polled: `getrusage` would count this process's memory as the child's.
    command = [LIDWATCH, *limit.command.format(limit.file).split()]
    with TemporaryFile("w+") as output:
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=output, preexec_fn=cap) as child:
            peak_kb = 0
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2]
                peak_kb = int(status.split()[0]) if status else peak_kb
                if time.perf_counter() - began > PATIENCE_S:
                    child.kill()
                time.sleep(0.01)
        seconds = time.perf_counter() - began
        output.seek(0)
        lines = output.read().splitlines() or [""]
    said = next((line for line in lines if limit.named in line), lines[-1])
    return child.returncode, seconds, peak_kb * 1024 / 1e6, said


def try_limit(limit: Limit, size: int, work: Path) -> bool:
    """Print what an input of this size leads to, and return whether that is as it should be."""
    with TemporaryDirectory(dir=work) as scratch, chdir(scratch):
        for name in DRIVE, f"{DRIVE}.lidwatch":
            copy_input(work / "1" / name, Path(name))
        limit.write(Path(limit.file), size)
        status, seconds, peak_mb, said = run_capped(limit)
    in_time = seconds <= REFUSAL_S or limit.cap_mb == LOW_CAP_MB  # That shows only as it is read.
    kept = status == 1 and limit.named in said and in_time if size == limit.past else status == 0
    row = f"{limit.name:17}{size:14,}{seconds:7.1f} s{peak_mb:6.0f} MB"
    print(
        f"{row}  {'kept  ' if kept else 'MISSED'}  {said[:110] if status else 'taken'}", flush=True
    )
    return kept


@click.command(help=__doc__)
@click.argument("rows", nargs=-1)
@click.option("--inside", is_flag=True, help="Also try inputs just inside, which takes minutes.")
@click.option(
    "--work",
    type=click.Path(path_type=Path, resolve_path=True),
    default=Path(gettempdir(), "lidwatch-features-benchmark"),
)
def main(rows: tuple[str, ...], inside: bool, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    os.environ["LIDWATCH_REVIEWER"] = "Benchmark"
    inputs.make_inputs(work, [1])
    chosen = [each for each in LIMITS if each.name.startswith(rows or "")]
    kept = [
        try_limit(limit, size, work)
        for limit in chosen + [FOLDER_FILES] * (FOLDER_FILES.name in rows)
        for size in filter(None, (inside and limit.inside, limit.past))
    ]
    sys.exit(not all(kept))


if __name__ == "__main__":
    main()
