"""The script of the demo's drowsy drive, and its cached files."""

import hashlib
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ...utils import Job, wrap_os_error
from . import vehicle
from .render import render_drive
from .script import DriveScript, ScriptedClosure, ScriptedGlance

FPS = 25
WARNINGS_S = 24.1, 104.7, 128.1, 146.2, 160.6
"""One at a look down, three in time and one late. The last and longest microsleep has none."""


def make_drowsy_script(seed: int = 0) -> DriveScript:
    """Return three minutes of driving: alert, then fighting sleep, then in microsleeps."""
    duration = 180.0
    absences = [(58.0, 63.0)]
    glances = [
        ScriptedGlance(9.0, 10.6, right=-28),
        ScriptedGlance(23.0, 24.8, up=-20),
        ScriptedGlance(37.0, 38.5, right=26, up=8),
        ScriptedGlance(52.0, 53.8, right=18, up=-16),
        ScriptedGlance(97.0, 98.8, right=-22),
        ScriptedGlance(137.0, 139.0, up=-12),
    ]
    scripted = [
        ScriptedClosure(18.0, 0.08, 0.11, 0.12, depth=0.58),
        ScriptedClosure(45.0, 0.08, 0.11, 0.12, depth=0.58),
        ScriptedClosure(71.0, 0.12, 0.18, 0.24),
        ScriptedClosure(79.2, 0.4, 1.6, 0.5, depth=0.58),  # The eyes narrow in the yawn.
        ScriptedClosure(90.0, 0.14, 0.22, 0.22, depth=0.58),
        ScriptedClosure(104.0, 0.25, 0.7, 0.35),
        ScriptedClosure(116.0, 0.35, 0.7, 0.45, depth=0.58),
        ScriptedClosure(127.0, 0.3, 1.3, 0.4),
        ScriptedClosure(145.0, 0.4, 1.7, 0.25),
        ScriptedClosure(158.0, 0.3, 1.0, 0.45),
        ScriptedClosure(170.0, 0.45, 1.9, 0.4),
    ]
    occupied = [*absences, *((closure.start, closure.end) for closure in scripted)]
    rng = np.random.default_rng(seed)
    blinks: list[ScriptedClosure] = []
    start = 1.6
    while start < duration - 2:
        tired = float(np.interp(start, (50, 150), (0, 1)))
        phases = (np.array([0.07, 0.06, 0.13]) + tired * np.array([0.08, 0.11, 0.14])).tolist()
        blink = ScriptedClosure(start, *(phase * rng.uniform(0.8, 1.2) for phase in phases))
        if all(blink.end < on - 1 or off + 1 < blink.start for on, off in occupied):
            blinks.append(blink)
        start = blink.end + rng.uniform(1.6, 5.4) * (1 - 0.35 * tired)
    return DriveScript(
        duration,
        sorted([*scripted, *blinks]),
        absences,
        yawns=[(78.0, 83.0)],
        nods=[(145.3, 147.8)],
        glances=glances,
        droop=0.12,
        seed=seed,
    )


def make_demo(folder: Path | None = None) -> Job[Path]:
    """Return the demo's video, rendering it unless it is in `folder` (by default, the cache)."""
    path = (
        folder or user_cache_path("lidwatch", appauthor=False)
    ) / f"demo-{_drawing_version()}.mp4"
    with wrap_os_error(path, "read"):
        drawn = path.exists()
    if not drawn:
        drive = make_drowsy_script()
        yield from render_drive(drive, path, drive.times(FPS))
    return path


def make_demo_attachments(video: Path) -> Job[list[Path]]:
    """Return the demo's road view, signals and warning log, written into a folder beside it."""
    folder, drive = video.with_name(f"{video.stem}-vehicle"), make_drowsy_script()
    road, signals, warnings = (folder / name for name in ("road.mp4", "can.csv", "warnings.csv"))
    with wrap_os_error(road, "read"):
        drawn = road.exists()
    if not drawn:
        yield from vehicle.render_road(drive, road)
    vehicle.write_signals(drive, signals)
    vehicle.write_warnings(WARNINGS_S, warnings)
    return [road, signals, warnings]


def _drawing_version() -> str:
    """Return a hash of the drawing code, so a new video never replaces one that was reviewed."""
    sources = sorted(source.read_bytes() for source in Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:6]
