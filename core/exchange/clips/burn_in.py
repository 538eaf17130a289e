"""Draw the burned-in band under a frame: the time, the eye state, the event and the EAR."""

from typing import NamedTuple

import cv2
import numpy as np

from ...eyes import STATE_COLOURS, EyeState
from ...review import ReviewState
from ...signals import LidMeasure
from ...utils import format_timecode, make_printable
from ...video import ImageArray
from ..provenance import list_marks

MIN_WIDTH, MIN_HEIGHT = 640, 360
BAND_HEIGHT = 122
"""This and the positions below are in pixels, and grow with a picture that is larger both ways."""
MARGIN, FIRST_LINE, SECOND_LINE, TRACE_TOP, TRACE_BOTTOM, STATES_BOTTOM = 10, 19, 35, 42, 90, 98
TRACE_LEFT, LAST_LINE = 44, 115
TRACE_HALF_WIDTH_S = 3.0
"""How far the trace runs either side of the frame."""
BACKGROUND, PLOT_BACKGROUND = (30, 33, 38), (18, 20, 23)
TEXT, DIM, WARNING = (226, 230, 234), (154, 163, 173), (240, 200, 90)
COLOURS = np.array([list(bytes.fromhex(STATE_COLOURS[s][1:])) for s in EyeState], np.uint8)
FONT = cv2.FONT_HERSHEY_SIMPLEX


class Caption(NamedTuple):
    """What the band says of the event that a clip shows."""

    event: str = ""
    length: str = ""


