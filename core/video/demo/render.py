"""Render a drive script to a video file, by posing the drawn head in the cabin for each frame."""

import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...utils import Job, Progress
from ..writer import VideoWriter
from .cabin import HEIGHT, WIDTH, Cabin
from .canvas import Canvas, Layer, edge
from .head import FACE, LIPS_Y, DrawnHead
from .script import DriverPose, DriveScript

REST_X, REST_Y = WIDTH // 2, 200
"""Where the point between the eyes is when the driver sits upright."""
LEAN_PX = 460
PIVOT_Y = 70
JAW_DROP = 15
HEAD_BOUNDS = Canvas(-128, -152, 256, 336)
"""The area around the resting point that holds the head in any pose."""
GRID = 8
"""The warp is smooth, so it is computed only on a grid with this spacing in pixels."""


class DriverRenderer:
    """Draws the synthetic driver in any pose."""

    def __init__(self) -> None:
        self._cabin, self._head = Cabin(), DrawnHead()
        middle = (GRID - 1) / 2
        self._x, self._y = np.meshgrid(
            HEAD_BOUNDS.x[0, ::GRID] + middle, HEAD_BOUNDS.y[::GRID, 0] + middle
        )

    def render(self, pose: DriverPose) -> NDArray[np.uint8]:
        """Return a grey image of shape (HEIGHT, WIDTH)."""
        shift = round(pose.lean * LEAN_PX)
        image = self._cabin.draw(shift)
        x, y = REST_X - shift + pose.x, REST_Y + pose.y
        left, top = math.floor(x) + HEAD_BOUNDS.left, math.floor(y) + HEAD_BOUNDS.top
        behind = image[
            top : top + HEAD_BOUNDS.height, max(left, 0) : max(left + HEAD_BOUNDS.width, 0)
        ]
        if behind.size:
            shown = np.s_[: len(behind), max(-left, 0) : WIDTH - left]
            columns, rows = (
                cv2.resize(grid, (HEAD_BOUNDS.width, HEAD_BOUNDS.height))[shown]
                for grid in self._warp(pose, x % 1, y % 1)
            )
            head = cv2.remap(self._head.draw(pose), columns, rows, cv2.INTER_LINEAR)
            cover = cv2.remap(self._head.cover, columns, rows, cv2.INTER_LINEAR)
            around = cv2.multiply(behind, cv2.bitwise_not(cover), scale=1 / 255)
            behind[:] = cv2.add(head, around)
        return image

    def _warp(self, pose: DriverPose, dx: float, dy: float) -> tuple[Layer, Layer]:
        """Return the column and row of the frontal head that each grid point shows."""
        yaw, pitch, roll = (math.radians(angle) for angle in (pose.yaw, pose.pitch, pose.roll))
        x, y = self._x - dx, self._y - dy - PIVOT_Y
        x, y = x * math.cos(roll) + y * math.sin(roll), y * math.cos(roll) - x * math.sin(roll)
        y = (y + PIVOT_Y) / math.cos(pitch)
        y -= JAW_DROP * pose.mouth * edge(y - LIPS_Y - 15, 50)
        x, y = x - FACE.left, y - FACE.top
        # What stands out moves further as the head turns. Iterate to invert that.
        columns, rows = x, y
        for _ in range(3):
            depth = np.asarray(cv2.remap(self._head.depth, columns, rows, cv2.INTER_LINEAR))
            columns, rows = x - depth * math.sin(yaw), y + depth * math.sin(pitch)
        return columns, rows


def render_drive(drive: DriveScript, path: Path, times: ArrayLike | None = None) -> Job[None]:
    """Write a video, marked as synthetic, with a frame at each of `times` or at 30 fps."""
    times = drive.times() if times is None else np.asarray(times, np.float64)
    render = lru_cache(maxsize=1)(DriverRenderer().render)
    with VideoWriter(path, WIDTH, HEIGHT, synthetic=True, crf=23, preset="ultrafast") as writer:
        for done, (time_s, pose) in enumerate(zip(times, drive.poses(times), strict=True), 1):
            writer.write(render(pose), float(time_s))
            yield Progress("Drawing the driver", done, len(times))
