"""Measuring a recording, frame after frame."""

from collections.abc import Generator

import numpy as np

from ..face.choice import DriverChoice
from ..face.measure import FaceMeter
from ..face.seats import Seats, find_seats
from ..face.square import Square
from ..face.tracker import DriverTracker
from ..jobs import Job, Progress
from ..video.recording import Recording
from .signals import SHAPES
from .store import SignalTable

SURVEY_SAMPLES = 8, 40
SURVEY_INTERVAL_S = 10


def survey_seats(recording: Recording, choice: DriverChoice | None = None) -> Job[Seats | None]:
    """Look at frames from all over the recording, since anyone may face away at its start."""
    count = int(np.clip(recording.times.duration / SURVEY_INTERVAL_S, *SURVEY_SAMPLES))
    frames = np.unique(np.linspace(0, len(recording.times) - 1, count).astype(int)).tolist()
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        frames = sorted({*frames, choice.frame})
    tracker, sightings = DriverTracker(choice=choice), []
    with recording.reader(grey=True) as reader:
        for frame in frames:
            yield Progress("Finding the driver", len(sightings), len(frames))
            sightings.append(tracker.faces_in(reader.frame(frame)))
    return find_seats(sightings, recording.width, recording.height, choice)


def faces_at(recording: Recording, frame: int) -> Job[list[Square]]:
    """Everyone in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.reader(grey=True) as reader:
        return sorted(mesh.square for mesh in DriverTracker().faces_in(reader.frame(frame)))


def measure_frames(
    recording: Recording, table: SignalTable, choice: DriverChoice | None = None
) -> Generator[None, None, None]:
    """Fill the table from where it stops, pausing after each frame."""
    meter, starts = FaceMeter(), recording.times.starts
    meter.tracker.seats = Seats.from_json(table.origin["seats"])
    meter.tracker.choice = choice
    faces = table.columns["face"][: table.analysed]
    for last in np.flatnonzero(np.isfinite(faces[:, 0]))[-1:].tolist():
        meter.tracker.remember(Square(*faces[last].tolist()), starts.item(last))
    with recording.reader(grey=True) as reader:
        for frame, picture in enumerate(reader.frames(table.analysed), table.analysed):
            if measurement := meter.measure(picture, starts[frame]):
                table.set_geometry(frame, measurement.geometry)
                for name in (*SHAPES, "embedding"):
                    table.columns[name][frame] = getattr(measurement, name)
                if table.origin["seats"] is None:
                    table.origin["seats"] = Seats.to_json(meter.tracker.seats)
            table.analysed = frame + 1
            yield
