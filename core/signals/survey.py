"""Finding the people in a recording, before it is measured."""

import numpy as np

from ..face.choice import DriverChoice
from ..face.seats import Seats, find_seats
from ..face.square import Square
from ..face.tracker import DriverTracker
from ..jobs import Job, Progress
from ..video.recording import Recording

SURVEY_SAMPLES = 8, 40
SURVEY_INTERVAL_S = 10


def survey_seats(recording: Recording, choice: DriverChoice | None = None) -> Job[Seats | None]:
    """Look at frames from all over the recording, since anyone may face away at its start."""
    count = int(np.clip(recording.times.duration / SURVEY_INTERVAL_S, *SURVEY_SAMPLES))
    # Any other frame costs the decoding of those since its keyframe.
    keyframes = recording.keyframes
    among = keyframes if len(keyframes) >= SURVEY_SAMPLES[0] else np.arange(len(recording.times))
    frames = np.unique(among[np.linspace(0, len(among) - 1, count).astype(int)]).tolist()
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        frames = sorted({*frames, choice.frame})
    tracker, sightings = DriverTracker(choice=choice), []
    with recording.luma_reader() as reader:
        for frame in frames:
            yield Progress("Finding the driver", len(sightings), len(frames))
            sightings.append(tracker.faces_in(reader.frame(frame)))
    return find_seats(sightings, recording.width, recording.height, choice)


def faces_at(recording: Recording, frame: int) -> Job[list[Square]]:
    """Everyone in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.luma_reader() as reader:
        return sorted(mesh.square for mesh in DriverTracker().faces_in(reader.frame(frame)))
