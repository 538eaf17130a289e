"""A placeholder recording, for a review of signals that came without their video."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..images import DisplayFormat
from ..recording import DecodedFrame, Decoder, Recording
from ..times import FrameTimes

DISPLAY = DisplayFormat(
    (320, 180), 1.0, transposed=False, flip_x=False, flip_y=False, sensor_bits=None
)


class _BlankDecoder(Decoder):
    def close(self) -> None:
        pass

    def step_towards(self, number: int) -> DecodedFrame:
        return number, None


@dataclass(frozen=True, eq=False, kw_only=True)
class BlankRecording(Recording):
    """A recording of black frames. It reads no file, so the review outlives its table."""

    @classmethod
    def from_times(cls, path: Path, times: FrameTimes, fingerprint: str) -> Self:
        return cls(
            path=path.absolute(),
            times=times,
            synthetic=False,
            warnings=(),
            fingerprint=fingerprint,
            display=DISPLAY,
        )

    def decoder(self, threads: bool = True) -> Decoder:
        return _BlankDecoder()
