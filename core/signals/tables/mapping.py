"""The mapping that says which columns of a table hold the time and the eyes."""

import csv
import io
from dataclasses import dataclass, replace
from typing import Self

from ...utils import LidwatchError
from ...utils.tables import TIME_UNITS_S, NoHeaderError, tidy_name
from ...video import MAX_DURATION_S
from ...video.sources import FPS_RANGE
from ..signals import LidMeasure

EYE_MEASURES = LidMeasure.EAR, LidMeasure.EYELID, LidMeasure.CLOSURE
EXAMPLE = "time_ms=Timestamp,eyelid=Right,eyelid=Left"
NO_QUALITY = "none"


class MappingNeededError(NoHeaderError):
    """A table can be read in more than one way, so the user must say which."""


@dataclass(frozen=True)
class ColumnMapping:
    """The columns to read from a table. What is left empty is found from the table itself."""

    time: str = ""
    unit: str = ""
    """A key of `TIME_UNITS_S`."""
    eyes: tuple[str, ...] = ()
    """The right eye first."""
    measure: LidMeasure = LidMeasure.EAR
    fps: float | None = None
    """The frame rate, for a table without a column of times."""
    face: int | None = None
    """The face_id that OpenFace first gave the driver."""
    quality: tuple[str, ...] = ()
    """The columns that mark lost tracking: one for both eyes, one for each, or `NO_QUALITY`."""
    start: float | None = None
    """The time in the video, in seconds, of the table's first row."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse text such as "time_ms=Timestamp,eyelid=Right,eyelid=Left"."""
        mapping = cls()
        for part in next(csv.reader([tidy_name(text).lower()], skipinitialspace=True)):
            key, _, value = (word.strip() for word in part.partition("="))
            try:
                mapping = mapping._with(key, value)
            except ValueError:
                raise LidwatchError(
                    f"the mapping cannot have {part!r}: it takes time (or time_s, time_ms, time_us,"
                    " time_ns, time_ticks) or fps; ear, eyelid or closure once or twice; quality;"
                    f" start; and face, as in {EXAMPLE}"
                ) from None
        return mapping

    def __str__(self) -> str:
        """Format the mapping as `parse` reads it."""
        time_key = f"time_{self.unit}" if self.unit else "time"
        parts = [f"{time_key}={self.time}"] if self.time else []
        parts += [f"{self.measure}={name}" for name in self.eyes]
        parts += [f"quality={name}" for name in self.quality]
        numbers = {"fps": self.fps, "face": self.face, "start": self.start}
        parts += [f"{key}={value}" for key, value in numbers.items() if value is not None]
        csv.writer(text := io.StringIO()).writerow(parts)
        return text.getvalue().strip()

    @property
    def columns(self) -> list[str]:
        """Every column that the mapping names."""
        named = self.time, *self.eyes, *self.quality
        return [name for name in named if name and name != NO_QUALITY]

    def with_rate(self, fps: float | None) -> Self:
        """Return the mapping with a frame rate, unless it already says where the times are."""
        return self if self.time or self.fps or not fps else replace(self, fps=float(fps))

    def _with(self, key: str, value: str) -> Self:
        timed, (stem, _, unit) = self.time or self.fps, key.partition("_")
        if not value:
            raise ValueError(key)
        if stem == "time" and unit in ("", *TIME_UNITS_S) and not timed:
            return replace(self, time=value, unit=unit)
        if key == "fps" and FPS_RANGE[0] <= float(value) <= FPS_RANGE[1] and not timed:
            return replace(self, fps=float(value))
        if key == "face":
            return replace(self, face=int(value))
        if key == "start" and abs(float(value)) <= MAX_DURATION_S:
            return replace(self, start=float(value))
        if key == "quality" and len(self.quality) < 2:
            return replace(self, quality=(*self.quality, value))
        second = len(self.eyes) == 1 and key == self.measure
        if key in EYE_MEASURES and (second or not self.eyes):
            return replace(self, eyes=(*self.eyes, value), measure=LidMeasure(key))
        raise ValueError(key)
