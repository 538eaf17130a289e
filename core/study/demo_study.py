"""Make the demo study: twelve simulated drivers, each on a day drive and a night drive.

Drawing and measuring ten hours would take too long. So a few short scenes are drawn and measured
once, and each drive's video and signals are spliced from them. Its eye states are then classified
as any drive's are.
"""

import shutil
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from math import cos, sin
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from platformdirs import user_cache_path

from ..eyes import EventKind
from ..review import AttachOptions, Review, analyse, attach, rerun
from ..signals import IndexArray, StoredSignals
from ..sleepiness import RatingScale
from ..utils import (
    Job,
    LidwatchError,
    Progress,
    atomic_write,
    finish,
    lidwatch_version,
    wrap_os_error,
)
from ..video.sources import read_recording
from ..video.writer import KEYFRAME_EVERY, SYNTHETIC_MARK, TICKS_PER_S, VideoWriter
from .attributes import AttributeTable
from .subjects import Subject
from .summary_cache import update_summary_cache

TASK = "Simulating the study"
NAME, DONE_FILE = "simulated-study", "README.txt"
README = (
    "This study is simulated. Lidwatch drew the footage and made up the drivers, their ratings,\n"
    "the verdicts and the warnings. No figure in it is of a real driver or a real system.\n"
)
REVIEWER = "simulation"
FPS, SCENE_FRAMES = 10, 2 * KEYFRAME_EVERY
SCENE_S = SCENE_FRAMES / FPS
ROCKING_FRAMES, ROCKING_PX = SCENE_FRAMES / 3, 8
DRIVE_S, RATING_S, CLOSES_AT_S = 1500, 300, 2.0
HOLDS_S = 0.7, 1.1, 1.4, 1.8, 2.4, 3.3, 4.4, 6.6
HOLD_SHARES = 0.2, 0.24, 0.19, 0.14, 0.1, 0.07, 0.04, 0.02
ALERT, DROWSY, FIRST_CLOSURE, AWAY = 0, 1, 2, 2 + len(HOLDS_S)
"""The scenes. `AWAY` is last, as the encoder may take it for a cut and shift later keyframes."""
RATES = 5, 3, 30, 4, 2, 6, 3, 20, 4, 5, 2, 4
"""Each driver's microsleeps an hour, before the night and the time on task change it."""
NIGHT_FACTOR, DAY_FACTOR, END_FACTOR = 2.4, 0.6, 2.5
WARNED_SHARES = {"no": 0.88, "yes": 0.45}
"""By whether the driver wears glasses."""
FIRST_DAY = datetime(2025, 3, 3)


@dataclass(frozen=True)
class SimulatedDrive:
    name: str
    driver_id: str
    start: datetime
    attributes: dict[str, str]
    scenes: IndexArray
    kss: list[int]
    warnings: list[tuple[float, str]]
    reviewed: bool


def generate_demo_study(folder: Path | None) -> Job[Path]:
    """Make the study in `folder` or the cache, unless it is there, and return its own folder."""
    cache = user_cache_path("lidwatch", appauthor=False) / lidwatch_version()
    study = (folder or cache) / NAME
    with wrap_os_error(study, "write"):
        if (study / DONE_FILE).exists():
            return study
        if study.exists() and any(study.iterdir()):
            raise LidwatchError(f"{study}: holds other files; choose another folder for the demo")
        study.parent.mkdir(parents=True, exist_ok=True)
        # It appears whole or not at all. Reviews find their recordings by relative paths.
        with TemporaryDirectory(prefix=".lidwatch-", dir=study.parent) as scratch:
            draft = Path(scratch) / NAME
            yield from write_study(draft, simulate_drives(), Path(scratch))
            if study.exists():
                study.rmdir()
            shutil.move(draft, study)
    return study


def simulate_drives(seed: int = 0) -> list[SimulatedDrive]:
    """Make up what happens in each drive."""
    rng = np.random.default_rng(seed)
    return [_simulate_drive(rng, driver, night) for driver in range(len(RATES)) for night in (0, 1)]


def write_study(folder: Path, drives: list[SimulatedDrive], scratch: Path) -> Job[None]:
    """Write the drives' videos, reviews and attributes."""
    reel = scratch / "scenes.mp4"
    scenes = np.unique([drive.scenes for drive in drives])
    yield from _draw_scenes(reel, scenes)
    recording = yield from read_recording(reel)
    with Review.for_recording(recording) as review:
        yield from analyse(recording, review.folder)
    measured = StoredSignals.load(review.folder)
    del measured.columns["embedding"]  # It is bulky, and only serves to retrain on.
    del measured.provenance["surveyed"]  # Those are frames of the reel, and of no drive.
    for done, drive in enumerate(drives):
        yield Progress(TASK, done, len(drives))
        starts = np.searchsorted(scenes, drive.scenes) * SCENE_FRAMES
        frames = (starts[:, None] + np.arange(SCENE_FRAMES)).ravel()
        _write_drive(folder, drive, reel, measured, frames)
    rows = {Subject(drive.driver_id, drive.name): drive.attributes for drive in drives}
    AttributeTable(tuple(drives[0].attributes), rows).save(folder)
    (folder / DONE_FILE).write_text(README, "utf-8")


