"""The explanation of a figure, in words.

What drives the ORS estimate and each trained model at the playhead, and how sure they are.
"""

import math
import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ....core.review.blind import is_blind
from ....core.review.explanation import (
    DOUBTFUL_BELOW,
    OrsExplanation,
    PredictionExplanation,
    explain_ors,
    explain_prediction,
)
from ....core.review.prediction import Prediction
from ....core.review.predictors import ORS_COLUMN
from ....core.sleepiness.ors import LEVELS, nearest_level
from ....core.sleepiness.predictor import Target
from ...session.session import Session
from ...viewer.readouts import COMPUTING, read_ors_estimate, read_prediction
from ...widgets.tasks import Tasks
from ...widgets.text import make_label, short_time
from .base import MARGINS, AnnotationPanel

MAX_CONTRIBUTIONS = 4


def describe_estimate(found: OrsExplanation) -> str:
    return "\n".join(
        f"+{points:.1f}  {term.name}: {measure:.1f} {term.unit}".replace(" %", "%")
        for term, measure, points in found.terms
    )


def describe_estimate_confidence(found: OrsExplanation) -> str:
    return (
        f"{_describe_window(found)}\n"
        f"Unreviewed events under {DOUBTFUL_BELOW:.0%} sure: {found.low_confidence_events}.\n"
        f"Range {found.low:.1f} to {found.high:.1f}, with the eyes open or closed in those events"
        " and in unknown frames. Never checked against observers."
    )


def describe_prediction(found: PredictionExplanation, target: Target) -> str:
    """The lines add up to the figure."""
    account, places = found.attribution, max(target.decimals, 2)
    shown = [
        each for each in account.contributions[:MAX_CONTRIBUTIONS] if round(each.effect, places)
    ]
    lines = [f"{each.effect:+.{places}f}  {each.name}: {each.value}" for each in shown]
    if rest := round(found.value - account.baseline - sum(each.effect for each in shown), places):
        lines.append(f"{rest:+.{places}f}  all else together")
    lines = [re.sub("^-", "\N{MINUS SIGN}", line) for line in lines]
    return "\n".join([f"From a baseline of {account.baseline:.{places}f}:", *lines])


def describe_prediction_confidence(found: PredictionExplanation, target: Target) -> str:
    account = found.attribution
    span = f"{target.format_value(account.low)} to {target.format_value(account.high)}"
    opening = "" if span in account.range_description else f"Range {span}. "
    return f"{_describe_window(found)}\n{opening}{account.range_description}"


def _describe_window(found: OrsExplanation | PredictionExplanation) -> str:
    return (
        f"{short_time(found.start_s)} to {short_time(found.end_s)},"
        f" {found.usable_s:.0f} of {found.end_s - found.start_s:.0f} s usable."
    )


FOLLOW_MS = 150

Window = tuple[Prediction, int]
"""A row of a prediction's grid."""


class ExplanationSection(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = make_label(role="heading", wrap=True)
        self.verdict = make_label(wrap=True)
        self.terms = make_label(wrap=True)
        self.confidence = make_label(role="dim", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(*MARGINS)
        column.setSpacing(6)
        for part in self.heading, self.verdict, self.terms, self.confidence:
            column.addWidget(part)

    def set_texts(self, heading: str, terms: str, confidence: str = "", verdict: str = "") -> None:
        self.heading.setText(heading)
        self.terms.setText(terms)
        self.confidence.setText(confidence)
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))


class ExplanationPanel(AnnotationPanel):
    def __init__(self, session: Session, quiet: Tasks) -> None:
        super().__init__(session)
        self._quiet = quiet
        self._attributions: dict[Window, PredictionExplanation | None] = {}
        page = QWidget()
        self._stack = QVBoxLayout(page)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.addStretch()
        self.sections: dict[str, ExplanationSection] = {}
        """By column."""
        first = self._get_section(ORS_COLUMN)
        self.heading, self.terms, self.confidence = first.heading, first.terms, first.confidence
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
        self._attributions = {
            each: self._attributions[each] for each in windows if each in self._attributions
        }
        if not self._review.ors_prediction:
            self._show_estimate(frame)
        for window in windows:
            self._show_prediction(window, frame)
        columns = {ORS_COLUMN, *(each.ref.column for each in predictions)}
        for column, section in self.sections.items():
            section.setVisible(column in columns)

    def _get_section(self, column: str) -> ExplanationSection:
        if column not in self.sections:
            self.sections[column] = ExplanationSection()
            self._stack.insertWidget(self._stack.count() - 1, self.sections[column])
        return self.sections[column]

    def _show_estimate(self, frame: int) -> None:
        say = self.sections[ORS_COLUMN].set_texts
        if not is_blind(self._review) and (found := explain_ors(self._review, frame)):
            heading = f"ORS estimate {found.ors:.1f}: {LEVELS[nearest_level(found.ors)]}"
            say(heading, describe_estimate(found), describe_estimate_confidence(found))
        else:
            say("No ORS estimate", read_ors_estimate(self._review, frame).note.capitalize())

    def _show_prediction(self, window: Window, frame: int) -> None:
        prediction, _ = window
        target, by = prediction.target, f"by {prediction.ref.name}"
        say = self._get_section(prediction.ref.column).set_texts
        verdict = f"{prediction.model.verdict} {prediction.caveat(self._review)}".strip()
        figure = prediction.cached_at(self._review.times.ends[frame]).item()
        if math.isnan(figure):
            why = prediction.error or read_prediction(self._review, prediction, frame).note
            say(f"No {target.name} {by}", why[0].upper() + why[1:], "", verdict)
            return
        heading = f"{target.name} {target.format_value(figure)} {by}"
        if found := self._attributions.get(window):
            sureness = describe_prediction_confidence(found, target)
            say(heading, describe_prediction(found, target), sureness, verdict)
        else:
            say(heading, COMPUTING.capitalize(), "", verdict)
            self._request_attribution(window, frame)

    def _request_attribution(self, window: Window, frame: int) -> None:
        """One at a time. Each answer is followed by another look at where the playhead is."""
        if self._quiet.running or window in self._attributions:
            return
        review = self._review.snapshot()
        task = self._quiet.call(
            "Explaining", lambda: (window, explain_prediction(review, window[0], frame))
        )
        task.succeeded.connect(self._receive_attribution)

    def _receive_attribution(self, answer: tuple[Window, PredictionExplanation | None]) -> None:
        self._attributions[answer[0]] = answer[1]
        self._follow()

    def _follow_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()
