"""Detect that a recording has been moved, replaced or truncated since it was opened."""

from ...utils import LidwatchError, wrap_os_error
from ...video import Recording
from ...video.sources import JoinedDrive, VideoFile, fingerprint_file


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
