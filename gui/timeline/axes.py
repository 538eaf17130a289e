"""The time axis."""

import math
from collections.abc import Iterator

from ..widgets.text import short_time

STEPS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
LEAST_SPACING = 80


def time_ticks(start_s: float, end_s: float, pixels: float) -> Iterator[tuple[float, str]]:
    """Round times and their labels, far enough apart to be read."""
    least_s = (end_s - start_s) * LEAST_SPACING / max(pixels, 1)
    step_s = next((step for step in STEPS_S if step >= least_s), 3600 * math.ceil(least_s / 3600))
    decimals = max(-math.floor(math.log10(step_s)), 0)
    for index in range(math.ceil(start_s / step_s), math.floor(end_s / step_s) + 1):
        yield index * step_s, short_time(index * step_s, decimals)
