"""How often and how long the driver blinks, over the last minute."""

import numpy as np
from numpy.typing import NDArray

from ..events.events import Events, Kind, Status
from ..events.tally import Seconds
from .perclos import MIN_USABLE_S, MIN_USABLE_SHARE

WINDOW_S = 60.0


class BlinkTrend:
    """Of the standing blinks of every kind. Each belongs to the window in which it starts."""

    def __init__(self, events: Events) -> None:
        counted = (events.kind != Kind.YAWN) & (events.kind != Kind.NOD)
        counted &= events.status != Status.REJECTED
        self._start_s = events.start_s[counted]
        self._total_ms = np.append(0, np.cumsum(events.duration_ms[counted]))

    def per_minute(self, start_s: Seconds, end_s: Seconds, usable_share: Seconds) -> Seconds:
        """Per minute of usable time; NaN where there is too little, as for PERCLOS."""
        first, stop = self._rows(start_s, end_s)
        usable_s = usable_share * (end_s - start_s)
        enough = (usable_s >= MIN_USABLE_S) & (usable_share >= MIN_USABLE_SHARE)
        return 60 * (stop - first) / np.where(enough, usable_s, np.nan)

    def mean_ms(self, start_s: Seconds, end_s: Seconds) -> Seconds:
        first, stop = self._rows(start_s, end_s)
        count = np.where(stop > first, stop - first, np.nan)
        return (self._total_ms[stop] - self._total_ms[first]) / count

    def _rows(self, start_s: Seconds, end_s: Seconds) -> NDArray[np.intp]:
        return np.searchsorted(self._start_s, np.stack([start_s, end_s]) - 1e-6)
