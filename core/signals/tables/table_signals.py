"""The signals read from a table, and aligning them with the frames of a video."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import LidwatchError, format_timecode
from ...video import MAX_DURATION_S, FrameTimes
from ..signals import LidMeasure
from ..specs import GEOMETRY
from ..store import StoredSignals

READING_TASK = "Reading the table"
PROGRESS_ROWS = 1000
MIN_INTERVAL_S, MAX_INTERVAL_S = 1e-4, 0.5
MAX_OVERRUN_S = 1.0
"""How far a table may run on after its video. Programs differ on where a file ends."""


@dataclass(eq=False)
class TableSignals:
    """The signals of a table, on its own times. Times that cannot show blinks are refused."""

    path: Path
    measure: LidMeasure
    time_s: NDArray[np.float64]
    """The table's own times, which rise strictly."""
    columns: dict[str, NDArray[Any]]
    """By their names in `specs.SIGNALS`, with a row for each time."""
    first_frame: int | None = None
    """The video frame of the first row, if the rows are consecutive frames."""
    provenance: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.time_s) < 2:
            raise LidwatchError(f"{self.path}: has fewer than two rows of signals")
        times = self.times
        if not (
            MIN_INTERVAL_S <= times.interval <= MAX_INTERVAL_S and times.duration <= MAX_DURATION_S
        ):
            raise LidwatchError(
                f"{self.path}: its rows are {times.interval:g} s apart over {times.duration:g} s,"
                " which cannot show blinks; if the times are not seconds, say so in a mapping"
            )

    @property
    def times(self) -> FrameTimes:
        """The rows' times, counted from the first."""
        return FrameTimes(self.time_s - self.time_s[0])

    def to_stored_signals(self, video: FrameTimes | None = None) -> StoredSignals:
        """Convert to a review's signals, on the video's frames if it has one."""
        provenance = {
            **self.provenance,
            "measure": self.measure,
            "first_time_s": float(self.time_s[0]),
        }
        if video is None:
            columns = {name: rows for name, rows in self.columns.items() if name not in GEOMETRY}
            return StoredSignals(self.times, provenance, columns, len(self.time_s))
        rows, known = self.match_frames(video)
        columns = {name: column[rows] for name, column in self.columns.items()}
        for column in columns.values():
            column[~known] = np.nan
        return StoredSignals(video, provenance, columns, len(video))

    def match_frames(self, video: FrameTimes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the row for each frame of a video, and a mask of the frames that have one."""
        last = len(self.time_s) - 1
        if self.first_frame is None:
            rows = np.interp(video.starts, self.time_s, np.arange(last + 1)).round().astype(np.intp)
            reach_s = 0.75 * max(video.interval, self.times.interval)
            known = np.abs(self.time_s[rows] - video.starts) <= reach_s
            beyond_s = self.time_s[-1] - video.duration
        else:  # By number, since OpenFace takes every video to have a steady rate.
            rows = np.arange(len(video)) - self.first_frame
            known = (rows >= 0) & (rows <= last)
            beyond_s = (last - rows[-1]) * video.interval
        if beyond_s > MAX_OVERRUN_S or not known.any():
            raise LidwatchError(
                f"{self.path}: does not match this video: it runs to"
                f" {format_timecode(self.time_s[-1])}, but the video has {len(video):,} frames in"
                f" {format_timecode(video.duration)}; choose the video that it was measured from"
            )
        return rows.clip(0, last), known
