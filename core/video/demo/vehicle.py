"""The demo's vehicle: its speed and place in the lane, the road ahead, and its warnings."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import Job, Progress, atomic_write
from ..writer import VideoWriter
from .script import Curve, DriveScript

ROAD_FPS, SIGNAL_HZ = 10, 20
WIDTH, HEIGHT, HORIZON = 384, 216, 92
FOCAL_PX, CAMERA_HEIGHT_M, LANE_M = 300, 1.3, 3.5
NEAR_M, FAR_M = 3.0, 140.0
DASH_M, DASH_EVERY_M, POST_EVERY_M = 3, 12, 25
ASLEEP_S = 0.6
"""The car drifts while the eyes are shut for longer than this."""
DRIFT_M_PER_S, RECOVERY_S = 0.45, 2.0
SKY, VERGE, ASPHALT = (18, 24, 44), (20, 30, 24), (58, 58, 64)
GLOW, PAINT, REFLECTOR = (62, 60, 84), (225, 225, 215), (255, 190, 90)
SUBPIXEL_BITS = 3


def speed_kmh(times: Curve) -> Curve:
    """Return a motorway speed that wanders more as the driver tires."""
    wander = np.sin(times / 9) + 0.5 * np.sin(times / 3.1 + 1)
    return 92 + (1.5 + times / 40) * wander


def lane_position_m(drive: DriveScript, times: Curve) -> Curve:
    """Return how far the car is to the right of its lane's centre."""
    position = (0.06 + times / 1500) * np.sin(times / 2.3)
    for closure in drive.closures:
        if closure.depth == 1 and closure.hold > ASLEEP_S:
            length_s = closure.end - closure.start
            away = np.clip((times - closure.start) / length_s, 0, 1) ** 2
            back = np.clip((times - closure.end) / RECOVERY_S, 0, 1)
            position += DRIFT_M_PER_S * length_s * away * (1 + np.cos(np.pi * back)) / 2
    return position


def write_signals(drive: DriveScript, path: Path) -> None:
    times = drive.times(SIGNAL_HZ)
    rows = np.column_stack([times, speed_kmh(times), lane_position_m(drive, times)])
    with atomic_write(path) as draft:
        np.savetxt(draft, rows, "%.2f", ",", header="time_s,speed_kmh,lane_offset_m", comments="")


def write_warnings(times: Sequence[float], path: Path) -> None:
    with atomic_write(path) as draft:
        rows = "".join(f"{time_s},drowsiness\n" for time_s in times)
        draft.write_text(f"time_s,type\n{rows}", encoding="utf-8")


def render_road(drive: DriveScript, path: Path) -> Job[None]:
    """Write the view through the windscreen, at dusk."""
    times, background = drive.times(ROAD_FPS), _draw_background()
    travelled_m = np.cumsum(speed_kmh(times)) / 3.6 / ROAD_FPS
    rows = zip(times, travelled_m, lane_position_m(drive, times), strict=True)
    with VideoWriter(path, WIDTH, HEIGHT, synthetic=True, crf=26, preset="ultrafast") as writer:
        for done, (time_s, along_m, across_m) in enumerate(rows, 1):
            writer.write(_draw_road(background, along_m, across_m), float(time_s))
            yield Progress("Drawing the road", done, len(times))


def _draw_background() -> NDArray[np.uint8]:
    image = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    image[:HORIZON] = np.linspace(SKY, GLOW, HORIZON)[:, None]
    columns = np.arange(WIDTH)
    hills = HORIZON - 9 - 5 * np.sin(columns / 37) - 3 * np.sin(columns / 11 + 2)
    image[np.arange(HEIGHT)[:, None] > hills] = VERGE
    return image


def _draw_road(background: NDArray[np.uint8], along_m: float, across_m: float) -> NDArray[np.uint8]:
    image = background.copy()

    def fill(corners: Sequence[tuple[float, float, float]], colour: tuple[int, int, int]) -> None:
        """Fill a shape whose corners are metres to the right, up and ahead."""
        points = [
            (
                WIDTH / 2 + FOCAL_PX * (right - across_m) / ahead,
                HORIZON + FOCAL_PX * (CAMERA_HEIGHT_M - up) / ahead,
            )
            for right, up, ahead in corners
        ]
        fixed = (np.array(points) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillConvexPoly(image, fixed, colour, cv2.LINE_AA, SUBPIXEL_BITS)

    def strip(left: float, right: float, near: float, far: float, colour: tuple = PAINT) -> None:
        fill([(left, 0, near), (right, 0, near), (right, 0, far), (left, 0, far)], colour)

    strip(-1.6 * LANE_M, 0.8 * LANE_M, NEAR_M, 4 * FAR_M, ASPHALT)
    for edge in -1.5 * LANE_M, 0.5 * LANE_M:
        strip(edge - 0.07, edge + 0.07, NEAR_M, FAR_M)
    for start in np.arange(-(along_m % DASH_EVERY_M), FAR_M / 2, DASH_EVERY_M):
        if start + DASH_M > NEAR_M:
            strip(-LANE_M / 2 - 0.07, -LANE_M / 2 + 0.07, max(start, NEAR_M), start + DASH_M)
    for ahead in np.arange(NEAR_M - along_m % POST_EVERY_M + POST_EVERY_M, FAR_M, POST_EVERY_M):
        post = [(LANE_M + x, up, ahead) for x, up in ((0, 0), (0.1, 0), (0.1, 1), (0, 1))]
        fill(post, REFLECTOR)
    return image
