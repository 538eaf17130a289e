"""Measuring a recording: its pieces side by side on threads, and then joined in order.

Each piece is begun as if nothing were known but the seats. If that does not carry on from the piece
before, it is measured again from there. So no result depends on the number of workers, or on
where an analysis was stopped.
"""

import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice

import cv2

from ..face.choice import DriverChoice
from ..face.seats import Seats
from ..face.track import Track
from ..video.recording import Recording
from .pieces import Piece, PieceMeter, pieces_of
from .store import SignalTable

REPORT_EVERY_S = 0.05


def measure_frames(
    recording: Recording, table: SignalTable, choice: DriverChoice | None = None, workers: int = 1
) -> Generator[int, None, None]:
    """Fill the table from where it stops, and tell how many frames have been measured."""
    cv2.setNumThreads(1)  # On patches this small, its own threads only get in the way.
    origin = table.origin
    fresh = Track(Seats.from_json(origin["seats"]))
    track = Track.from_json(origin["track"]) if table.analysed else fresh
    with closing(_Measurers(recording, choice, workers, table.analysed)) as measurers:
        waiting = (
            measurers.start(frames, fresh) for frames in pieces_of(recording, table.analysed)
        )
        started = deque(islice(waiting, workers))
        while started:
            started.extend(islice(waiting, 1))
            piece = yield from measurers.result(started.popleft())
            if table.analysed and not piece.opening.carries_on(track):
                piece = yield from measurers.result(
                    measurers.start(piece.frames, track, again=True)
                )
            table.extend(piece.columns)
            track = piece.closing
            origin["track"] = track.to_json()
    # A finished table needs no track to resume from, only the seats that were found on the way.
    origin["seats"] = origin.pop("track")["seats"]


class _Measurers:
    """Threads with a meter each, and the count of the frames that they have measured."""

    def __init__(
        self, recording: Recording, choice: DriverChoice | None, workers: int, done: int
    ) -> None:
        self._recording, self._choice, self._done = recording, choice, done
        self._threads = ThreadPoolExecutor(workers, "Measuring")
        self._meters: dict[int | None, PieceMeter] = {}
        self._counting = threading.Lock()
        self._stopped = False

    def close(self) -> None:
        self._stopped = True
        self._threads.shutdown(cancel_futures=True)
        for meter in self._meters.values():
            meter.close()

    def start(self, frames: range, track: Track, again: bool = False) -> Future[Piece]:
        return self._threads.submit(self._measure, frames, track, again)

    def result(self, future: Future[Piece]) -> Generator[int, None, Piece]:
        while True:
            finished = wait([future], REPORT_EVERY_S).done
            yield self._done
            if finished:
                return future.result()

    def _measure(self, frames: range, track: Track, again: bool) -> Piece:
        def advance(measured: int) -> None:
            if self._stopped:
                raise CancelledError
            with self._counting:
                self._done += 0 if again else measured

        # Second tries come one at a time and in order. With a reader of their own, none goes back,
        # which in a file with no keyframes would mean decoding from its start.
        user = None if again else threading.get_ident()
        if user not in self._meters:
            self._meters[user] = PieceMeter(self._recording, self._choice)
        return self._meters[user].measure(frames, track, advance)
