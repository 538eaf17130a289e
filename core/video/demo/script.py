"""Describe what the synthetic driver does, in continuous time. This is the ground truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

LOOKING_DOWN_COVERS = 0.01
"""The fraction of the aperture that the lid covers for each degree of looking down."""
MAX_RESTING_COVER = 0.25
"""Heavy lids and looking down stay well short of partial, so only a closure is an event."""
LEAN_S = 0.6
FIXATION_S = 0.9
SWAY_STEPS_PER_S = 8
"""Idle sway goes in steps of under a pixel, so most frames repeat and are quick to render."""

Curve = NDArray[np.float64]
TimeRange = tuple[float, float]
"""Start and end in seconds."""


class ScriptedClosure(NamedTuple):
    """One closing and opening of the lids, in seconds. The defaults are an ordinary blink."""

    start: float
    closing: float = 0.08
    hold: float = 0.06
    opening: float = 0.14
    depth: float = 1.0
    """The fraction of the aperture that is covered during the hold."""

    @property
    def end(self) -> float:
        return self.start + self.closing + self.hold + self.opening


class ScriptedGlance(NamedTuple):
    """A look aside, in degrees to the image's right and up, shared by head and eyes."""

    start: float
    end: float
    right: float = 0.0
    up: float = 0.0


class DriverPose(NamedTuple):
    """The driver at one instant. Angles are in degrees to the image's right, up and clockwise."""

    covered: float = 0.0
    """The fraction of the open aperture that the lids cover."""
    gaze_right: float = 0.0
    gaze_up: float = 0.0
    mouth: float = 0.0
    """1 at the height of a yawn."""
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    x: float = 0.0
    y: float = 0.0
    """How far the head is from its resting position, in pixels."""
    lean: float = 0.0
    """The lean towards the other seat: 0 upright, 1 with the face out of the image."""


@dataclass(frozen=True)
class DriveScript:
    """A synthetic drive, such as `DriveScript(5, [ScriptedClosure(1)], absences=[(4, 5)])`.

    Times are in seconds, and methods that take several need them in rising order.
    """

    duration: float
    closures: Sequence[ScriptedClosure] = ()
    absences: Sequence[TimeRange] = ()
    """The intervals with no face in the image."""
    yawns: Sequence[TimeRange] = ()
    nods: Sequence[TimeRange] = ()
    glances: Sequence[ScriptedGlance] = ()
    droop: float = 0.0
    """The fraction of the aperture that heavy lids have come to cover by the end."""
    movement: float = 1.0
    """Scales the idle motion of head and eyes; 0 is dead still."""
    seed: int = 0

    def times(self, fps: float = 30) -> Curve:
        """Return the start of each frame at a constant frame rate."""
        return np.arange(round(self.duration * fps)) / fps

    def covered(self, times: ArrayLike) -> Curve:
        """Return the fraction of the open aperture that the lids cover at each time."""
        times = np.asarray(times, np.float64)
        down = np.maximum(-self._glance(times)[1], 0)
        resting = self.droop * times / self.duration + LOOKING_DOWN_COVERS * down
        resting = np.minimum(resting, MAX_RESTING_COVER)
        covered = resting.copy()
        for closure in self.closures:
            part, shape = _pulse(
                times, closure.start, closure.end, closure.closing, closure.opening
            )
            lid = resting[part] + (closure.depth - resting[part]) * shape
            covered[part] = np.maximum(covered[part], lid)
        return covered

    def poses(self, times: ArrayLike) -> list[DriverPose]:
        """Return the driver's pose at each time."""
        times = np.asarray(times, np.float64)
        right, up = self._glance(times)
        dart_right, dart_up = self.movement * self._fixations(times)
        yaw, pitch, roll, x, y = self.movement * self._sway(times)
        yawn = _pulses(times, self.yawns, rise=0.3, fall=0.25)
        nod = _pulses(times, self.nods, rise=0.6, fall=0.2)
        lean = np.zeros_like(times)
        for start, end in self.absences:
            nearness = 1 - np.maximum(start - times, times - end) / LEAN_S
            lean = np.maximum(lean, 0.4 * np.clip(nearness, 0, 1) ** 2)
        lean = np.maximum(lean, _pulses(times, self.absences))
        curves = (
            self.covered(times),
            0.45 * right + 4 * dart_right,
            0.6 * up + 1.5 * dart_up,
            yawn,
            0.55 * right + 4 * yaw,
            0.4 * up + 2 * pitch + 6 * yawn - 24 * nod,
            2.5 * roll + 4 * nod - 15 * lean,
            0.25 * right + 7 * x,
            3 * y - 6 * yawn + 26 * nod,
            lean,
        )
        return [DriverPose(*row) for row in np.column_stack(curves).round(3).tolist()]

    def _glance(self, times: Curve) -> Curve:
        angles = np.zeros((2, len(times)))
        for start, end, right, up in self.glances:
            turning = min(0.35, (end - start) / 2)
            part, shape = _pulse(times, start, end, turning, turning)
            angles[:, part] += np.outer((right, up), shape)
        return angles

    def _sway(self, times: Curve) -> Curve:
        """Return five slow, independent curves between -1 and 1."""
        rng = np.random.default_rng([self.seed, 0])
        hertz = rng.uniform(0.7, 1.3, (5, 3, 1)) * [[0.04], [0.11], [0.31]]
        stepped = np.floor(times * SWAY_STEPS_PER_S + 1e-6) / SWAY_STEPS_PER_S
        waves = np.sin(2 * np.pi * (hertz * stepped + rng.random((5, 3, 1))))
        return np.array([0.55, 0.33, 0.12]) @ waves

    def _fixations(self, times: Curve) -> Curve:
        """Return the gaze as it jumps from one point on the road to the next."""
        count = int(self.duration / FIXATION_S) + 1
        draws = np.random.default_rng([self.seed, 1]).uniform(-1, 1, (count, 3))
        jumps = (np.arange(count) + draws[:, 0] / 2) * FIXATION_S
        return draws[np.searchsorted(jumps[1:], times), 1:].T


def _pulse(times: Curve, start: float, end: float, rise: float, fall: float) -> tuple[slice, Curve]:
    """Return the slice of times from start to end, and a curve over it that eases to 1 and back."""
    part = slice(*np.searchsorted(times, (start, end)))
    ramp = np.ones_like(times[part])
    if rise:
        ramp = np.minimum(ramp, (times[part] - start) / rise)
    if fall:
        ramp = np.minimum(ramp, (end - times[part]) / fall)
    return part, ramp**2 * (3 - 2 * ramp)


def _pulses(
    times: Curve, intervals: Iterable[TimeRange], rise: float = 0, fall: float = 0
) -> Curve:
    """Return a pulse for each interval. `rise` and `fall` are fractions of its length."""
    curve = np.zeros_like(times)
    for start, end in intervals:
        part, shape = _pulse(times, start, end, rise * (end - start), fall * (end - start))
        curve[part] = np.maximum(curve[part], shape)
    return curve
