"""Show the eye state, EAR, PERCLOS, ORS and predictions of the frame on screen.

A missing value is shown as a dash with its reason, never as zero.
"""

import html
import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.eyes import LOWERING_KINDS, EyeState
from ...core.review import Prediction, ReviewState
from ...core.signals import LidMeasure
from ...core.sleepiness import IMPAIRMENT, MIN_USABLE_S, MIN_USABLE_SHARE, ORS, ors
from ..session import Session
from ..widgets import DIM, NO_VALUE, STATE_COLOURS, TEXT, CappedScrollArea, format_confidence

NOT_ANALYSED = "not analysed yet"
UNLIT = "unlit"
COMPUTING = "computing…"
ESTIMATE_TITLE = "ORS estimate"
BLIND = "hidden while\nworking blind"
COLUMNS = 2
ALWAYS_SHOWN = 4
CELL_LINES = 5
ROW_GAP = 6
VALUE_SCALE = 1.7


@dataclass(frozen=True)
class Readout:
    """A formatted value, and a note of up to two lines under it."""

    value: str
    note: str
    state: EyeState | None = None
    """The eye state whose colour the value takes."""


def read_eye_state(review: ReviewState, frame: int) -> Readout:
    """Return a frame's eye state, and whether the model or the reviewer set it."""
    state = EyeState(review.states[frame])
    if review.blind:
        if not review.corrected[frame]:
            return Readout(NO_VALUE, "not labelled yet")
        note = "by you"
    elif review.corrected[frame]:
        note = f"by the reviewer\nmodel: {EyeState(review.model.state[frame]).label}"
    elif state is EyeState.UNKNOWN:
        note = _name_unknown_time(review, frame) or _explain_unknown(review, frame)
    else:
        note = f"by the model\n{format_confidence(review.model.confidence[frame])} confidence"
    return Readout(state.label, note, state)


def read_ear(review: ReviewState, frame: int) -> Readout:
    """Return a frame's eye aspect ratio, and which eyes it comes from."""
    value = review.signals.ear[frame]
    if review.signals.table_measure == LidMeasure.AU45:
        return Readout(NO_VALUE, "no landmarks")
    if np.isnan(value):
        return Readout(NO_VALUE, _explain_unknown(review, frame))
    if review.blind:
        return Readout(f"{value:.3f}", "as measured")
    both = review.signals.visible[frame].all()
    kinds: dict[str | None, str] = {
        LidMeasure.EYELID: "\nlid distance",
        LidMeasure.CLOSURE: "\n1 less closure",
    }
    kind = kinds.get(review.signals.table_measure, "")
    return Readout(f"{value:.3f}", ("both eyes" if both else "one eye") + kind)


def read_perclos(review: ReviewState, frame: int) -> Readout:
    """Return PERCLOS over the window that ends at a frame, and its usable share."""
    if review.blind:
        return Readout(NO_VALUE, BLIND)
    frames = np.array([frame])
    value, usable = review.perclos(frames)[0], review.perclos_usable(frames)[0]
    if np.isnan(value):
        needed = f"{MIN_USABLE_SHARE:.0%}" if usable < MIN_USABLE_SHARE else f"{MIN_USABLE_S:g} s"
        return _read_missing(review, frame, f"needs {needed} usable", usable)
    window_s = min(review.definitions.perclos_window_s, round(review.times.ends[frame]))
    return Readout(f"{value:.1f}%", f"last {window_s:g} s\n{usable:.0%} usable")


def read_ors_estimate(review: ReviewState, frame: int) -> Readout:
    """Return the built-in ORS estimate at a frame, with the name of its level."""
    if review.blind:
        return Readout(NO_VALUE, BLIND)
    frames = np.array([frame])
    value, usable = float(review.estimated_ors(frames)[0]), review.ors_usable_share(frames)[0]
    if np.isnan(value):
        return _read_missing(review, frame, f"needs {ors.MIN_USABLE_S:g} s usable", usable)
    level, (low, high) = ors.nearest_level(value), review.estimated_ors_range(frames)[:, 0]
    note = f"{usable:.0%} usable"
    if ors.nearest_level(low) != ors.nearest_level(high):
        seen_s = review.findings.runs.usable.between(*review.trailing_windows(frames, ors.WINDOW_S))
        note = f"{low:.1f} to {high:.1f}, from {seen_s.item():.0f} s"
    return Readout(f"{value:.1f}", f"{level}: {ors.LEVELS[level]}\n{note}")


def read_prediction(review: ReviewState, prediction: Prediction, frame: int) -> Readout:
    """Return a model's value at a frame, without waiting for one that is not ready."""
    target, time_s = prediction.target, review.times.ends[frame]
    if prediction.error:
        return Readout(NO_VALUE, explain_model_error(prediction))
    if prediction.pending(time_s):
        return Readout(NO_VALUE, COMPUTING)
    value = prediction.cached_at(time_s).item()
    usable = review.prediction_usable_share(prediction, [frame]).item()
    if np.isnan(value):
        return _read_missing(review, frame, "too little data", usable)
    scale = f"from {target.low:g} to {target.high:g}"
    if target == ORS:
        level = ors.nearest_level(value)
        scale = f"{level}: {ors.LEVELS[level]}"
    elif target == IMPAIRMENT:
        scale = "over 0.5: impaired" if value > 0.5 else "up to 0.5: normal"
    return Readout(target.format_value(value), f"{scale}\n{usable:.0%} usable")


