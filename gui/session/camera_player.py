"""Keep another camera's picture in step with the playhead."""

from PySide6.QtCore import QObject, Signal

from ...core.attachments import CameraView
from ...core.utils import LidwatchError
from .frame_worker import DisplayFrame, FrameRequest, FrameWorker
from .player import Player

BUDGET_BYTES = 90_000_000
"""For each camera's decoded frames: two seconds of 720p, so that stepping back is quick."""
STALE_S = 0.5


class CameraPlayer(QObject):
    """Decodes one camera on its own thread, so that it never holds up the driver's view.

    A picture that is ready first waits for the driver's, and both are painted together.
    """

    shown = Signal()

    def __init__(self, view: CameraView, player: Player, parent: QObject) -> None:
        super().__init__(parent)
        self.view = view
        self.decoded: DisplayFrame | None = None
        """The picture on screen, or None if the camera has none at this time."""
        self.error = ""
        self.held_s: float | None = None
        """A time of the drive that it stays on, while the user looks for the same moment."""
        self._player = player
        self._active = True
        self._request = FrameRequest(player.target, 1, False)
        self._asked_for: int | None = None
        self._ready: DisplayFrame | None = None
        self._look: object = None
        """What was last painted, so that a slower camera is not painted with every frame."""
        self._worker = FrameWorker(view.recording, None, self, BUDGET_BYTES)
        self._worker.decoded.connect(self._receive)
        self._worker.failed.connect(self._fail)
        player.requested.connect(self._follow)
        player.shown.connect(self._show)
        player.anticipated.connect(self._anticipate)
        self._follow(self._request)

    @property
    def due(self) -> int | None:
        """The camera's frame that belongs with the driver's frame on screen."""
        return self._frame_for(self._player.frame)

    @property
    def is_stale(self) -> bool:
        """Whether the picture is of quite another moment, as it is during a slow seek."""
        if self.decoded is None or (due := self.due) is None:
            return False
        starts = self.view.recording.times.starts
        limit_s = STALE_S * max(abs(self._player.rate), 1)
        return abs(starts[due] - starts[self.decoded.frame]) > limit_s

    def set_view(self, view: CameraView) -> None:
        """Use another alignment of the same camera."""
        self.view = view
        self._follow(self._request)

    def hold(self, drive_s: float | None) -> None:
        self.held_s = drive_s
        self._follow(self._request)

    def set_active(self, active: bool) -> None:
        """Decode nothing while the picture is hidden."""
        self._active = active
        self._follow(self._request)

    def close(self) -> None:
        self._player.requested.disconnect(self._follow)
        self._player.shown.disconnect(self._show)
        self._player.anticipated.disconnect(self._anticipate)
        self._worker.close()

    def _frame_for(self, drive_frame: int) -> int | None:
        held_s = self.held_s
        return self.view.frame_at(
            self._player.times.starts.item(drive_frame) if held_s is None else held_s
        )

    def _follow(self, request: FrameRequest) -> None:
        self._request, frame = request, self._frame_for(request.frame)
        if self._active and frame is not None and frame != self._asked_for:
            self._asked_for = frame
            self._worker.request(request._replace(frame=frame))
        self._show()

    def _anticipate(self, drive_frame: int) -> None:
        if self._active and (frame := self._frame_for(drive_frame)) is not None:
            self._worker.anticipate(frame)

    def _receive(self, decoded: DisplayFrame, _neighbours: object) -> None:
        self._ready, self.error = decoded, ""
        self._show()

    def _show(self) -> None:
        ready, due = self._ready, self.due
        if due is None:
            ready = None
        elif ready and due != ready.frame == self._frame_for(self._request.frame):
            ready = self.decoded
        self.decoded = ready
        if (look := (ready, due is None, self.is_stale)) != self._look:
            self._look = look
            self.shown.emit()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, LidwatchError):
            raise error
        self._ready = self._asked_for = self.decoded = None
        self.error = str(error)
        self.shown.emit()
