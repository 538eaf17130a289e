"""From a file's frames, seconds and clock times to the frames of one recording."""

from datetime import datetime, time
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...eyes.states import Interval
from ...review.state import ReviewState
from ...video.times import MAX_DURATION_S, format_timecode
from .contents import Extent, FileContents, FileFrames, WrittenTime
from .options import ImportOptions, TimeFormat

DAY_S = 86_400
SECONDS_OR_CLOCK = (
    "could be seconds or a clock time; name the column time_s or clock, or say which the times are"
)


class FrameLocator:
    def __init__(self, review: ReviewState, contents: FileContents, choices: ImportOptions) -> None:
        self.times = review.times
        self.cropped: set[str] = set()
        """The places in the file that lie, wholly or in part, outside the recording."""
        self.hit_trim = False
        """Whether anything lies in the start or the end that the review has trimmed off."""
        self.trim_slice = slice(review.trim_range[0], review.trim_range[1] + 1)
        self._trim_range = review.trim_range
        self._contents, self._options = contents, choices
        self._clock_start = choices.clock_start or review.clock_start
        self._middles = (self.times.starts + self.times.ends) / 2 + 1e-9  # Settles a tie.

    def locate(self, where: str, extent: Extent) -> Interval | None:
        """A stretch of time takes the frames whose middles it covers, which survives rounding."""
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

    def clip_to_trim(self, span: Interval | None) -> Interval | None:
        """The part that is not trimmed off."""
        if span is None:
            return None
        first, last = max(span[0], self._trim_range[0]), min(span[1], self._trim_range[1])
        self.hit_trim |= (first, last) != span
        return (first, last) if first <= last else None

    @cached_property
    def trimmed_at_export(self) -> NDArray[np.bool_]:
        """The frames that were trimmed off when the file was exported."""
        frames = np.arange(len(self.times)) - self._options.frame_offset
        unseen, kept = np.zeros(len(frames), bool), self._contents.trim_range
        if kept:
            at = frames if isinstance(kept, FileFrames) else self._middles - self._options.offset_s
            unseen |= (at < kept[0]) | (at > kept[1])
        for first, last in self._contents.trimmed:
            unseen[slice(*np.searchsorted(frames, (first, last + 1)))] = True
        return unseen

    def is_cut_by_trim(self, part: Interval, whole: Interval) -> bool:
        """Whether `part` is just what the file's trim left of `whole`."""
        if part == whole or not whole[0] <= part[0] <= part[1] <= whole[1]:
            return False
        seen = whole[0] + np.flatnonzero(~self.trimmed_at_export[whole[0] : whole[1] + 1])
        return len(seen) > 0 and (seen[0], seen[-1]) == part

    def to_elapsed_s(self, where: str, moment: WrittenTime) -> float:
        """Seconds from the first frame, before the offset."""
        if moment.unitless and moment.elapsed_s is not None:
            if self._options.time_format is not TimeFormat.CLOCK:
                if self._numbers_are_ambiguous:
                    raise self._contents.make_error(where, f"{moment.text} {SECONDS_OR_CLOCK}")
                return moment.elapsed_s
            if moment.time_of_day_s is None:
                raise self._contents.make_error(where, f"{moment.text} is not a clock time")
        if moment.date_time is None and (
            moment.time_of_day_s is None or self.time_format is TimeFormat.TIMECODE
        ):
            if moment.elapsed_s is not None:
                return moment.elapsed_s
            if self._options.time_format is TimeFormat.TIMECODE:
                raise self._contents.make_error(where, f"{moment.text} is not a timecode")
        if (time_s := self._clock_to_elapsed_s(moment)) is None:
            cause = f"{moment.text} is a clock time, so give the clock time of the first frame"
            raise self._contents.make_error(where, cause)
        return time_s

    def find_frame_before(self, where: str, time_s: float) -> int | None:
        """The last frame that was seen by then."""
        time_s += self._options.offset_s
        if not self._is_inside(time_s):
            return self._report_time_outside(where, time_s)
        return max(int(np.searchsorted(self._middles, time_s)) - 1, 0)

    @cached_property
    def time_format(self) -> TimeFormat | None:
        """How times that could be either timecodes or clock times are taken, if there are any."""
        either = [
            (row.where, side)
            for row in self._contents.ratings
            for side in (row.start, row.end)
            if isinstance(side, WrittenTime) and not side.unitless
            if None not in (side.elapsed_s, side.time_of_day_s)
        ]
        if self._options.time_format or not either:
            return self._options.time_format
        as_timecode = sum(self._fits(moment.elapsed_s) for _, moment in either)
        as_clock = sum(self._fits(self._clock_to_elapsed_s(moment)) for _, moment in either)
        # With no clock to try it against, 14:05 is as likely hours and minutes.
        if self._clock_start is None and either[0][1].text.count(":") == 1:
            as_clock = as_timecode
        if (as_timecode == len(either)) != (as_clock == len(either)):
            return TimeFormat.TIMECODE if as_timecode > as_clock else TimeFormat.CLOCK
        if as_timecode and as_clock:
            where, moment = either[0]
            cause = f"{moment.text} could be a timecode or a clock time; say which the times are"
            raise self._contents.make_error(where, cause)
        return TimeFormat.TIMECODE if as_timecode else TimeFormat.CLOCK

    @cached_property
    def _numbers_are_ambiguous(self) -> bool:
        """Whether the numbers that have no unit could as well be clock times in the drive."""
        sides = (side for row in self._contents.ratings for side in (row.start, row.end))
        numbers = [side for side in sides if isinstance(side, WrittenTime) and side.unitless]
        if self._options.time_format or any(number.time_of_day_s is None for number in numbers):
            return False
        fitting = [number for number in numbers if self._fits(self._clock_to_elapsed_s(number))]
        # One of 300, 600 and 900 may fit by chance, but hardly one written as 23.59.
        return len(fitting) == len(numbers) or any(not n.text.isdigit() for n in fitting)

    def _clock_to_elapsed_s(self, moment: WrittenTime) -> float | None:
        start = self._clock_start
        if start is None:
            return None
        if moment.date_time is not None:
            if moment.date_time.tzinfo and start.tzinfo:
                return (moment.date_time - start).total_seconds()
            return (
                moment.date_time.replace(tzinfo=None) - start.replace(tzinfo=None)
            ).total_seconds()
        start_s = (start - datetime.combine(start, time(), start.tzinfo)).total_seconds()
        time_s = (moment.time_of_day_s or 0) - start_s
        # The day that puts it nearest the drive, which may run past midnight.
        middle_s = self.times.duration / 2 - self._options.offset_s
        return time_s + DAY_S * round((middle_s - time_s) / DAY_S)

    def _fits(self, time_s: float | None) -> bool:
        return time_s is not None and self._is_inside(time_s + self._options.offset_s)

    def _is_inside(self, time_s: float) -> bool:
        """With a frame's grace, since programs differ on where a recording ends."""
        return -self.times.interval <= time_s <= self.times.duration + self.times.interval

    def _crop_frames(self, where: str, first: int, last: int) -> Interval | None:
        end = len(self.times) - 1
        if first < 0 or last > end:
            hint = "; if they are counted from 1, shift them by -1" if last == end + 1 else ""
            frame = first if first < 0 else max(first, end + 1)
            self._report_outside(
                where, f"frame {frame} is outside the recording's 0 to {end}{hint}"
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
