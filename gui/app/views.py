"""Change how the open drive's recording is read: which way up, which stream, and at what rate."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ...core.study import OpenedReview, open_with_view
from ...core.utils import Job
from ..dialogs import ask_for_new_rate, ask_for_stream
from ..session import Session
from ..widgets import Commands
from .navigator import Navigator


class ViewChanger:
    """Opens the review again with the change, since every panel holds the recording as it was."""

    def __init__(
        self,
        navigator: Navigator,
        parent: QWidget,
        start_opening: Callable[[Job[OpenedReview], Path], object],
    ) -> None:
        self._navigator, self._parent, self._start_opening = navigator, parent, start_opening
        navigator.page_changed.connect(self._follow_review)

    def bind_commands(self, commands: Commands) -> None:
        def can(test: Callable[[Session], object] = lambda _: True) -> Callable[[], bool]:
            return lambda: self._can_change() and bool(test(self._session))

        commands.bind("rotate_right", partial(self._turn, 90), enabled=can())
        commands.bind("rotate_left", partial(self._turn, -90), enabled=can())
        commands.bind(
            "choose_stream",
            lambda: ask_for_stream(self._parent, self._session, lambda n: self._reopen(stream=n)),
            enabled=can(lambda session: session.recording.stream_count > 1),
        )
        commands.bind(
            "frame_rate",
            lambda: ask_for_new_rate(self._parent, self._session, lambda r: self._reopen(fps=r)),
            enabled=can(lambda session: not session.recording.has_own_times),
        )

    @property
    def _session(self) -> Session:
        assert self._navigator.workspace
        return self._navigator.workspace.session

    def _can_change(self) -> bool:
        if not (review := self._navigator.review):
            return False
        return not (review.read_only or review.state.blind or review.state.signals.table_measure)

    def _turn(self, degrees: int) -> None:
        self._reopen(rotation=(self._session.recording.rotation + degrees) % 360)

    def _reopen(
        self, rotation: int | None = None, stream: int | None = None, fps: float | None = None
    ) -> None:
        state = self._session.review.state
        job = open_with_view(state, rotation, stream, fps)
        self._navigator.leave_review(lambda: self._start_opening(job, state.folder))

    def _follow_review(self) -> None:
        if workspace := self._navigator.workspace:
            session = workspace.session
            session.settled.connect(lambda: QTimer.singleShot(0, session, self._follow_rotation))

    def _follow_rotation(self) -> None:
        """Show the picture as the settings have it, after going back or measuring again."""
        review = self._navigator.review
        if review and review.state.rotation != self._session.recording.rotation:
            self._reopen()
