"""What drives the ORS estimate at the playhead, and how sure it is."""

from PySide6.QtCore import QTimer

from ...core.agreement.blind import is_blind
from ...core.sleepiness.explanation import DOUBTFUL_BELOW, Explanation, explain
from ...core.sleepiness.ors import LEVELS, nearest_level
from ..readings import ors_estimate
from ..session import Session
from ..text import label, short_time
from .parts import MARGINS, Panel

FOLLOW_MS = 150


class EstimatePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.heading = label(role="heading", wrap=True)
        self.terms = label(wrap=True)
        self.sureness = label(role="dim", wrap=True)
        self._column.setContentsMargins(*MARGINS)
        self._column.setSpacing(6)
        for part in self.heading, self.terms, self.sureness:
            self._column.addWidget(part)
        self._column.addStretch()
        # Laying text out on every frame would slow playback, and could not be read.
        self._soon = QTimer(self, singleShot=True, interval=FOLLOW_MS)
        self._soon.timeout.connect(self._follow)
        session.player.shown.connect(self._follow_soon)

    def refresh(self) -> None:
        frame = self._session.player.frame
        found = None if is_blind(self._review) else explain(self._review, frame)
        if found:
            self.heading.setText(
                f"ORS estimate {found.ors:.1f}: {LEVELS[nearest_level(found.ors)]}"
            )
        else:
            self.heading.setText("No ORS estimate")
        why_not = ors_estimate(self._review, frame).note
        self.terms.setText(_terms(found) if found else why_not.capitalize())
        self.sureness.setText(_sureness(found) if found else "")

    def _follow_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()


def _terms(found: Explanation) -> str:
    return "\n".join(
        f"+{points:.1f}  {term.name}: {measure:.1f} {term.unit}".replace(" %", "%")
        for term, measure, points in found.terms
    )


def _sureness(found: Explanation) -> str:
    return (
        f"{short_time(found.start_s)} to {short_time(found.end_s)},"
        f" {found.usable_s:.0f} of {found.end_s - found.start_s:.0f} s usable.\n"
        f"Unreviewed events under {DOUBTFUL_BELOW:.0%} sure: {found.doubtful}.\n"
        f"Range {found.low:.1f} to {found.high:.1f}, with the eyes open or closed in those events"
        " and in unknown frames. Never checked against observers."
    )
