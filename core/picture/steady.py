"""Where to look for the eyes, without the tremor of the landmarks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..face.square import Square
from ..signals.store import FORMAT, SIGNALS_FILE
from ..system.arrays_file import CHUNK_ROWS
from ..video.times import FrameTimes

PLACE_S, SHAPE_S, FACE_S = 0.06, 0.4, 0.5
"""Deviations of the Gaussians that smooth the eyes' place, their size and roll, and the face."""
MOVE = 0.5
"""In eye widths. Frames whose eyes lie much further off show a move or a cut, not tremor."""
FACE_IN_EYES = 8.0
FACE_MOVE = 3.0
READ_ROWS = 16 * CHUNK_ROWS


@dataclass(frozen=True)
class EyePlaces:
    eyes: tuple[Square, Square]
    """Of one size and roll. The side is an eye's width."""
    face: Square
    seen_at: int
    """The frame that they are from: an earlier one where the face is lost."""


class EyeTrack:
    """Smoothing looks both ways in time, so it does not lag and needs no memory of the playhead."""

    def __init__(self, times: FrameTimes, eyes: NDArray[np.float32]) -> None:
        self._starts, self._eyes = times.starts, eyes
        self._seen = np.flatnonzero(np.isfinite(eyes[:, 0, 0] + eyes[:, 1, 0]))

    @classmethod
    def load(cls, folder: Path, times: FrameTimes) -> Self:
        eyes = np.full((len(times), 2, 4), np.nan, np.float32)
        with FORMAT.reading(folder / SIGNALS_FILE) as stored:
            # In pieces, because HDF5 serves one thread at a time and the playhead needs it too.
            for first in range(0, len(times), READ_ROWS):
                rows = stored.read("eyes", slice(first, first + READ_ROWS))
                eyes[first : first + len(rows)] = rows
        return cls(times, eyes)

    def at(self, frame: int) -> EyePlaces | None:
        """None until the face is first seen."""
        seen_so_far = int(self._seen.searchsorted(frame, "right"))
        if not seen_so_far:
            return None
        frame = int(self._seen[seen_so_far - 1])
        now = self._starts[frame]
        reach = self._starts.searchsorted([now - 3 * FACE_S, now + 3 * FACE_S])
        near = self._seen[slice(*self._seen.searchsorted(reach))]
        eyes, own = self._eyes[near].astype(float), self._eyes[frame]
        lag_s, middles = self._starts[near] - now, eyes[:, :, :2].mean(axis=1)
        away = np.hypot(*(middles - own[:, :2].mean(axis=0)).T) / max(own[:, 2].max(), 1)

        def mean(values: np.ndarray, deviation_s: float, move: float) -> np.ndarray:
            weights = np.exp(-((lag_s / deviation_s) ** 2 + (away / move) ** 2) / 2)
            return weights @ values / weights.sum()

        x0, y0, x1, y1 = mean(eyes[:, :, :2].reshape(-1, 4), PLACE_S, MOVE).tolist()
        # The wider eye gives the size, since a turn of the head narrows the far one.
        width = max(float(mean(eyes[:, :, 2], SHAPE_S, FACE_MOVE).max()), 1)
        roll = float(np.angle(mean(np.exp(1j * eyes[:, :, 3]), SHAPE_S, FACE_MOVE).sum()))
        x, y = mean(middles, FACE_S, FACE_MOVE).tolist()
        pair = Square(x0, y0, width, roll), Square(x1, y1, width, roll)
        return EyePlaces(pair, Square(x, y + width / 2, FACE_IN_EYES * width), frame)
