"""Explain the ORS estimate and each model's prediction at the playhead, with their uncertainty."""

import math
import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ....core.review import (
    ORS_COLUMN,
    UNCERTAIN_BLINK_CONFIDENCE,
    OrsExplanation,
    Prediction,
    PredictionExplanation,
    explain_ors,
    explain_prediction,
)
from ....core.sleepiness import LEVELS, Target, nearest_level, ors
from ...session import Session
from ...viewer import COMPUTING, read_ors_estimate, read_prediction
from ...widgets import Commands, Tasks, format_time_range, make_label
from .base import MARGINS, AnnotationPanel

MAX_CONTRIBUTIONS = 4
FOLLOW_MS = 150
"""The shortest time between two refreshes as the playhead moves."""
Window = tuple[Prediction, int]
"""A prediction, and the index of one of its time windows."""


def describe_estimate(explanation: OrsExplanation) -> str:
    """List the points that each term adds to the ORS estimate."""
    return "\n".join(
        f"+{points:.1f}  {term.name}: {round(measure, 1):g} {term.unit}".replace(" %", "%")
        for term, measure, points in explanation.terms
        if points or term is not ors.TERMS[ors.FLOOR]
    )


def describe_estimate_confidence(explanation: OrsExplanation) -> str:
    """Say how much data the ORS estimate rests on, and how far it could be off."""
    doubtful, low, high = explanation.low_confidence_events, explanation.low, explanation.high
    return (
        f"{_describe_window(explanation)}\n"
        f"Unreviewed events under {UNCERTAIN_BLINK_CONFIDENCE:.0%} confidence: {doubtful}.\n"
        f"Range {low:.1f} to {high:.1f}, with the eyes open or closed in those events"
        " and in unknown frames, and allowing for what is unseen of 3 minutes."
        " Never checked against observers."
    )


def describe_prediction(explanation: PredictionExplanation, target: Target) -> str:
    """List the largest contributions to a prediction. The lines add up to its value."""
    attribution, decimals = explanation.attribution, max(target.decimals, 2)
    shown = [
        each
        for each in attribution.contributions[:MAX_CONTRIBUTIONS]
        if round(each.effect, decimals)
    ]
    lines = [f"{each.effect:+.{decimals}f}  {each.name}: {each.value}" for each in shown]
    if rest := round(
        explanation.value - attribution.baseline - sum(each.effect for each in shown), decimals
    ):
        lines.append(f"{rest:+.{decimals}f}  everything else")
    lines = [re.sub("^-", "\N{MINUS SIGN}", line) for line in lines]
    return "\n".join([f"From a baseline of {attribution.baseline:.{decimals}f}:", *lines])


def describe_prediction_confidence(explanation: PredictionExplanation, target: Target) -> str:
    """Say how much data a prediction rests on, and give its range."""
    attribution = explanation.attribution
    value_range = (
        f"{target.format_value(attribution.low)} to {target.format_value(attribution.high)}"
    )
    opening = "" if value_range in attribution.range_description else f"Range {value_range}. "
    return f"{_describe_window(explanation)}\n{opening}{attribution.range_description}"


def _describe_window(explanation: OrsExplanation | PredictionExplanation) -> str:
    return (
        f"{format_time_range(explanation.start_s, explanation.end_s)},"
        f" {explanation.usable_s:.0f} of {explanation.end_s - explanation.start_s:.0f} s usable."
    )


class ExplanationSection(QWidget):
    """The heading, verdict, contributions and confidence of one value."""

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
    """One section for ORS and one for each other model."""

    def __init__(self, session: Session, quiet_tasks: Tasks) -> None:
        super().__init__(session)
        self._quiet_tasks = quiet_tasks
        self._attributions: dict[Window, PredictionExplanation | None] = {}
        page = QWidget()
        self._stack = QVBoxLayout(page)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.addStretch()
        self.sections: dict[str, ExplanationSection] = {}
        """By the export column of their value."""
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

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("explain_ors", self.show_next)

    def show_next(self) -> None:
        """Show the panel or, if it is showing, scroll on a page, wrapping round."""
        bar = self._scrolled.verticalScrollBar()
        more = self.isVisible() and bar.value() < bar.maximum()
        bar.setValue(bar.value() + bar.pageStep() - self.fontMetrics().height() if more else 0)
        self.reveal()

    def refresh(self) -> None:
        frame, predictions = self._session.player.frame, self._review.state.predictions
        time_s = self._review.state.times.ends[frame]
        windows = [(each, each.rows_at(time_s).item()) for each in predictions]
        self._attributions = {
            each: self._attributions[each] for each in windows if each in self._attributions
        }
        if not self._review.state.ors_prediction:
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
        show = self.sections[ORS_COLUMN].set_texts
        if not self._review.state.blind and (explanation := explain_ors(self._review.state, frame)):
            heading = (
                f"ORS estimate {explanation.ors:.1f}: {LEVELS[nearest_level(explanation.ors)]}"
            )
            show(heading, describe_estimate(explanation), describe_estimate_confidence(explanation))
        else:
            show("No ORS estimate", read_ors_estimate(self._review.state, frame).note.capitalize())

    def _show_prediction(self, window: Window, frame: int) -> None:
        prediction, _ = window
        target, by = prediction.target, f"by {prediction.ref.name}"
        show = self._get_section(prediction.ref.column).set_texts
        verdict = (
            f"{prediction.model.verdict} {self._review.state.training_caveat(prediction)}".strip()
        )
        value = prediction.cached_at(self._review.state.times.ends[frame]).item()
        if math.isnan(value):
            why = prediction.error or read_prediction(self._review.state, prediction, frame).note
            show(f"No {target.name} {by}", why[0].upper() + why[1:], "", verdict)
            return
        heading = f"{target.name} {target.format_value(value)} {by}"
        if explanation := self._attributions.get(window):
            confidence = describe_prediction_confidence(explanation, target)
            show(heading, describe_prediction(explanation, target), confidence, verdict)
        else:
            show(heading, COMPUTING.capitalize(), "", verdict)
            self._request_attribution(window, frame)

    def _request_attribution(self, window: Window, frame: int) -> None:
        """Explain one window in the background, if no other is under way."""
        if self._quiet_tasks.running or window in self._attributions:
            return
        review = self._review.state
        task = self._quiet_tasks.call(
            "Explaining", lambda: (window, explain_prediction(review, window[0], frame))
        )
        task.succeeded.connect(self._receive_attribution)

    def _receive_attribution(self, answer: tuple[Window, PredictionExplanation | None]) -> None:
        self._attributions[answer[0]] = answer[1]
        self._follow()

    def _follow_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()
