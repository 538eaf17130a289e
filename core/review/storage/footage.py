"""Noticing that a recording has been moved, replaced or cut short since it was opened."""

from ...utils.errors import LidwatchError, wrap_os_error
from ...video.recording import Recording, VideoFile, fingerprint_file
from ...video.sources.joined import JoinedDrive


class FootageMonitor:
    """Frames that are no longer there decode as black, which must not pass for the footage."""

    def __init__(self, recording: Recording) -> None:
        parts = recording.parts if isinstance(recording, JoinedDrive) else (recording,)
        self._sound_at: dict[VideoFile, tuple[int, ...]] = {
            part: () for part in parts if isinstance(part, VideoFile)
        }

    def check(self) -> None:
        """Cheap for as long as no file is touched."""
        for video, sound_at in self._sound_at.items():
            with wrap_os_error(video.path, "read"):
                status = video.path.stat()
            state = status.st_size, status.st_mtime_ns, status.st_ino
            if state != sound_at and fingerprint_file(video.path) != video.fingerprint:
                raise LidwatchError(
                    f"{video.path}: the file has changed since it was opened:"
                    " it has been replaced, cut short or added to"
                )
            self._sound_at[video] = state
