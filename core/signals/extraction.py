"""Measure a recording's signals: segments run in parallel, and are joined in order.

Each segment starts knowing only the seats. If its tracking does not continue from the segment
before, it is measured again from that one's last state. Segment boundaries depend on the recording
alone, so no result depends on the number of workers or on where an analysis was stopped.
"""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice

import numpy as np

from ..video import ImageArray, Recording
from .changes import mark_changes
from .face.driver_choice import DriverChoice
from .face.seats import Seating
from .face.tracking import TrackerState
from .measurer_pool import MeasurerPool
from .picture_measures import find_region, measure_change
from .segments import SegmentMeasurer, split_into_segments
from .store import StoredSignals


def measure_frames(
    recording: Recording,
    stored: StoredSignals,
    choice: DriverChoice | None = None,
    workers: int = 1,
) -> Generator[int, None, None]:
    """Measure the frames that `stored` still lacks, yielding how many are done."""
    provenance = stored.provenance
    seating = Seating.from_json(provenance)
    fresh = TrackerState(seating.seats)
    state = TrackerState.from_json(provenance["track"]) if stored.analysed else fresh
    last_image = _read_last_lit_frame(recording, stored)
    new_measurer = partial(SegmentMeasurer, recording, seating, choice)
    pool = MeasurerPool(new_measurer, workers, stored.analysed, len(recording.times))
    with closing(pool) as measurers:
        waiting = (
            measurers.start(frames, fresh)
            for frames in split_into_segments(recording, stored.analysed)
        )
        started = deque(islice(waiting, pool.queue_length))
        while started:
            started.extend(islice(waiting, 1))
            segment = yield from measurers.result(started.popleft())
            if stored.analysed and not segment.first_state.continues_from(state):
                segment = yield from measurers.result(
                    measurers.start(segment.frames, state, retry=True)
                )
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


def _read_last_lit_frame(recording: Recording, stored: StoredSignals) -> ImageArray | None:
    lit = np.flatnonzero(stored.columns["unlit"][: stored.analysed] == 0)
    if not len(lit):
        return None
    with recording.luma_reader() as reader:
        return reader.frame(int(lit[-1]))
