"""What a drawn driver does, in continuous time, and so what an analysis ought to find."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..eyes.states import EyeState

CLOSED_FROM = 0.8
PARTIAL_FROM = 0.35
"""Shares of the open aperture that the lid covers."""
LOOKING_DOWN_COVERS = 0.01
"""Per degree: the lid follows the eye down."""
MAX_RESTING_COVER = 0.25
"""Heavy lids and looking down stay well short of partial, so only a closure is an event."""
TRUTH_STEP_S = 0.001
LEAN_S = 0.6
FIXATION_S = 0.9
SWAY_STEPS_PER_S = 8
"""Idle sway goes in steps of under a pixel, so most frames repeat and are quick to film."""

Track = NDArray[np.float64]
Stretch = tuple[float, float]
"""Start and end in seconds."""


class Closure(NamedTuple):
    """One fall and rise of the lids, in seconds. The defaults are an ordinary blink."""

    start: float
    closing: float = 0.08
    hold: float = 0.06
    opening: float = 0.14
    depth: float = 1.0
    """The share of the aperture that is covered during the hold."""

    @property
    def end(self) -> float:
        return self.start + self.closing + self.hold + self.opening


class Glance(NamedTuple):
    """A look aside, in degrees to the picture's right and up, shared by head and eyes."""

    start: float
    end: float
    right: float = 0.0
    up: float = 0.0


class TrueEvent(NamedTuple):
    """A time for which the eyes are partial or closed."""

    start_s: float
    end_s: float
    closed_s: float


class Pose(NamedTuple):
    """The driver at one instant. Angles are degrees to the picture's right, up and clockwise."""

    covered: float = 0.0
    gaze_right: float = 0.0
    gaze_up: float = 0.0
    mouth: float = 0.0
    """1 at the height of a yawn."""
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    x: float = 0.0
    y: float = 0.0
    """How far the head is from its place of rest, in pixels."""
    lean: float = 0.0
    """Towards the other seat: 0 upright, 1 with the face out of the picture."""


