"""An entry in the list of recently opened reviews and studies."""

from dataclasses import dataclass
from pathlib import Path

from ..review import is_blind_folder
from ..review.storage import ReviewLog, locate_recording
from ..utils import LidwatchError


@dataclass(frozen=True)
class RecentItem:
    """A recently opened review or study. The field names are stored in the preferences."""

    folder: str
    name: str
    fingerprint: str
    """The recording's fingerprint, or "" for a study."""
    summary: str
    last_open: str

    @property
    def main_folder(self) -> Path:
        """The folder that knows where the recording is: for a blind review, the one around it."""
        folder = Path(self.folder)
        return folder.parent if is_blind_folder(folder) else folder

    def find_problem(self) -> str:
        """Return why it would not open, or "". This can block for long on a lost network share."""
        folder = self.main_folder
        try:
            if not self.fingerprint:
                return "" if folder.is_dir() else "Folder not found"
            info = ReviewLog(folder).recording_info()
            if info is None:
                return "Review not found"
            return "" if locate_recording(folder, info).exists() else "Recording has moved"
        except (LidwatchError, OSError):
            return "Review cannot be read"
