"""The signals read from a table, and aligning them with the frames of a video."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import LidwatchError, format_timecode
from ...video import MAX_DURATION_S, FrameTimes
from ..signals import LidMeasure
from ..specs import GEOMETRY
from ..store import StoredSignals
from .mapping import MappingNeededError

READING_TASK = "Reading the table"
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
    lead_rows: int = 0
    """How many empty rows were put before the table's first, to keep its frame numbers."""
    clock_start: datetime | None = None
    """The date and time of the first row."""
    is_dated: bool = False
    """Whether the times were dates, so that their zero says nothing about a video's start."""
    start_s: float | None = None
    """The time of the first row in the video, once it is placed by anything but its own times."""

    def __post_init__(self) -> None:
        if len(self.time_s) < 2:
            raise LidwatchError(f"{self.path}: has fewer than two rows of signals")
        times = self.times
        if not (
            MIN_INTERVAL_S <= times.interval <= MAX_INTERVAL_S and times.duration <= MAX_DURATION_S
        ):
            raise MappingNeededError(
                f"{self.path}: its rows are {times.interval:g} s apart over {times.duration:g} s,"
                " which cannot show blinks; if the times are not seconds, say so in a mapping"
            )

    @cached_property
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

    def to_stored_signals_on(self, times: FrameTimes) -> StoredSignals:
        """Convert to the signals of a review without video, whose times are already stored."""
        if len(times) == len(self.time_s):
            return self.to_stored_signals()
        # An earlier release counted from the first row, and kept the rows of events.
        columns = {name: rows for name, rows in self.columns.items() if name not in GEOMETRY}
        start_s = float(self.time_s[0] - self.time_s[self.lead_rows])
        return replace(self, columns=columns, start_s=start_s).to_stored_signals(times)

    def place_in(self, video: FrameTimes, clock_start: datetime | None) -> None:
        """Find where the table starts in its video. Raise if that cannot be told, or none fits.

        Its own times or frames count if they fit. A table on another clock starts with a video of
        its length, or else where the two clocks say.
        """
        if self.start_s is None and self.first_frame is None:
            first_s, last_s = self.time_s[[0, -1]]
            if self.is_dated or first_s < -MAX_OVERRUN_S or last_s > video.duration + MAX_OVERRUN_S:
                self.start_s = self._find_start(video, clock_start)
        self.match_frames(video)

    def _find_start(self, video: FrameTimes, clock_start: datetime | None) -> float:
        length_s = self.times.duration
        if abs(length_s - video.duration) <= MAX_OVERRUN_S:
            self.warnings.append(
                "The table has a clock of its own and the video's length, so its first row is"
                " taken for the video's first frame."
            )
            return 0
        if self.clock_start and clock_start:
            start_s = (self.clock_start - clock_start.replace(tzinfo=None)).total_seconds()
            if -length_s < start_s < video.duration:
                self.warnings.append(
                    f"By their clocks, the table starts {start_s:g} s into the video."
                )
                return start_s
        raise MappingNeededError(
            f"{self.path}: does not match this video: it lasts {format_timecode(length_s)} from"
            f" {self.time_s[0]:g} s, and the video {format_timecode(video.duration)}; if it is the"
            " right video, give the time in it of the table's first row in a mapping, as in start=0"
        )

    def match_frames(self, video: FrameTimes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the row for each frame of a video, and a mask of the frames that have one."""
        last, beyond_s = len(self.time_s) - 1, 0
        if self.first_frame is None or self.start_s is not None:
            shift_s = 0 if self.start_s is None else self.start_s - self.time_s[0]
            time_s = self.time_s + shift_s
            rows = np.interp(video.starts, time_s, np.arange(last + 1)).round().astype(np.intp)
            reach_s = 0.75 * max(video.interval, self.times.interval)
            known = np.abs(time_s[rows] - video.starts) <= reach_s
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
