"""What drives the ORS estimate and each trained model at the playhead, and how sure they are."""

import math

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ...core.agreement.blind import is_blind
from ...core.review.predicting.chosen import ORS_COLUMN
from ...core.review.predicting.prediction import Prediction
from ...core.sleepiness.explanation import Accounted, account_for, explain
from ...core.sleepiness.ors import LEVELS, nearest_level
from ..panels.readings import WORKING, ors_estimate, predicted
from ..session import Session
from ..tasks import Tasks
from ..text import label
from . import reasons
from .panel import MARGINS, Panel

FOLLOW_MS = 150

Window = tuple[Prediction, int]
"""A row of a prediction's grid."""


class Section(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = label(role="heading", wrap=True)
        self.verdict = label(wrap=True)
        self.terms = label(wrap=True)
        self.sureness = label(role="dim", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(*MARGINS)
        column.setSpacing(6)
        for part in self.heading, self.verdict, self.terms, self.sureness:
            column.addWidget(part)

    def say(self, heading: str, terms: str, sureness: str = "", verdict: str = "") -> None:
        self.heading.setText(heading)
        self.terms.setText(terms)
        self.sureness.setText(sureness)
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))


class EstimatePanel(Panel):
    def __init__(self, session: Session, quiet: Tasks) -> None:
        super().__init__(session)
        self._quiet = quiet
        self._accounts: dict[Window, Accounted | None] = {}
        page = QWidget()
        self._stack = QVBoxLayout(page)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.addStretch()
        self.sections: dict[str, Section] = {}
        """By column."""
        first = self._section(ORS_COLUMN)
        self.heading, self.terms, self.sureness = first.heading, first.terms, first.sureness
        self._scrolled = QScrollArea(widgetResizable=True)
        self._scrolled.setFrameShape(QFrame.Shape.NoFrame)
        self._scrolled.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scrolled.setWidget(page)
        self._column.addWidget(self._scrolled)
        # Laying text out on every frame would slow playback, and could not be read.
        self._soon = QTimer(self, singleShot=True, interval=FOLLOW_MS)
        self._soon.timeout.connect(self._follow)
        session.player.shown.connect(self._follow_soon)
        session.predicted.connect(self._follow_soon)

    def show_next(self) -> None:
        """Bring the panel forward or, if it is there, page on through it and round to the top."""
        bar = self._scrolled.verticalScrollBar()
        more = self.isVisible() and bar.value() < bar.maximum()
        bar.setValue(bar.value() + bar.pageStep() - self.fontMetrics().height() if more else 0)
        self.reveal()

    def refresh(self) -> None:
        frame, predictions = self._session.player.frame, self._review.predictions
        time_s = self._review.times.ends[frame]
        windows = [(each, each.rows_at(time_s).item()) for each in predictions]
        self._accounts = {each: self._accounts[each] for each in windows if each in self._accounts}
        if not self._review.ors_prediction:
            self._show_estimate(frame)
        for window in windows:
            self._show_prediction(window, frame)
        columns = {ORS_COLUMN, *(each.chosen.column for each in predictions)}
        for column, section in self.sections.items():
            section.setVisible(column in columns)

    def _section(self, column: str) -> Section:
        if column not in self.sections:
            self.sections[column] = Section()
            self._stack.insertWidget(self._stack.count() - 1, self.sections[column])
        return self.sections[column]

    def _show_estimate(self, frame: int) -> None:
        say = self.sections[ORS_COLUMN].say
        if not is_blind(self._review) and (found := explain(self._review, frame)):
            heading = f"ORS estimate {found.ors:.1f}: {LEVELS[nearest_level(found.ors)]}"
            say(heading, reasons.of_estimate(found), reasons.sureness_of_estimate(found))
        else:
            say("No ORS estimate", ors_estimate(self._review, frame).note.capitalize())

    def _show_prediction(self, window: Window, frame: int) -> None:
        prediction, _ = window
        target, by = prediction.target, f"by {prediction.chosen.name}"
        say = self._section(prediction.chosen.column).say
        verdict = f"{prediction.model.verdict} {prediction.caveat(self._review)}".strip()
        figure = prediction.ready(self._review.times.ends[frame]).item()
        if math.isnan(figure):
            why = prediction.fault or predicted(self._review, prediction, frame).note
            say(f"No {target.name} {by}", why[0].upper() + why[1:], "", verdict)
            return
        heading = f"{target.name} {target.words(figure)} {by}"
        if found := self._accounts.get(window):
            sureness = reasons.sureness_of_model(found, target)
            say(heading, reasons.of_model(found, target), sureness, verdict)
        else:
            say(heading, WORKING.capitalize(), "", verdict)
            self._ask(window, frame)

    def _ask(self, window: Window, frame: int) -> None:
        """One at a time. Each answer is followed by another look at where the playhead is."""
        if self._quiet.running or window in self._accounts:
            return
        review = self._review.snapshot()
        task = self._quiet.call(
            "Explaining", lambda: (window, account_for(review, window[0], frame))
        )
        task.succeeded.connect(self._take)

    def _take(self, answer: tuple[Window, Accounted | None]) -> None:
        self._accounts[answer[0]] = answer[1]
        self._follow()

    def _follow_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()