@dataclass(frozen=True)
class Drive:
    """For example `Drive(5, [Closure(1), Closure(2, hold=1)], absences=[(4, 5)])`.

    Every method that takes times wants them in rising order.
    """

    duration: float
    closures: Sequence[Closure] = ()
    absences: Sequence[Stretch] = ()
    """No face is in the picture."""
    yawns: Sequence[Stretch] = ()
    nods: Sequence[Stretch] = ()
    glances: Sequence[Glance] = ()
    droop: float = 0.0
    """The share of the aperture that heavy lids have come to cover by the end."""
    movement: float = 1.0
    """Scales the idle motion of head and eyes; 0 is dead still."""
    seed: int = 0

    def times(self, fps: float = 30) -> Track:
        return np.arange(round(self.duration * fps)) / fps

    def covered(self, times: ArrayLike) -> Track:
        """The share of the open aperture that the lids cover."""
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

    def true_states(self, times: ArrayLike) -> NDArray[np.int8]:
        times = np.asarray(times, np.float64)
        covered = self.covered(times)
        return np.select(
            [_pulses(times, self.absences) > 0, covered >= CLOSED_FROM, covered >= PARTIAL_FROM],
            [EyeState.UNKNOWN, EyeState.CLOSED, EyeState.PARTIAL],
            EyeState.OPEN,
        ).astype(np.int8)

    def true_events(self) -> list[TrueEvent]:
        """What can be seen of the closures, to the millisecond, whatever the frame rate."""
        states = self.true_states(self.times(1 / TRUTH_STEP_S))
        closed = states == EyeState.CLOSED
        lowered = closed | (states == EyeState.PARTIAL)
        edges = np.flatnonzero(np.diff(lowered, prepend=False, append=False)).reshape(-1, 2)
        return [
            TrueEvent(*(steps * TRUTH_STEP_S for steps in (on, off, int(closed[on:off].sum()))))
            for on, off in edges.tolist()
        ]

    def poses(self, times: ArrayLike) -> list[Pose]:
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
        tracks = (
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
        return [Pose(*row) for row in np.column_stack(tracks).round(3).tolist()]

    def _glance(self, times: Track) -> Track:
        angles = np.zeros((2, len(times)))
        for start, end, right, up in self.glances:
            turning = min(0.35, (end - start) / 2)
            part, shape = _pulse(times, start, end, turning, turning)
            angles[:, part] += np.outer((right, up), shape)
        return angles

    def _sway(self, times: Track) -> Track:
        """Five slow, unrelated wanderings between -1 and 1."""
        rng = np.random.default_rng([self.seed, 0])
        hertz = rng.uniform(0.7, 1.3, (5, 3, 1)) * [[0.04], [0.11], [0.31]]
        held = np.floor(times * SWAY_STEPS_PER_S + 1e-6) / SWAY_STEPS_PER_S
        waves = np.sin(2 * np.pi * (hertz * held + rng.random((5, 3, 1))))
        return np.array([0.55, 0.33, 0.12]) @ waves

    def _fixations(self, times: Track) -> Track:
        """The eyes jump from one point on the road to the next."""
        count = int(self.duration / FIXATION_S) + 1
        draws = np.random.default_rng([self.seed, 1]).uniform(-1, 1, (count, 3))
        jumps = (np.arange(count) + draws[:, 0] / 2) * FIXATION_S
        return draws[np.searchsorted(jumps[1:], times), 1:].T


def _pulse(times: Track, start: float, end: float, rise: float, fall: float) -> tuple[slice, Track]:
    """The times from start to before end, and a curve over them that eases to 1 and back."""
    part = slice(*np.searchsorted(times, (start, end)))
    ramp = np.ones_like(times[part])
    if rise:
        ramp = np.minimum(ramp, (times[part] - start) / rise)
    if fall:
        ramp = np.minimum(ramp, (end - times[part]) / fall)
    return part, ramp**2 * (3 - 2 * ramp)


def _pulses(times: Track, stretches: Iterable[Stretch], rise: float = 0, fall: float = 0) -> Track:
    """A pulse for each stretch. `rise` and `fall` are shares of its length."""
    track = np.zeros_like(times)
    for start, end in stretches:
        part, shape = _pulse(times, start, end, rise * (end - start), fall * (end - start))
        track[part] = np.maximum(track[part], shape)
    return track


def drowsy_drive(seed: int = 0) -> Drive:
    """Three minutes: alert for the first, fighting sleep in the second, losing in the third."""
    duration = 180.0
    absences = [(58.0, 63.0)]
    glances = [
        Glance(9.0, 10.6, right=-28),
        Glance(23.0, 24.8, up=-20),
        Glance(37.0, 38.5, right=26, up=8),
        Glance(52.0, 53.8, right=18, up=-16),
        Glance(97.0, 98.8, right=-22),
        Glance(137.0, 139.0, up=-12),
    ]
    set_pieces = [
        Closure(18.0, 0.08, 0.11, 0.12, depth=0.58),
        Closure(45.0, 0.08, 0.11, 0.12, depth=0.58),
        Closure(71.0, 0.12, 0.18, 0.24),
        Closure(79.2, 0.4, 1.6, 0.5, depth=0.58),  # The eyes narrow in the yawn.
        Closure(90.0, 0.14, 0.22, 0.22, depth=0.58),
        Closure(104.0, 0.25, 0.7, 0.35),
        Closure(116.0, 0.35, 0.7, 0.45, depth=0.58),
        Closure(127.0, 0.3, 1.3, 0.4),
        Closure(145.0, 0.4, 1.7, 0.25),
        Closure(158.0, 0.3, 1.0, 0.45),
        Closure(170.0, 0.45, 1.9, 0.4),
    ]
    taken = [*absences, *((closure.start, closure.end) for closure in set_pieces)]
    rng = np.random.default_rng(seed)
    blinks: list[Closure] = []
    start = 1.6
    while start < duration - 2:
        tired = float(np.interp(start, (50, 150), (0, 1)))
        phases = (np.array([0.07, 0.06, 0.13]) + tired * np.array([0.08, 0.11, 0.14])).tolist()
        blink = Closure(start, *(phase * rng.uniform(0.8, 1.2) for phase in phases))
        if all(blink.end < on - 1 or off + 1 < blink.start for on, off in taken):
            blinks.append(blink)
        start = blink.end + rng.uniform(1.6, 5.4) * (1 - 0.35 * tired)
    return Drive(
        duration,
        sorted([*set_pieces, *blinks]),
        absences,
        yawns=[(78.0, 83.0)],
        nods=[(145.3, 147.8)],
        glances=glances,
        droop=0.12,
        seed=seed,
    )
