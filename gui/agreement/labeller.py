"""Labelling blind: the banner that says so, and the key that calls the rest open."""

from PySide6.QtCore import QObject

from ...core.agreement.blind import BlindReview
from ...core.eyes.states import Span
from ..bars import Commands
from ..panels.notices import Strip
from ..session import Session
from ..text import span_name

LONGEST_SKIP_S = 0.25
"""A longer jump of the playhead could pass over a whole blink unseen."""


class Labeller(QObject):
    def __init__(self, session: Session, review: BlindReview, commands: Commands) -> None:
        super().__init__(session)
        self._session, self._review = session, review
        self._watched: Span = session.player.target, session.player.target
        self._key = commands["rest_open"].shortcut().toString()
        self.banner = Strip("prompt", "Stop…", commands["blind"].trigger)
        session.player.shown.connect(self._follow)
        session.changed.connect(self._refresh)
        self._refresh()

    def rest_is_open(self) -> None:
        """In the range or, without one, in what was watched without a jump up to the playhead."""
        session = self._session
        span = session.range or (self._watched[0], session.player.frame)
        if self._review.labelled[span[0] : span[1] + 1].all():
            session.told.emit(f"Nothing is left to label on {span_name(span)}")
        elif session.attempt(lambda: self._review.rest_is_open(*span)):
            session.announce(f"Set the rest of {span_name(span)} to open")
            session.clear_range()

    def _follow(self) -> None:
        frame, starts = self._session.player.frame, self._session.times.starts
        first, last = self._watched
        beside = first - 1 <= frame <= last + 1
        near = starts[first] - LONGEST_SKIP_S <= starts[frame] <= starts[last] + LONGEST_SKIP_S
        self._watched = (min(first, frame), max(last, frame)) if beside or near else (frame, frame)

    def _refresh(self) -> None:
        self.banner.say(
            f"Labelling blind: {self._review.labelled_frames:,} of {len(self._review.times):,}"
            f" frames done."
            f"\nMark the blinks, then {self._key} sets the rest of what you watched to open."
        )
