"""Guide the work in a blind review: labelling eye states, or rating ORS period by period."""

from PySide6.QtCore import QObject

from ....core.review import find_unrated_periods, list_rating_periods
from ....core.signals import Interval
from ...session import Session
from ...widgets import Banner, Commands, format_frames

MAX_JUMP_S = 0.25
"""A longer jump of the playhead could pass over a whole blink unseen."""


class BlindLabeller(QObject):
    """Shows the progress of blind labelling, and tracks which frames were just watched."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__(session)
        self._session, self._review = session, session.review
        self._watched: Interval = session.player.target, session.player.target
        self._key = commands.key_of("rest_open")
        self.banner = Banner("prompt", "Stop…", commands["blind"].trigger)
        session.player.shown.connect(self._follow)
        session.changed.connect(self._refresh)
        self._refresh()

    def label_rest_open(self) -> None:
        """Set the unlabelled frames to open, in the range or as just watched.

        Without a range, that is what was watched without a jump, up to the playhead.
        """
        session = self._session
        interval = session.range or (self._watched[0], session.player.frame)
        if self._review.state.labelled[interval[0] : interval[1] + 1].all():
            session.message.emit(f"Nothing is left to label on {format_frames(interval)}")
        elif session.try_change(lambda: self._review.label_rest_open(*interval)):
            session.announce_change(f"Set the rest of {format_frames(interval)} to open")
            session.clear_range()

    def _follow(self) -> None:
        frame, starts = self._session.player.frame, self._session.times.starts
        first, last = self._watched
        beside = first - 1 <= frame <= last + 1
        near = starts[first] - MAX_JUMP_S <= starts[frame] <= starts[last] + MAX_JUMP_S
        self._watched = (min(first, frame), max(last, frame)) if beside or near else (frame, frame)

    def _refresh(self) -> None:
        state = self._review.state
        self.banner.set_message(
            f"Labelling blind: {state.labelled_frames:,} of {len(state.times):,} frames done."
            f" Mark the blinks, then {self._key} sets the rest of what you watched to open."
        )


class BlindRater(QObject):
    """Shows the progress of blind rating, and pauses at the end of each period that is unrated.

    Without the pause, a rating given a moment late would go to the next period.
    """

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__(session)
        self._session, self._player = session, session.player
        self._keys = f"{commands.key_of('rate_0')} to {commands.key_of('rate_4')}"
        self._unrated: list[Interval] = []
        self._previous = self._player.frame
        self.banner = Banner("prompt", "Stop…", commands["blind"].trigger)
        session.player.shown.connect(self._pause_at_end)
        session.changed.connect(self._refresh)
        session.appeared.connect(commands["next_unrated"].trigger)
        self._refresh()

    def _pause_at_end(self) -> None:
        previous, frame = self._previous, self._player.frame
        self._previous = frame
        passed = (last for first, last in self._unrated if first <= previous < last <= frame)
        if self._player.rate > 0 and (last := next(passed, None)) is not None:
            self._player.seek(last)
            self._session.message.emit(f"The period ends here. Rate it with {self._keys}")

    def _refresh(self) -> None:
        state = self._session.review.state
        self._unrated, periods = find_unrated_periods(state), len(list_rating_periods(state))
        rated = max(periods - len(self._unrated), 0)
        advice = f"Watch one, then press {self._keys}." if self._unrated else "Thank you."
        self.banner.set_message(
            f"{state.rater} is rating blind: {rated:,} of {periods:,} periods done. {advice}"
        )
