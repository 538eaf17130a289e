"""Open a review's footage, and detect that it has been moved, replaced or truncated since."""

from dataclasses import replace
from pathlib import Path

from ...utils import Job, LidwatchError, wrap_os_error
from ...video import FrameTimes, Recording
from ...video.sources import (
    JoinedDrive,
    NoFrameRateError,
    VideoFile,
    fingerprint_file,
    read_recording,
    restore_reviewed_times,
)
from .log import RecordingInfo


def read_reviewed_footage(
    path: Path, info: RecordingInfo, times: FrameTimes, index_in: Path
) -> Job[Recording]:
    """Open the stream of a recording that a review is of, at the rate that it was reviewed at."""
    try:
        recording = yield from read_recording(path, info.fps, review=index_in, stream=info.stream)
        return restore_reviewed_times(recording, times, info.fingerprint)
    except NoFrameRateError:
        # An earlier Lidwatch assumed a rate for a bare stream, which only the times record.
        fps = round(1 / times.interval, 6)
        return replace((yield from read_recording(path, fps)), fps=None)


class FootageMonitor:
    """Watches a recording's video files.

    Frames that are no longer there decode as black, which must not be taken for the footage.
    """

    def __init__(self, recording: Recording) -> None:
        parts = recording.parts if isinstance(recording, JoinedDrive) else (recording,)
        self._verified: dict[VideoFile, tuple[int, ...]] = {
            part: () for part in parts if isinstance(part, VideoFile)
        }

    def check(self) -> None:
        """Raise `LidwatchError` if a file has changed. Only a file that was touched is read."""
        for video, verified in self._verified.items():
            with wrap_os_error(video.path, "read"):
                status = video.path.stat()
            signature = status.st_size, status.st_mtime_ns, status.st_ino
            if signature != verified and fingerprint_file(video.path) != video.fingerprint:
                raise LidwatchError(
                    f"{video.path}: the file has changed since it was opened:"
                    " it has been replaced, cut short or added to; open it again"
                )
            self._verified[video] = signature
