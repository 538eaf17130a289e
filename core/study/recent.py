"""A review or a study that was open lately, and whether it would still open."""

from dataclasses import dataclass
from pathlib import Path

from ..review.blind import is_blind_folder
from ..review.storage.folder import locate_recording
from ..review.storage.log import ReviewLog
from ..utils.errors import LidwatchError


@dataclass(frozen=True)
class RecentItem:
    folder: str
    name: str
    fingerprint: str
    """Empty for a study."""
    summary: str
    last_open: str

    @property
    def main_folder(self) -> Path:
        """Blind labels lie inside the review that knows where the recording is."""
        folder = Path(self.folder)
        return folder.parent if is_blind_folder(folder) else folder

    def find_problem(self) -> str:
        """Why it will not open as it is, if so. A lost share can make this wait a long time."""
        folder = self.main_folder
        try:
            if not self.fingerprint:
                return "" if folder.is_dir() else "Folder not found"
            about = ReviewLog(folder).recording_info()
            if about is None:
                return "Review not found"
            return "" if locate_recording(folder, about).exists() else "Recording has moved"
        except (LidwatchError, OSError):
            return "Review cannot be read"
