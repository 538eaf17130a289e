"""Finding the people in a recording, before it is measured."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..face.choice import DriverChoice
from ..face.seats import Seats, find_seats
from ..face.square import Square
from ..face.tracker import DriverTracker
from ..jobs import Job, Progress
from ..video.recording import Recording

SURVEY_SAMPLES = 8, 40
SURVEY_INTERVAL_S = 15


def survey_seats(
    recording: Recording, choice: DriverChoice | None = None, workers: int = 1
) -> Job[Seats | None]:
    """Look at frames from all over the recording, since anyone may face away at its start."""
    count = int(np.clip(recording.times.duration / SURVEY_INTERVAL_S, *SURVEY_SAMPLES))
    # Any other frame costs the decoding of those since its keyframe.
    keyframes = recording.keyframes
    among = keyframes if len(keyframes) >= SURVEY_SAMPLES[0] else np.arange(len(recording.times))
    frames = np.unique(among[np.linspace(0, len(among) - 1, count).astype(int)]).tolist()
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        frames = sorted({*frames, choice.frame})
    trackers, sightings = [DriverTracker(choice=choice) for _ in range(workers)], []
    with recording.luma_reader() as reader, ThreadPoolExecutor(workers) as threads:
        for first in range(0, len(frames), workers):
            yield Progress("Finding the driver", first, len(frames))
            pictures = map(reader.frame, frames[first : first + workers])
            sightings += threads.map(DriverTracker.faces_in, trackers, pictures)
    return find_seats(sightings, recording.width, recording.height, choice)


def faces_at(recording: Recording, frame: int) -> Job[list[Square]]:
    """Everyone in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.luma_reader() as reader:
        return sorted(mesh.square for mesh in DriverTracker().faces_in(reader.frame(frame)))
