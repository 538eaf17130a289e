"""Convert a file's frame numbers, seconds and clock times to frames of the recording."""

from datetime import datetime, time, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...review import ReviewState
from ...signals import Interval
from ...utils import format_timecode
from ...utils.tables import dates
from ...video import MAX_DURATION_S
from .contents import Extent, FileContents, FileFrames, WrittenTime
from .options import ImportOptions, TimeFormat

DAY_S = 86_400
SECONDS_OR_CLOCK = (
    "could be seconds or a clock time; name the column time_s or clock, or say which the times are"
)


class FrameLocator:
    """Locates the contents of one file in one recording, applying the user's offsets.

    In its methods, `where` is the place in the file that an error names.
    """

    def __init__(self, review: ReviewState, contents: FileContents, options: ImportOptions) -> None:
        self.times = review.times
        self.cropped: set[str] = set()
        """The places in the file that were wholly or partly outside the recording."""
        self.hit_trim = False
        """Whether anything in the file was outside the review's trim range."""
        self.compares_zones = False
        """Whether a time with a zone was compared with a clock that has none."""
        self.trim_slice = slice(review.trim_range[0], review.trim_range[1] + 1)
        self._trim_range = review.trim_range
        self._contents, self._options = contents, options
        self._clock_start = options.clock_start or review.clock_start
        self._middles = (self.times.starts + self.times.ends) / 2 + 1e-9  # Breaks a tie.

    def locate(self, where: str, extent: Extent) -> Interval | None:
        """Return the frames of a range, or None if cropping leaves none.

        A range of time takes the frames whose middles it covers, so that rounding does not shift
        it.
        """
        if extent[1] < extent[0]:
            raise self._contents.make_error(where, "it ends before it starts")
        if isinstance(extent, FileFrames):
            return self._crop_frames(
                where, *(frame + self._options.frame_offset for frame in extent)
            )
        start, end = (time_s + self._options.offset_s for time_s in extent)
        if not (self._is_inside(start) and self._is_inside(end)):
            self._report_time_outside(where, end if self._is_inside(start) else start)
            if end <= 0 or start >= self.times.duration:
                return None
        first, stop = np.searchsorted(self._middles, (start, end)).tolist()
        on_screen = self.times.frame_at((start + end) / 2)
        return (first, stop - 1) if stop > first else (on_screen, on_screen)

    def clip_to_trim(self, interval: Interval | None) -> Interval | None:
        """Return the part of an interval inside the review's trim range, or None."""
        if interval is None:
            return None
        first, last = max(interval[0], self._trim_range[0]), min(interval[1], self._trim_range[1])
        self.hit_trim |= (first, last) != interval
        return (first, last) if first <= last else None

    @cached_property
    def trimmed_at_export(self) -> NDArray[np.bool_]:
        """For each frame, whether it was trimmed off when the file was exported."""
        frames = np.arange(len(self.times)) - self._options.frame_offset
        outside, trim_range = np.zeros(len(frames), bool), self._contents.trim_range
        if trim_range:
            at = (
                frames
                if isinstance(trim_range, FileFrames)
                else self._middles - self._options.offset_s
            )
            outside |= (at < trim_range[0]) | (at > trim_range[1])
        for first, last in self._contents.trimmed:
            outside[slice(*np.searchsorted(frames, (first, last + 1)))] = True
        return outside

    def is_cut_by_trim(self, part: Interval, whole: Interval) -> bool:
        """Return whether `part` is exactly what the trim at export left of `whole`."""
        if part == whole or not whole[0] <= part[0] <= part[1] <= whole[1]:
            return False
        exported = whole[0] + np.flatnonzero(~self.trimmed_at_export[whole[0] : whole[1] + 1])
        return len(exported) > 0 and (exported[0], exported[-1]) == part

    def to_elapsed_s(self, where: str, written: WrittenTime) -> float:
        """Convert a written time to seconds from the first frame, before the offset is added."""
        if written.swapped_date_time and self._clock_start:
            if self._day_is_first is None:
                raise self._contents.make_error(where, f"{written.text} {dates.DAY_OR_MONTH}")
            if not self._day_is_first:
                written = written._replace(date_time=written.swapped_date_time)
        if written.unitless and written.elapsed_s is not None:
            if self._options.time_format is not TimeFormat.CLOCK:
                if self._numbers_are_ambiguous:
                    raise self._contents.make_error(where, f"{written.text} {SECONDS_OR_CLOCK}")
                return written.elapsed_s
            if written.time_of_day_s is None:
                raise self._contents.make_error(where, f"{written.text} is not a clock time")
        if written.date_time is None and (
            written.time_of_day_s is None or self.time_format is TimeFormat.TIMECODE
        ):
            if written.elapsed_s is not None:
                return written.elapsed_s
            if self._options.time_format is TimeFormat.TIMECODE:
                raise self._contents.make_error(where, f"{written.text} is not a timecode")
        if (time_s := self._clock_to_elapsed_s(written)) is None:
            cause = f"{written.text} is a clock time; give the clock time of the first frame"
            raise self._contents.make_error(where, cause)
        return time_s

    def find_frame_before(self, where: str, time_s: float) -> int | None:
        """Return the last frame shown by `time_s`, or None if that time is cropped."""
        time_s += self._options.offset_s
        if not self._is_inside(time_s):
            return self._report_time_outside(where, time_s)
        return max(int(np.searchsorted(self._middles, time_s)) - 1, 0)

    @cached_property
    def time_format(self) -> TimeFormat | None:
        """The format of times that could be timecodes or clock times, or None if there are none."""
        ambiguous = [
            (row.where, side)
            for row in self._contents.ratings
            for side in (row.start, row.end)
            if isinstance(side, WrittenTime) and not side.unitless
            if None not in (side.elapsed_s, side.time_of_day_s)
        ]
        if self._options.time_format or not ambiguous:
            return self._options.time_format
        as_timecode = sum(self._fits(written.elapsed_s) for _, written in ambiguous)
        as_clock = sum(self._fits(self._clock_to_elapsed_s(written)) for _, written in ambiguous)
        # With no clock to test it against, 14:05 may as well be hours and minutes.
        if self._clock_start is None and ambiguous[0][1].text.count(":") == 1:
            as_clock = as_timecode
        if (as_timecode == len(ambiguous)) != (as_clock == len(ambiguous)):
            return TimeFormat.TIMECODE if as_timecode > as_clock else TimeFormat.CLOCK
        if as_timecode and as_clock:
            where, written = ambiguous[0]
            cause = f"{written.text} could be a timecode or a clock time; say which the times are"
            raise self._contents.make_error(where, cause)
        return TimeFormat.TIMECODE if as_timecode else TimeFormat.CLOCK

    @cached_property
    def _day_is_first(self) -> bool | None:
        """How to read dates such as 3/4/2024, or None if the drive's clock does not tell."""
        sides = (side for row in self._contents.ratings for side in (row.start, row.end))
        texts = [side.text for side in sides if isinstance(side, WrittenTime) and side.date_time]
        start = self._clock_start
        clock = start and (start, start + timedelta(seconds=self.times.duration))
        return dates.settle_day_first(texts, clock)

    @cached_property
    def _numbers_are_ambiguous(self) -> bool:
        """Whether the unitless numbers could as well be clock times within the drive."""
        sides = (side for row in self._contents.ratings for side in (row.start, row.end))
        numbers = [side for side in sides if isinstance(side, WrittenTime) and side.unitless]
        if self._options.time_format or any(number.time_of_day_s is None for number in numbers):
            return False
        fitting = [number for number in numbers if self._fits(self._clock_to_elapsed_s(number))]
        # One of 300, 600 and 900 may fit by chance, but hardly one written as 23.59.
        return len(fitting) == len(numbers) or any(not n.text.isdigit() for n in fitting)

    def _clock_to_elapsed_s(self, written: WrittenTime) -> float | None:
        start = self._clock_start
        if start is None:
            return None
        if written.date_time is not None:
            self.compares_zones |= bool(written.date_time.tzinfo and not start.tzinfo)
            return dates.seconds_between(start, written.date_time)
        start_s = (start - datetime.combine(start, time(), start.tzinfo)).total_seconds()
        time_s = (written.time_of_day_s or 0) - start_s
        # Choose the day that puts it nearest the drive, which may run past midnight.
        middle_s = self.times.duration / 2 - self._options.offset_s
        return time_s + DAY_S * round((middle_s - time_s) / DAY_S)

    def _fits(self, time_s: float | None) -> bool:
        return time_s is not None and self._is_inside(time_s + self._options.offset_s)

    def _is_inside(self, time_s: float) -> bool:
        """Allow one frame's tolerance, since programs differ on where a recording ends."""
        return -self.times.interval <= time_s <= self.times.duration + self.times.interval

    def _crop_frames(self, where: str, first: int, last: int) -> Interval | None:
        end = len(self.times) - 1
        if first < 0 or last > end:
            hint = "; if they are counted from 1, shift them by -1" if last == end + 1 else ""
            frame = first if first < 0 else max(first, end + 1)
            self._report_outside(
                where, f"frame {frame} is outside the recording's frames 0 to {end}{hint}"
            )
        return (max(first, 0), min(last, end)) if last >= 0 and first <= end else None

    def _report_time_outside(self, where: str, time_s: float) -> None:
        length = format_timecode(self.times.duration)
        if time_s < 0:
            self._report_outside(where, f"it is {-time_s:g} s before the recording starts")
        else:
            shown = format_timecode(time_s) if time_s < MAX_DURATION_S else f"{time_s:g} s"
            self._report_outside(where, f"{shown} is after the recording's end at {length}")

    def _report_outside(self, where: str, cause: str) -> None:
        if not self._options.crop:
            raise self._contents.make_error(where, cause)
        self.cropped.add(where)
