"""Measure a recording's signals: segments run in parallel, and are joined in order.

Each segment starts knowing only the seats. If its tracking does not continue from the segment
before, its start is measured again from that one's last state. Segment boundaries depend on the
recording alone, so no result depends on the number of workers or on where an analysis was stopped.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import dropwhile, takewhile

import numpy as np

from ..video import ImageArray, Recording
from .changes import mark_changes
from .face.driver_choice import DriverChoice
from .face.seats import Seating
from .face.tracking import TrackerState
from .measurer_pool import MeasurerPool
from .picture_measures import find_region, measure_change
from .segments import MAX_SEGMENT_S, SegmentMeasurer, split_into_segments
from .store import StoredSignals

AROUND_PLAYHEAD_S, PLAYHEAD_LEAD_S = (-10.0, 30.0), 10.0
"""What is measured out of turn, once the playhead is this close to frames that are not measured."""

Playhead = Callable[[], int]
"""Returns the frame that the analyst is looking at. It is called from the job's thread."""


def measure_frames(
    recording: Recording,
    stored: StoredSignals,
    choice: DriverChoice | None = None,
    workers: int = 1,
    playhead: Playhead | None = None,
) -> Generator[int, None, None]:
    """Measure the frames that `stored` still lacks, yielding how many are done.

    The stretch round the `playhead` comes first. It is measured again in its turn, so where the
    analyst looked changes no final result.
    """
    provenance = stored.provenance
    seating = Seating.from_json(provenance)
    fresh = TrackerState(seating.seats)
    state = TrackerState.from_json(provenance["track"]) if stored.analysed else fresh
    last_image = _read_last_lit_frame(recording, stored)
    new_measurer = partial(SegmentMeasurer, recording, seating, choice)
    pool = MeasurerPool(new_measurer, workers, stored.analysed, len(recording.times))
    with closing(pool) as measurers:
        waiting, started = deque(split_into_segments(recording, stored.analysed)), deque()
        while waiting or started:
            if playhead:
                wanted = _find_wanted(recording, stored, waiting, playhead())
                early = [measurers.start(frames, fresh, counted=False) for frames in wanted]
                segments = []
                for future in early:
                    segments.append((yield from measurers.result(future)))
                for segment in segments:
                    stored.add_ahead(segment.frames.start, segment.columns)
            while waiting and len(started) <= pool.queue_length:
                started.append(measurers.start(waiting.popleft(), fresh))
            segment = yield from measurers.result(started.popleft())
            if stored.analysed and not segment.first_state.continues_from(state):
                segment = yield from measurers.result(measurers.retry(segment, state))
            if last_image is not None:
                images = last_image, segment.first_image
                face = find_region(segment.first_state.recent, last_image.shape)
                change = measure_change(images, face)
                segment.columns["picture_change"][segment.columns["unlit"].argmin()] = change[0]
            stored.extend(segment.columns)
            state, last_image = segment.last_state, segment.last_image
            provenance["track"] = state.to_json()
    mark_changes(stored)
    # A finished analysis needs nothing to resume from, only the seats found on the way.
    found = provenance.pop("track")["seats"]
    provenance["seats"] = provenance["seats"] or found
    provenance.pop("scene", None)


def _find_wanted(
    recording: Recording, stored: StoredSignals, waiting: Iterable[range], frame: int
) -> list[range]:
    """Return the waiting segments that should be measured out of turn, to show this frame."""
    starts, keyframes = recording.times.starts, recording.keyframes
    offsets_s = np.array([*AROUND_PLAYHEAD_S, PLAYHEAD_LEAD_S])
    first, stop, soon = np.searchsorted(starts, starts[frame] + offsets_s).tolist()
    keyframe = keyframes[np.searchsorted(keyframes, first, side="right") - 1]
    is_next = first <= stored.analysed
    is_hard_to_reach = starts[first] - starts[keyframe] > MAX_SEGMENT_S
    if is_next or is_hard_to_reach or np.isin(range(frame, soon), stored.ahead).all():
        return []
    reached = dropwhile(lambda frames: frames.stop <= first, waiting)
    near = takewhile(lambda frames: frames.start < stop, reached)
    return [frames for frames in near if frames.start not in stored.ahead]


def _read_last_lit_frame(recording: Recording, stored: StoredSignals) -> ImageArray | None:
    lit = np.flatnonzero(stored.columns["unlit"][: stored.analysed] == 0)
    if not len(lit):
        return None
    with recording.luma_reader() as reader:
        return reader.frame(int(lit[-1]))
