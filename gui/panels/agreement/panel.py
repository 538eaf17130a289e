"""The Agreement tab: a page for each kind of second opinion that the review has."""

from typing import NamedTuple, Self

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from ....core.review import Review, has_blind_review
from ....core.review.agreement import (
    MicrosleepComparison,
    RatingsByRater,
    ReviewerComparison,
    load_ratings_by_rater,
)
from ...session import Session, Viewport
from ...widgets import Commands
from .eye_states import EyeStatesPanel
from .intervals import IntervalPanel
from .microsleeps import MicrosleepsPanel
from .raters import RatersPanel


class Opinions(NamedTuple):
    """All that others have said of a drive, blind."""

    microsleeps: MicrosleepComparison | None
    ratings: RatingsByRater
    eye_states: ReviewerComparison | None

    @classmethod
    def load(cls, review: Review) -> Self:
        """Read them from disk, which is too slow for the interface thread."""
        state = review.state
        eye_states = ReviewerComparison(review) if has_blind_review(review.folder) else None
        microsleeps = MicrosleepComparison.load(state, eye_states and eye_states.labels)
        judged = any(each.second_says is not None for each in microsleeps.list_closures(state))
        return cls(microsleeps if judged else None, load_ratings_by_rater(state), eye_states)


class AgreementPanel(QTabWidget):
    """The pages on microsleeps, ORS and eye states. Their bar is hidden if there is only one."""

    def __init__(
        self, session: Session, viewport: Viewport, commands: Commands, opinions: Opinions
    ) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setDrawBase(False)
        self.pages: dict[str, IntervalPanel] = {}
        if opinions.microsleeps:
            page = MicrosleepsPanel(session, viewport, commands, opinions.microsleeps)
            self.pages["Microsleeps"] = page
        if opinions.ratings:
            self.pages["ORS"] = RatersPanel(session, viewport, opinions.ratings)
        if opinions.eye_states:
            self.pages["Eye states"] = EyeStatesPanel(session, viewport, opinions.eye_states)
        for title, page in self.pages.items():
            self.addTab(page, title)
            page.bind_commands(commands)

    @property
    def page(self) -> IntervalPanel:
        """The page in front."""
        return self.pages[self.tabText(self.currentIndex())]

    @property
    def has_two_sides(self) -> bool:
        """Whether the page in front compares a first reviewer with a second."""
        return isinstance(self.page, MicrosleepsPanel | EyeStatesPanel)

    def next(self) -> None:
        self.page.step()

    def keep_first(self) -> None:
        if isinstance(self.page, MicrosleepsPanel | EyeStatesPanel):
            self.page.keep_first()

    def take_second(self) -> None:
        if isinstance(self.page, MicrosleepsPanel | EyeStatesPanel):
            self.page.take_second()