def explain_model_error(prediction: Prediction) -> str:
    """Return, in two short lines, why a model gives no predictions."""
    if prediction.model.predictor:
        return "the model cannot\nread this drive"
    return "the model is not\non this machine"


def read_eyes(review: ReviewState, frame: int) -> dict[str, Readout]:
    """Return the readouts of the frame itself, by title."""
    return {"Eye state": read_eye_state(review, frame), "EAR": read_ear(review, frame)}


def read_metrics(review: ReviewState, frame: int) -> dict[str, Readout]:
    """Return the readouts of the windows that end at a frame, by title."""
    readouts = {"PERCLOS": read_perclos(review, frame)}
    if not review.ors_prediction:
        readouts[ESTIMATE_TITLE] = read_ors_estimate(review, frame)
    return readouts | {
        each.ref.title: read_prediction(review, each, frame) for each in review.predictions
    }


def describe_frame(review: ReviewState, frame: int) -> str:
    """Return the model's state and the reviewer's for a frame, as a tooltip."""
    lines = [f"Frame {frame}"]
    if not review.blind:
        state, confidence = EyeState(review.model.state[frame]), review.model.confidence[frame]
        text = state.label
        if not review.signals.is_measured[frame]:
            text = NOT_ANALYSED
        elif not np.isnan(confidence):
            text += f", {format_confidence(confidence)} confidence"
        lines.append(f"Model: {text}")
    label = EyeState(review.states[frame]).label if review.corrected[frame] else "not labelled"
    return "\n".join([*lines, f"Reviewer: {label}"])


def _name_unknown_time(review: ReviewState, frame: int) -> str:
    """Say if a frame is trimmed off, or is in a possible microsleep or a look-down."""
    if not review.trim_range[0] <= frame <= review.trim_range[1]:
        return "trimmed off"
    event = review.events.at(frame)
    return event.kind.label if event and event.kind in LOWERING_KINDS else ""


def _read_missing(review: ReviewState, frame: int, why: str, usable: float) -> Readout:
    waiting = not review.signals.is_measured[frame]
    return Readout(NO_VALUE, NOT_ANALYSED if waiting else f"{why}\n{usable:.0%} usable")


def _explain_unknown(review: ReviewState, frame: int) -> str:
    if not review.signals.is_measured[frame]:
        return NOT_ANALYSED
    if review.blind:
        return "not measured"
    if review.signals.is_unlit[frame] and review.states[frame] != EyeState.UNKNOWN:
        return UNLIT
    if review.signals.table_measure and not review.signals.visible[frame].any():
        return "not in the table"
    return review.signals.footage.main_reason((frame, frame)).label


class ReadoutGrid(QWidget):
    """The readouts in two columns.

    They are painted as one widget, since labels would lay the window out again on every frame.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows = 0
        self._settled = session.review.state
        """What the metrics are read from. They take long after an edit, so they follow it later."""
        self.setAccessibleName("Readouts")
        session.player.shown.connect(self.update)
        session.changed.connect(self.update)
        session.predicted.connect(self._follow_review)
        session.drawn.connect(self._follow_review)
        self._follow_review()

    def read_values(self) -> dict[str, Readout]:
        state, frame = self._session.review.state, self._session.player.frame
        settled = self._settled if self._session.settle_timer.isActive() else state
        return read_eyes(state, frame) | read_metrics(settled, frame)

    def _follow_review(self) -> None:
        self._settled = self._session.review.state
        rows = math.ceil(
            (ALWAYS_SHOWN + len(self._session.review.state.other_predictions)) / COLUMNS
        )
        if rows != self._rows:
            self._rows = rows
            self.updateGeometry()
        models = (each.model for each in self._session.review.state.predictions)
        verdicts = (f"{model.ref.name}: {model.verdict}" for model in models if model.verdict)
        # Qt reads a tooltip as markup.
        self.setToolTip("".join(f"<p>{html.escape(verdict)}</p>" for verdict in verdicts))
        self.update()

    def minimumSizeHint(self) -> QSize:
        width = COLUMNS * self.fontMetrics().horizontalAdvance("needs 30 s usable")
        return QSize(width, self.height_for_rows(self._rows))

    def height_for_rows(self, rows: int) -> int:
        return rows * (CELL_LINES * self.fontMetrics().height() + ROW_GAP) - ROW_GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        line, width = self.fontMetrics().height(), (self.width() + 6) / COLUMNS
        large = QFont(self.font())
        large.setPointSizeF(VALUE_SCALE * large.pointSizeF())
        with QPainter(self) as painter:
            for index, (name, readout) in enumerate(self.read_values().items()):
                row, column = divmod(index, COLUMNS)
                x, y = column * width, row * (CELL_LINES * line + ROW_GAP)
                painter.setFont(self.font())
                painter.setPen(DIM)
                room = int(width) - 6
                title = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
                painter.drawText(QRectF(x, y, width, line), title)
                painter.drawText(QRectF(x, y + 2.7 * line, width, 2.3 * line), readout.note)
                painter.setFont(large)
                painter.setPen(TEXT if readout.state is None else STATE_COLOURS[readout.state])
                value_rect = QRectF(x, y + line, width, VALUE_SCALE * line)
                painter.drawText(value_rect, Qt.AlignmentFlag.AlignVCenter, readout.value)


class ScrolledReadouts(CappedScrollArea):
    """The readout grid, which scrolls if further models do not fit."""

    def __init__(self, readouts: ReadoutGrid) -> None:
        super().__init__(readouts, readouts.height_for_rows(1))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        return self._panel.minimumSizeHint()
