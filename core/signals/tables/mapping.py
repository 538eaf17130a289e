"""The mapping that says which columns of a table hold the time and the eyes."""

import csv
import io
import re
from dataclasses import dataclass, replace
from typing import Self

from ...utils import LidwatchError
from ...video.sources import FPS_RANGE
from ..signals import LidMeasure

TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6}
EYE_MEASURES = LidMeasure.EAR, LidMeasure.EYELID
EXAMPLE = "time_ms=Timestamp,eyelid=Right,eyelid=Left"
LEFT, RIGHT = (re.compile(rf"{side}|(^|[^a-z]){side[0]}($|[^a-z])") for side in ("left", "right"))


@dataclass(frozen=True)
class ColumnMapping:
    """The columns to read from a table. Those left empty are found by their usual names."""

    time: str = ""
    unit: str = "s"
    eyes: tuple[str, ...] = ()
    """The right eye first."""
    measure: LidMeasure = LidMeasure.EAR
    fps: float | None = None
    """The frame rate, for a table without a column of times."""
    face: int | None = None
    """OpenFace's face_id."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse text such as "time_ms=Timestamp,eyelid=Right,eyelid=Left"."""
        mapping = cls()
        for part in next(csv.reader([" ".join(text.lower().split())], skipinitialspace=True)):
            key, _, value = (word.strip() for word in part.partition("="))
            try:
                mapping = mapping._with(key, value)
            except ValueError:
                raise LidwatchError(
                    f"the mapping cannot have {part!r}: it takes time_s, time_ms, time_us or fps,"
                    f" ear or eyelid once or twice, and face, as in {EXAMPLE}"
                ) from None
        return mapping

    def __str__(self) -> str:
        """Format the mapping as `parse` reads it."""
        parts = [f"time_{self.unit}={self.time}"] if self.time else []
        parts += [f"{self.measure}={name}" for name in self.eyes]
        numbers = {"fps": self.fps, "face": self.face}
        parts += [f"{key}={value}" for key, value in numbers.items() if value is not None]
        csv.writer(text := io.StringIO()).writerow(parts)
        return text.getvalue().strip()

    def complete_from(self, header: list[str]) -> Self | None:
        """Fill the empty fields from a header. None if the header lacks a needed column."""
        mapping = self if self.time or self.fps else replace(self, time="time_s")
        if not self.eyes:
            for measure in EYE_MEASURES:
                if eyes := pick_eye_columns([name for name in header if name.startswith(measure)]):
                    mapping = replace(mapping, eyes=eyes, measure=measure)
        needed = filter(None, (mapping.time, *mapping.eyes))
        return mapping if mapping.eyes and set(needed) <= set(header) else None

    def _with(self, key: str, value: str) -> Self:
        timed, unit = self.time or self.fps, key.removeprefix("time_")
        if value and key.startswith("time_") and unit in TIME_UNITS_S and not timed:
            return replace(self, time=value, unit=unit)
        if key == "fps" and FPS_RANGE[0] <= float(value) <= FPS_RANGE[1] and not timed:
            return replace(self, fps=float(value))
        if key == "face":
            return replace(self, face=int(value))
        second = len(self.eyes) == 1 and key == self.measure
        if value and key in EYE_MEASURES and (second or not self.eyes):
            return replace(self, eyes=(*self.eyes, value), measure=LidMeasure(key))
        raise ValueError(key)


def pick_eye_columns(names: list[str]) -> tuple[str, ...]:
    """Order the names as right eye, left eye. Of more than two, exactly two must name a side."""
    if len(names) > 2:
        names = [name for name in names if LEFT.search(name) or RIGHT.search(name)]
        return pick_eye_columns(names) if len(names) == 2 else ()
    return tuple(sorted(names, key=lambda name: bool(LEFT.search(name))))