class BurnIn:
    """Adds the band under frames of one size. `size` is the result's width and height."""

    def __init__(self, review: ReviewState, width: int, height: int, with_driver_id: bool) -> None:
        self._review = review
        self._driver = _shorten(review.driver_id, 24) if with_driver_id else ""
        self._marks = ", ".join(list_marks(review)).lower()
        self._width = max(width, MIN_WIDTH)
        self._scale = max(min(width / MIN_WIDTH, height / MIN_HEIGHT), 1)
        self._right = self._width / self._scale - MARGIN
        self.size = self._width, height + self._to_pixels(BAND_HEIGHT)
        is_opening = review.signals.table_measure in (LidMeasure.EYELID, LidMeasure.CLOSURE)
        self._signal_name = "lids" if is_opening else "EAR"
        # One scale for the whole drive, so that its clips can be compared.
        ear = review.signals.ear[review.signals.ear > 0]
        self._max_ear = 1.15 * float(np.percentile(ear, 99)) if len(ear) else 0.4

    def __call__(self, image: ImageArray, frame: int, lit: int, caption: Caption) -> ImageArray:
        """Return a new RGB image with the band under `image`, which is of the frame `lit`."""
        height, width = image.shape[:2]
        canvas = np.zeros((self.size[1], self._width, 3), np.uint8)
        left = (self._width - width) // 2
        canvas[:height, left : left + width] = image
        band = canvas[height:]
        cv2.rectangle(band, (0, 0), self.size, BACKGROUND, cv2.FILLED)
        self._draw_labels(band, frame, lit, caption)
        self._draw_trace(band, frame)
        return canvas

    def _draw_labels(self, band: ImageArray, frame: int, lit: int, caption: Caption) -> None:
        review, right, middle = self._review, self._right, self._right / 2 - 25
        time_s, state = review.times.starts.item(frame), EyeState(review.states[frame])
        self._draw_text(band, format_timecode(time_s), MARGIN, FIRST_LINE, 0.5, TEXT)
        self._draw_text(band, f"frame {frame}", MARGIN, SECOND_LINE, 0.36, DIM)
        self._draw_text(band, state.label.upper(), middle, FIRST_LINE, 0.5, COLOURS[state].tolist())
        ear = review.signals.ear[lit]
        ear_text = (
            f"{self._signal_name} {ear:.2f}" if np.isfinite(ear) else f"no {self._signal_name}"
        )
        source = ", state set by reviewer" if review.corrected[frame] else ""
        self._draw_text(band, ear_text + source, middle, SECOND_LINE, 0.36, DIM)
        if review.clock_confirmed and (clock := review.clock_time(time_s)):
            self._draw_text(
                band, f"{clock:%Y-%m-%d %H:%M:%S}", right, FIRST_LINE, 0.5, TEXT, align_right=True
            )
        self._draw_text(band, self._marks, right, SECOND_LINE, 0.36, WARNING, align_right=True)
        event = ": ".join(filter(None, (_shorten(caption.event, 40), caption.length)))
        self._draw_text(band, event, MARGIN, LAST_LINE, 0.42, TEXT)
        self._draw_text(band, self._driver, right, LAST_LINE, 0.42, TEXT, align_right=True)

    def _draw_trace(self, band: ImageArray, frame: int) -> None:
        review, times = self._review, self._review.times
        columns = slice(self._to_pixels(TRACE_LEFT), self._to_pixels(self._right))
        plot = band[self._to_pixels(TRACE_TOP) : self._to_pixels(TRACE_BOTTOM), columns]
        height, width = plot.shape[:2]
        cv2.rectangle(plot, (0, 0), (width, height), PLOT_BACKGROUND, cv2.FILLED)
        column_s = times.starts[frame] + np.linspace(-TRACE_HALF_WIDTH_S, TRACE_HALF_WIDTH_S, width)
        frames = np.maximum(np.searchsorted(times.starts, column_s, side="right") - 1, 0)
        recorded = (column_s >= 0) & (column_s < times.ends[frames])
        states = band[self._to_pixels(TRACE_BOTTOM) : self._to_pixels(STATES_BOTTOM), columns]
        states[:] = np.where(recorded[:, None], COLOURS[review.states[frames]], PLOT_BACKGROUND)

        shown = np.arange(frames[0], frames[-1] + 1)
        shown = shown[~review.signals.is_unlit[shown]]
        x = (times.starts[shown] - column_s[0]) / (2 * TRACE_HALF_WIDTH_S) * width
        y = (1 - np.clip(review.signals.ear[shown] / self._max_ear, 0, 1)) * (height - 1)
        points, thickness = np.column_stack([x, y]), max(self._to_pixels(0.9), 1)
        breaks = np.isnan(y) | np.roll(times.hole_after[shown], 1)
        for segment in np.split(points, np.flatnonzero(breaks)):
            known = segment[np.isfinite(segment[:, 1])]
            if len(known):
                subpixel = (known * 16).round().astype(np.int32)
                cv2.polylines(plot, [subpixel], False, TEXT, thickness, cv2.LINE_AA, shift=4)
        playhead = COLOURS[review.states[frame]].tolist()
        cv2.line(plot, (width // 2, 0), (width // 2, height), playhead, thickness)
        for text, baseline in ((f"{self._max_ear:.2f}", 8), (self._signal_name, 28), ("0", 48)):
            self._draw_text(
                band, text, TRACE_LEFT - 5, TRACE_TOP + baseline, 0.33, DIM, align_right=True
            )

    def _draw_text(
        self,
        band: ImageArray,
        text: str,
        x: float,
        baseline: float,
        size: float,
        colour: tuple[int, ...],
        align_right: bool = False,
    ) -> None:
        scale, thickness = size * self._scale, max(round(2 * size * self._scale), 1)
        left = self._to_pixels(x)
        if align_right:
            left -= cv2.getTextSize(text, FONT, scale, thickness)[0][0]
        cv2.putText(
            band,
            text,
            (left, self._to_pixels(baseline)),
            FONT,
            scale,
            colour,
            thickness,
            cv2.LINE_AA,
        )

    def _to_pixels(self, units: float) -> int:
        return round(units * self._scale)


def _shorten(text: str, length: int) -> str:
    text = make_printable(text)
    return text if len(text) <= length else f"{text[: length - 3]}..."