def _simulate_drive(rng: np.random.Generator, driver: int, night: int) -> SimulatedDrive:
    driver_id, shift = f"SIM{driver + 1:02}", "night" if night else "day"
    glasses = "yes" if driver % 3 == 1 else "no"
    hour = (22, 1, 3, 4)[driver % 4] if night else (7, 10, 13, 16, 19)[driver % 5]
    start = FIRST_DAY + timedelta(days=driver + night, hours=hour, minutes=int(rng.integers(30)))
    awake = int(rng.integers(14, 21) if night else rng.integers(2, 12))

    count = int(DRIVE_S / SCENE_S)
    rise = np.geomspace(1, END_FACTOR, count)
    rate = RATES[driver] * (NIGHT_FACTOR if night else DAY_FACTOR) * rise / rise.mean()
    scenes = np.where(rng.random(count) < rate / 60, DROWSY, ALERT)
    scenes[rng.random(count) < 0.04] = AWAY
    closing = np.flatnonzero(rng.random(count) < rate * SCENE_S / 3600)
    holds = rng.choice(len(HOLDS_S), len(closing), p=HOLD_SHARES)
    scenes[closing] = FIRST_CLOSURE + holds

    rated_s = np.arange(RATING_S, DRIVE_S + 1, RATING_S)
    sleepiness = 4.2 + 1.1 * np.log(rate[(rated_s / SCENE_S).astype(int) - 1]) + rated_s / DRIVE_S
    kss = np.clip(np.round(sleepiness + rng.normal(0, 0.3, len(rated_s))), 2, 9).astype(int)

    warned = rng.random(len(closing)) < WARNED_SHARES[glasses]
    times_s = closing[warned] * SCENE_S + CLOSES_AT_S + rng.uniform(0.7, 1.7, warned.sum())
    times_s = np.append(times_s, rng.uniform(0, DRIVE_S, rng.poisson(0.6)))
    attributes = {"shift": shift, "glasses": glasses, "hours awake": str(awake)}
    return SimulatedDrive(
        f"{driver_id}-{shift}.mp4",
        driver_id,
        start,
        attributes | {"route": "motorway" if (driver // 2 + night) % 2 else "country"},
        scenes,
        kss.tolist(),
        [(time_s, "drowsiness") for time_s in np.sort(times_s).tolist()],
        reviewed=driver % 4 != 3 or not night,
    )


def _draw_scenes(path: Path, scenes: IndexArray) -> Job[None]:
    # Imported on the job's thread: the drawing code would slow every start of the window.
    from ..video.demo import DriverRenderer, DriveScript, ScriptedClosure

    blinks = [ScriptedClosure(start, 0.08, 0.1, 0.14) for start in (1.52, 5.92, 10.22)]
    slow = [ScriptedClosure(start, 0.15, 0.2, 0.3) for start in (1.0, 3.6, 6.4, 8.3, 10.6)]
    scripts = [
        DriveScript(SCENE_S, blinks),
        DriveScript(SCENE_S, slow),
        *(
            DriveScript(SCENE_S, [ScriptedClosure(CLOSES_AT_S, 0.3, hold, 0.35), slow[-1]])
            for hold in HOLDS_S
        ),
        DriveScript(SCENE_S, blinks[::2], absences=[(4, 6.5)]),
    ]
    still = [replace(scripts[scene], movement=0) for scene in scenes]
    poses = [pose for script in still for pose in script.poses(script.times(FPS))]
    render = DriverRenderer().render
    height, width = render(poses[0]).shape
    with VideoWriter(path, width, height, synthetic=True, crf=30) as writer:
        for frame, pose in enumerate(poses):
            # The head rocks in step with the scenes, so they join up, and no picture repeats.
            angle = 2 * np.pi * frame / ROCKING_FRAMES
            rocked = pose._replace(x=ROCKING_PX * cos(angle), y=ROCKING_PX * sin(angle) / 2)
            writer.write(render(rocked), frame / FPS)
            yield Progress("Drawing the driver", frame, len(poses))


def _write_drive(
    folder: Path, drive: SimulatedDrive, reel: Path, measured: StoredSignals, frames: IndexArray
) -> None:
    """Write a drive that shows these `frames` of the reel of scenes."""
    _splice(reel, frames, video := folder / drive.name)
    log = folder / "warnings" / f"{video.stem}.csv"
    with atomic_write(log) as draft:
        rows = "".join(f"{time_s:.2f},{kind}\n" for time_s, kind in drive.warnings)
        draft.write_text(f"time_s,type\n{rows}", "utf-8")
    recording = finish(read_recording(video))
    with Review.for_recording(recording) as review:
        review.reviewer = REVIEWER
        columns = {name: column[frames] for name, column in measured.columns.items()}
        StoredSignals(recording.times, measured.provenance, columns, len(frames)).save(
            review.folder
        )
        finish(rerun(review.folder))
        review.reload()
        review.set_driver_id(drive.driver_id)
        review.set_clock(drive.start)
        period = RATING_S * FPS
        for number, kss in enumerate(drive.kss):
            review.rate(RatingScale.KSS, number * period, (number + 1) * period - 1, kss)
        finish(attach(review, log, AttachOptions("warnings")))
        found = [event for event in review.state.events if event.kind == EventKind.MICROSLEEP]
        if drive.reviewed and found:
            review.confirm(found)
        update_summary_cache(review)


def _splice(reel: Path, frames: IndexArray, path: Path) -> None:
    """Write these frames of a video without encoding them again. Each run begins at a keyframe."""
    ticks = TICKS_PER_S // FPS
    with (
        av.open(f"file:{reel}") as source,
        atomic_write(path) as draft,
        av.open(f"file:{draft}", "w", "mp4") as target,
    ):
        target.metadata["comment"] = SYNTHETIC_MARK
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        encoded = [(bytes(each), each.is_keyframe) for each in source.demux(original) if each.size]
        for number, frame in enumerate(frames.tolist()):
            packet = av.Packet(encoded[frame][0])
            packet.stream, packet.time_base = stream, Fraction(1, TICKS_PER_S)
            packet.pts = packet.dts = number * ticks
            packet.duration, packet.is_keyframe = ticks, encoded[frame][1]
            target.mux_one(packet)
