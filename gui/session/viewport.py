"""Track the interval of time that the timeline shows."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ..widgets import Commands
from .session import Session

MIN_FRAMES = 12
INITIAL_SPAN_S = 60.0
CONTEXT_S = 1.0
LEAD = 0.15
"""Where the playhead lands, as a share of the view, when the view turns a page to follow it."""


class Viewport(QObject):
    """The visible interval, from `start_s` for `span_s` seconds. It follows the playhead."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._times = session.times
        self._player = session.player
        self._followed = 0
        self.start_s, self.span_s = 0.0, min(INITIAL_SPAN_S, session.times.duration)
        session.player.shown.connect(self._follow)

    @property
    def end_s(self) -> float:
        return self.start_s + self.span_s

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("zoom_in", partial(self.zoom, 1 / 2))
        commands.bind("zoom_out", partial(self.zoom, 2))
        commands.bind("zoom_all", self.show_all)

    def show(self, start_s: float, span_s: float) -> None:
        """Show an interval, moved and resized as needed to fit inside the recording."""
        span_s = self._clamp_span(span_s)
        start_s = min(max(start_s, 0), self._times.duration - span_s)
        if (start_s, span_s) != (self.start_s, self.span_s):
            self.start_s, self.span_s = start_s, span_s
            self.changed.emit()

    def restore(self, start_s: float, span_s: float) -> None:
        """Show an interval, and stay on it when the frame that has been asked for arrives."""
        self._followed = self._player.target
        self.show(start_s, span_s)

    def show_all(self) -> None:
        self.show(0, self._times.duration)

    def show_frames(self, first: int, last: int) -> None:
        """Centre a range of frames, with some context either side."""
        start_s, end_s = float(self._times.starts[first]), float(self._times.ends[last])
        margin_s = max(CONTEXT_S, (end_s - start_s) / 4)
        self.show(start_s - margin_s, end_s - start_s + 2 * margin_s)

    def pan(self, seconds: float) -> None:
        self.show(self.start_s + seconds, self.span_s)

    def centre_on(self, time_s: float) -> None:
        self.show(time_s - self.span_s / 2, self.span_s)

    def zoom(self, factor: float, about_s: float | None = None) -> None:
        """Scale the visible length by `factor`, about `about_s` or else about the playhead."""
        span_s = self._clamp_span(self.span_s * factor)
        if about_s is None:
            self.show(float(self._times.starts[self._player.target]) - span_s / 2, span_s)
        else:
            self.show(about_s - (about_s - self.start_s) * span_s / self.span_s, span_s)

    def _clamp_span(self, span_s: float) -> float:
        return min(max(span_s, MIN_FRAMES * self._times.interval), self._times.duration)

    def _follow(self) -> None:
        # Turning a page keeps the lanes still, and saves reducing them again on every frame.
        frame, last = self._player.frame, self._followed
        if last == self._player.target:
            return
        self._followed = frame
        start_s, end_s = float(self._times.starts[frame]), self._times.ends[frame]
        if frame != last and (end_s <= self.start_s or start_s >= self.end_s):
            place = LEAD if frame > last else 1 - LEAD
            self.show(start_s - place * self.span_s, self.span_s)
