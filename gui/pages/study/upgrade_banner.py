"""Offer to measure again the drives of a study whose results an earlier Lidwatch made."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from ....core.study import Drive, get_metric
from ....core.study.batch import Backlog
from ....core.utils import format_count
from ...widgets import Banner


class UpgradeBanner(Banner):
    """Says how many of the listed drives have earlier results, which the totals include."""

    accepted = Signal()

    def __init__(self, backlog: Backlog) -> None:
        super().__init__("notice", "Measure again", lambda: self.accepted.emit())
        self._backlog = backlog
        self.offered: list[Drive] = []
        """The drives that can be measured again, and are not queued yet."""

    def show_drives(self, drives: Sequence[Drive]) -> None:
        earlier = [drive for drive in drives if get_metric(drive, "upgrade")]
        self.offered = [d for d in earlier if d.can_upgrade and d.recording not in self._backlog]
        self.button.setVisible(bool(self.offered))
        text = (
            f"The results of {format_count(len(earlier), 'drive')} are from an earlier Lidwatch,"
            " which can miss a sleeping driver and count a look down as a microsleep. They cannot"
            " be compared with newer ones. Measuring again keeps every correction."
        )
        if lacking := sum(drive.lacks_video for drive in earlier):
            text += f" For {lacking:,} of them, the recording must first be found."
        self.set_message(text if earlier else "")
