"""The demo's own script."""

import numpy as np

from .script import Closure, Drive, Glance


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
