"""Show how well several raters' ORS agrees, and settle the periods on which they differ."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ....core.review.agreement import (
    RatingMatrix,
    RatingsByRater,
    accept_agreed_ratings,
    describe_ratings,
    format_level,
    format_rating_headline,
    format_score,
)
from ....core.signals import Interval
from ....core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ....core.utils import format_count
from ...session import Session, Viewport
from ...widgets import Commands, make_label
from .intervals import TEXT_MARGINS, IntervalPanel

WIDEST = {"From": "00:00:00", "Ratings": "0  0  0  0  0  0  0  0", "Settled": "Settled"}
LEVELS = LEVEL_DESCRIPTIONS[RatingScale.ORS]
LEVEL_BUTTON_WIDTH = 30


class RatersPanel(IntervalPanel):
    """Weighted kappa, each rater's concordance, and the periods that differ."""

    def __init__(self, session: Session, viewport: Viewport, ratings: RatingsByRater) -> None:
        super().__init__(session, viewport, "Periods that differ", WIDEST)
        self._ratings = ratings
        self._matrix = RatingMatrix.from_ratings(session.review.state, ratings)
        self._rows: list[int] = []
        self.headline, self.concordance = make_label(role="heading"), make_label(role="dim")
        for index, label in enumerate((self.headline, self.concordance)):
            label.setWordWrap(True)
            label.setContentsMargins(*TEXT_MARGINS)
            self._column.insertWidget(index, label)
        for level, description in LEVELS.items():
            button = self.add_button(str(level), partial(self.settle, level))
            button.setToolTip(f"Settle on ORS {level}: {description.lower()}")
            button.setStyleSheet("min-width: 0; padding-left: 0; padding-right: 0")
            button.setFixedWidth(LEVEL_BUTTON_WIDTH)
        self.accept = self.add_button("", self.accept_agreed)
        self.accept.setToolTip("Settle every period that all the raters rated the same")

    def bind_commands(self, commands: Commands) -> None:
        super().bind_commands(commands)
        scope = commands.new_scope(active=lambda: self.is_at_row and not self._session.range)
        for level in LEVELS:
            settle = partial(self.settle, level)
            scope.bind(f"rate_{level}", settle, enabled=self._session.is_editable)

    def settle(self, level: int) -> None:
        """Make a level the review's own rating of the selected period."""

        def change(row: int) -> str:
            self._review.rate(RatingScale.ORS, *self.intervals[row], level)
            return f"Settled the period from {self.format_start(row, 0)} on ORS {level}"

        self.decide(change)

    def accept_agreed(self) -> None:
        count = format_count(int(self._matrix.acceptable.sum()), "period")
        if self._session.try_change(lambda: accept_agreed_ratings(self._review, self._matrix)):
            self._session.announce_change(f"Settled {count} that the raters agree on")

    def find_intervals(self) -> Sequence[Interval]:
        self._matrix = matrix = RatingMatrix.from_ratings(self._review.state, self._ratings)
        scores = (f"{name} {format_score(s.value)}" for name, s in matrix.concordances().items())
        self.headline.setText(format_rating_headline(matrix))
        self.concordance.setText(f"Concordance: {', '.join(scores)}")
        section = describe_ratings(matrix)
        self.concordance.setToolTip("\n".join(section.sentences) if section else "")
        agreed = int(matrix.acceptable.sum())
        self.accept.setText(f"Accept {agreed:,} agreed")
        self.accept.setEnabled(bool(agreed) and self._session.is_editable())
        self._rows = np.flatnonzero(matrix.differing).tolist()
        return [matrix.periods[row] for row in self._rows]

    def get_cells(self, row: int) -> Sequence[str]:
        given, settled = self._matrix.values[self._rows[row]], self._matrix.settled[self._rows[row]]
        final = "" if math.isnan(settled) else format_level(settled)
        return self.format_start(row, 0), "  ".join(map(format_level, given)), final

    def describe(self, row: int | None) -> str:
        matrix = self._matrix
        differing = f"{len(self._rows):,} of {format_count(int(matrix.compared.sum()), 'period')}"
        progress = f"{differing} differ; {int(matrix.unsettled.sum()):,} left to settle."
        if row is None:
            return progress
        given = zip(matrix.raters, map(format_level, matrix.values[self._rows[row]]), strict=True)
        return f"{progress}\n{', '.join(map(' '.join, given))}"

    def is_waiting(self, row: int) -> bool:
        return math.isnan(self._matrix.settled[self._rows[row]])
