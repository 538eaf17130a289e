"""Cut a recording into segments, and decode and measure one of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import cv2
import numpy as np

from ..video import ImageArray, Recording
from .face.driver_choice import DriverChoice
from .face.eye_net import EYE_MODEL
from .face.measurement import FaceMeasurer, SignalColumns
from .face.seats import Seating
from .face.tracking import TrackerState
from .picture_measures import (
    STROBE_CONTEXT,
    find_region,
    find_unlit,
    measure_brightness,
    measure_change,
)

SEGMENT_S = 5.0
"""A segment then runs on to the next keyframe, if that keeps it within `MAX_SEGMENT_S`."""
MAX_SEGMENT_S = 30.0
BATCH_S = 0.4
"""The mesh is fitted at least this often. At twice as long, closures were missed."""
MAX_BATCH_PIXELS = 60_000_000
"""A batch's images are in memory together, so large or fast footage has shorter batches."""
HELD_WHEN_UNLIT = "face", "eyes", "head_pose", "mouth", "brightness"
"""An unlit frame takes these from the lit one before it, so that a mask still covers the face."""


@dataclass(frozen=True, eq=False)
class Segment:
    """The signals of consecutive frames, and the tracker's states on the way."""

    frames: range
    columns: SignalColumns
    first_state: TrackerState
    """The tracker's state after the first lit frame."""
    states: dict[int, TrackerState]
    """Its state after each batch, by the number of the next frame."""
    first_image: ImageArray
    last_image: ImageArray
    """The first and the last lit frame, to measure the change from one segment to the next."""

    @property
    def last_state(self) -> TrackerState:
        return self.states[self.frames.stop]

    def with_start(self, start: "Segment") -> "Segment":
        """Return the segment with its first frames, or all of them, as `start` measured them."""
        if start.frames == self.frames:
            return start
        columns = {
            name: np.concatenate([start.columns[name], column[len(start.frames) :]])
            for name, column in self.columns.items()
        }
        return replace(self, columns=columns, first_state=start.first_state)


def split_into_segments(recording: Recording, first: int = 0) -> list[range]:
    """Split the frames from `first` on into segments, at keyframes where possible."""
    starts, keyframes = recording.times.starts, np.append(recording.keyframes, len(recording.times))
    edges = [first]
    while edges[-1] < len(starts):
        soonest, latest = np.searchsorted(starts, starts[edges[-1]] + [SEGMENT_S, MAX_SEGMENT_S])
        keyframe = keyframes[np.searchsorted(keyframes, soonest)]
        edges.append(int(keyframe if keyframe <= latest else soonest))
    return [range(*edge) for edge in pairwise(edges)]


def split_into_batches(recording: Recording, frames: range) -> list[range]:
    """Split a segment into the batches that are measured together."""
    ticks = (recording.times.starts[frames.start : frames.stop] + 1e-4) // BATCH_S
    ends = frames.start + np.flatnonzero(np.diff(ticks)) + 2
    max_frames = max(MAX_BATCH_PIXELS // (recording.width * recording.height), 1)
    return [
        range(start, min(start + max_frames, stop))
        for first, stop in pairwise(np.union1d([frames.start, frames.stop], ends).tolist())
        for start in range(first, stop, max_frames)
    ]


class SegmentMeasurer:
    """Decodes and measures segments. Only one thread may use it at a time."""

    def __init__(
        self,
        recording: Recording,
        seating: Seating,
        choice: DriverChoice | None = None,
        eye_model: str = EYE_MODEL,
    ) -> None:
        cv2.setNumThreads(1)  # On patches this small, its own threads only get in the way.
        self._recording = recording
        self._measurer = FaceMeasurer(seating, choice, eye_model)
        self._reader = recording.luma_reader()

    def close(self) -> None:
        self._reader.close()

    def measure(
        self,
        frames: range,
        state: TrackerState,
        advance: Callable[[int], None],
        until: Mapping[int, TrackerState] | None = None,
    ) -> Segment:
        """Measure the frames. `advance` gets the size of each batch, and may raise to cancel.

        `until` has the `states` of an earlier pass. Measuring stops where that pass caught up.
        """
        self._measurer.restart(state)
        starts, rows, lit_frames, states = self._recording.times.starts, [], [], {}
        first: tuple[TrackerState, ImageArray] | None = None
        previous: list[ImageArray] = []
        for batch, lit, images, brightness in self._read_lit_frames(frames):
            parts = [slice(0, len(lit))] if first else [slice(0, 1), slice(1, len(lit))]
            for part in (part for part in parts if lit[part]):
                row = self._measurer.measure(images[part], starts[lit[part]])
                state = self._measurer.tracker.state
                first = first or (state, images[0])
                face = find_region(state.recent, images[0].shape)
                change = measure_change((previous or images[:1]) + images[part], face)
                rows.append(row | {"picture_change": change, "brightness": brightness[part]})
                previous = images[part][-1:]
            lit_frames += lit
            images.clear()  # Or this batch would stay in memory while the next is decoded.
            advance(len(batch))
            states[batch.stop] = state
            earlier = until.get(batch.stop) if until else None
            if first and earlier and earlier.in_view and earlier.continues_from(state):
                frames = range(frames.start, batch.stop)
                break
        assert first, "the brightest frame is always lit"
        columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
        columns["picture_change"][0] = np.nan
        columns = _add_unlit_rows(columns, lit_frames, frames)
        return Segment(frames, columns, first[0], states, first[1], previous[0])

    def _read_lit_frames(
        self, frames: range
    ) -> Iterator[tuple[range, list[int], list[ImageArray], np.ndarray]]:
        """Yield each batch with its lit frames, their images and their brightness."""
        unread, ahead, levels = self._reader.frames(frames.start, frames.stop), [], []
        recording = self._recording
        for batch in split_into_batches(recording, frames):
            state = self._measurer.tracker.state
            face = state.last or (state.seats and state.seats.driver)
            region = find_region(face, (recording.height, recording.width))
            for image in islice(unread, len(batch) + STROBE_CONTEXT - len(ahead)):
                ahead.append(image)
                levels.append(measure_brightness(image, region))
            before = min(batch.start - frames.start, STROBE_CONTEXT)
            window = np.array(levels[batch.start - frames.start - before :])
            lit = np.flatnonzero(~find_unlit(window)[before : before + len(batch)])
            images = [ahead[row] for row in lit.tolist()]
            del ahead[: len(batch)]
            yield batch, (batch.start + lit).tolist(), images, window[before + lit]


def _add_unlit_rows(columns: SignalColumns, lit: list[int], frames: range) -> SignalColumns:
    """Spread the rows of the lit frames over all the frames."""
    unlit = ~np.isin(frames, lit)
    if unlit.any():
        rows = np.maximum(np.searchsorted(lit, frames, side="right") - 1, 0)
        columns = {name: column[rows] for name, column in columns.items()}
        for name in columns.keys() - HELD_WHEN_UNLIT:
            columns[name][unlit] = np.nan
    return columns | {"unlit": unlit.astype(float)}
