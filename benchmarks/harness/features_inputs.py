"""Simulate every kind of input that features.py times, at any multiple of its smallest size."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np

from lidwatch import api
from lidwatch.core.review import Review, rerun
from lidwatch.core.signals import StoredSignals
from lidwatch.core.study import ATTRIBUTES_FILE
from lidwatch.core.study.demo_study import DRIVE_S, RATING_S, simulate_drives, write_study
from lidwatch.core.utils import finish
from lidwatch.core.video.sources import read_recording

from .features_table import DRIVE, STUDY, copy_input

STUDY_DRIVES = 8
EYELID_ROWS, SHEET_ROWS, OPENFACE_ROWS, FRAMES = 108_000, 3600, 1800, 6000
SIGNAL_HZ, CHANNELS = 20, 20
FPS = 30
LINKS_PER_FILE = 1000
"""File systems limit the hard links to one file."""
IMAGE = np.arange(24 * 32, dtype=np.uint8).reshape(24, 32)


def make_inputs(work: Path, scales: Iterable[int]) -> None:
    """Fill the subfolder of `work` that is named after each scale, unless it is there."""
    if not (scales := [scale for scale in scales if not (work / str(scale)).exists()]):
        return
    with TemporaryDirectory(dir=work) as name:
        made, drives = Path(name, "made"), simulate_drives()[:STUDY_DRIVES]
        night = drives[1]
        long = [
            replace(
                night,
                name=f"{scale}/{DRIVE}",
                scenes=np.tile(night.scenes, scale),
                kss=night.kss * scale,
                warnings=[(s + n * DRIVE_S, t) for n in range(scale) for s, t in night.warnings],
            )
            for scale in scales
        ]
        for drive in long:  # `write_study` takes drives of one length.
            finish(write_study(made, [drive], Path(name, drive.name).parent))
        finish(write_study(made / STUDY, drives, Path(name)))
        for scale in scales:
            folder = made / str(scale)
            _repeat_study(made / STUDY, folder / STUDY, scale)
            _write_recordings(folder, scale)
            _write_labels(folder, scale)
            _write_logs(folder, DRIVE_S * scale)
            folder.rename(work / folder.name)


def write_rows(path: Path, header: str, rows: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{header}\n")
        file.writelines(f"{row}\n" for row in rows)
    return path


def simulate_openness(rows: int) -> np.ndarray:
    """Return noisy lids from 0 to 1, with a blink every 4 s and a microsleep every 5 minutes."""
    frames = np.arange(rows)
    shut = (frames % (4 * FPS) > 4 * FPS - 6) | (frames % (300 * FPS) > 298.5 * FPS)
    return 1 - 0.9 * shut + np.random.default_rng(0).normal(0, 0.02, rows)


def write_eyelids(path: Path, rows: int) -> Path:
    lids = cycle(f"{mm:.2f},{mm + 0.3:.2f}" for mm in 10 * simulate_openness(EYELID_ROWS))
    lines = (f"{row / FPS:.4f},{both}" for row, both in enumerate(islice(lids, rows)))
    return write_rows(path, "time_s,left_eyelid,right_eyelid", lines)


def write_workbook(path: Path, rows: int) -> Path:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["time_s", "left_eyelid", "right_eyelid"])
    for row, mm in enumerate((10 * simulate_openness(rows)).round(2).tolist()):
        sheet.append([round(row / FPS, 4), mm, mm])
    book.save(path)
    return path


def write_openface(path: Path, rows: int) -> Path:
    """Write as many columns as OpenFace does by default. Only the eyes' landmarks mean anything."""
    names = [f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"]
    names += [f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"]
    for prefix, count in ("eye_lmk_", 56), ("", 68):
        names += [f"{prefix}{axis}_{point}" for axis in "xyXYZ" for point in range(count)]
    names += [f"p_{number}" for number in range(42)]
    names += [f"AU{unit:02}_{kind}" for kind in "rc" for unit in (*range(1, 17), 45)]
    lines = []
    for openness in simulate_openness(4 * FPS):
        values = dict.fromkeys(names, 123.4) | {name: 0.0 for name in names if "_R" in name}
        values |= {name: -1.0 * name.endswith("z") for name in names if "gaze" in name}
        values |= {name: 0.0 for name in names if "AU" in name}
        for first, left in (36, 260), (42, 340):
            outline = zip((0, 13, 27, 40, 27, 13), (0, -6, -6, 0, 6, 6), strict=True)
            for point, (x, y) in enumerate(outline, first):
                values |= {f"x_{point}": left + x, f"y_{point}": 200 + y * openness}
        lines.append(", ".join(f"{value:.1f}" for value in values.values()))
    numbered = enumerate(islice(cycle(lines), rows))
    return write_rows(
        path,
        ", ".join(["frame, face_id, timestamp, confidence, success", *names]),
        (f"{row + 1}, 0, {row / FPS:.3f}, 0.98, 1, {line}" for row, line in numbered),
    )


def write_frames(folder: Path, count: int) -> Path:
    folder.mkdir()
    for frame in range(count):
        path = f"{folder}/20140403_000132_{frame}_1.PGM"
        if frame % LINKS_PER_FILE:
            os.link(f"{folder}/20140403_000132_{frame - 1}_1.PGM", path)
        else:
            Path(path).write_bytes(b"P5 32 24 255\n" + IMAGE.tobytes())
    times = (f"{frame},{frame / 10:.1f}" for frame in range(count))
    write_rows(folder / "times.csv", "frame_number,frame_time", times)
    return folder


def write_hdf5(path: Path, count: int, shape: tuple[int, int] = IMAGE.shape) -> Path:
    """Write black images, which take no room on the disk, and their metadata."""
    with h5py.File(path, "w") as file:
        file.create_dataset("images", (count, *shape), np.uint8)
    with path.with_suffix(".json").open("w") as file:
        for n in range(count):
            file.write(f'{"," if n else "["}{{"image_id": {n}, "internal_order": {n}, ')
            file.write(f'"timestamp": {n / 10}, "ors": 1, "driver_id": "A"}}\n')
        file.write("]")
    return path


def write_signal_log(path: Path, rows: int, channels: int = CHANNELS) -> Path:
    lines = cycle(",".join(f"{value:.2f}" for value in row) for row in _wander(1000, channels))
    return write_rows(
        path,
        ",".join(["time_s", *(f"signal_{number}" for number in range(channels))]),
        (f"{row / SIGNAL_HZ},{line}" for row, line in enumerate(islice(lines, rows))),
    )


def write_mdf(path: Path, rows: int, channels: int = CHANNELS) -> Path:
    from asammdf import MDF, Signal

    time_s = np.arange(rows) / SIGNAL_HZ
    with MDF(version="4.10") as mdf:
        mdf.start_time = simulate_drives()[1].start
        values = enumerate(_wander(rows, channels).astype(np.float32).T)
        mdf.append([Signal(each, time_s, name=f"signal_{number}") for number, each in values])
        mdf.save(path)
    return path


def write_track(path: Path, points: int) -> Path:
    start = simulate_drives()[1].start
    rows = (
        f'<trkpt lat="{57 + n / 1e5:.6f}" lon="12.000000"><ele>35.0</ele>'
        f"<time>{(start + timedelta(seconds=n)).isoformat()}</time></trkpt>"
        for n in range(points)
    )
    return write_rows(path, '<gpx version="1.1"><trk><trkseg>', [*rows, "</trkseg></trk></gpx>"])


def write_warnings(path: Path, count: int, every_s: float) -> Path:
    times_s = np.sort(np.random.default_rng(0).uniform(0, count * every_s, count))
    return write_rows(path, "time_s,type", (f"{s:.3f},lane" for s in times_s))


def _wander(rows: int, channels: int) -> np.ndarray:
    return 80 + np.random.default_rng(0).normal(0, 0.05, (rows, channels)).cumsum(axis=0)


def _repeat_study(source: Path, study: Path, copies: int) -> None:
    """Give the same drivers more drives, with their attributes and a log of new ratings."""
    shifts, ratings = [], []
    for copy in range(copies):
        copy_input(source, study / f"week {copy}")
        (study / f"week {copy}" / ATTRIBUTES_FILE).unlink()
        for video in source.glob("*.mp4"):
            name = f"week {copy}/{video.name}"
            shifts.append(f"{name},{video.stem.partition('-')[2]}")
            ratings += [f"{name},{s},{s // 600}" for s in range(RATING_S, DRIVE_S, RATING_S)]
    write_rows(study / ATTRIBUTES_FILE, "recording,shift", shifts)
    write_rows(study.with_name("study-ratings.csv"), "recording,time_s,ORS", ratings)


def _write_recordings(folder: Path, scale: int) -> None:
    write_eyelids(folder / "eyelids.csv", EYELID_ROWS * scale)
    write_workbook(folder / "eyelids.xlsx", SHEET_ROWS * scale)
    write_openface(folder / "openface.csv", OPENFACE_ROWS * scale)
    # Their pictures are too small for a face, so they get the drive's signals.
    measured, count = StoredSignals.load(folder / f"{DRIVE}.lidwatch"), FRAMES * scale
    columns = {name: column[:count] for name, column in measured.columns.items()}
    for path in write_frames(folder / "frames", count), write_hdf5(folder / "frames.h5", count):
        recording = finish(read_recording(path))
        with Review.for_recording(recording) as review:
            StoredSignals(recording.times, measured.provenance, columns, count).save(review.folder)
            finish(rerun(review.folder))


def _write_labels(folder: Path, scale: int) -> None:
    """Export a copy of the drive in which every fifth blink is rejected, to import it again."""
    with TemporaryDirectory(dir=folder) as scratch:
        for name in DRIVE, f"{DRIVE}.lidwatch":
            copy_input(folder / name, Path(scratch, name))
        review = api.open_review(Path(scratch, DRIVE))
        events = review.table("events")
        blinks = events["kind"] == "blink"
        with review.edit("Benchmark") as edit:
            edit.reject(events["start_frame"][blinks][::5], "blink")
        for name in "frames.csv", "events.csv", "xlsx.xlsx", "elan.eaf", "openlabel.json":
            review.export(name.partition(".")[0], folder / f"labels-{name}")
    rows = (f"1,driver,closed,{s:.1f},{s + 0.5:.1f}" for s in events["start_s"][blinks])
    header = "Observation id,Subject,Behavior,Start (s),Stop (s)"
    write_rows(folder / "labels-boris.csv", header, rows)
    ratings = (f"{s},{s // 60 % 5}" for s in range(60, DRIVE_S * scale, 60))
    write_rows(folder / "labels-ratings.csv", "time_s,ORS", ratings)


def _write_logs(folder: Path, length_s: int) -> None:
    write_signal_log(folder / "vehicle.csv", length_s * SIGNAL_HZ)
    write_mdf(folder / "vehicle.mf4", length_s * SIGNAL_HZ)
    write_track(folder / "track.gpx", length_s)
    write_warnings(folder / "warnings.csv", length_s // 15, 15)
    shutil.copy(folder / DRIVE, folder / "road.mp4")
    with (folder / "road.mp4").open("ab") as file:
        file.write(b"\0\0\0\x08free")  # An empty box, or it would be taken for the drive itself.
