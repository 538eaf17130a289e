"""The eye states and the events as a small picture: one pixel across for each column.

What the bands say of the frame under the pointer.
"""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from ...core.events.events import Event, EventKind, Events, EventStatus
from ...core.eyes.states import EyeState
from ...core.review.queue.queue import reviewed_intervals
from ...core.review.review import Review
from ...core.signals.imaging.pixel_columns import PixelColumns
from ..widgets.text import format_confidence, format_duration_ms
from ..widgets.theme import BORDER, CORRECTED, DIM, GESTURE, STATE_COLOURS, TEXT, with_alpha

ROWS = 24
EVENT_ROWS = slice(1, 4)
CORRECTED_ROWS = slice(22, 24)
FULLY_OPEN_ROWS = slice(15, 17)
GESTURE_ROWS = {EventKind.YAWN: slice(3, 10), EventKind.NOD: slice(14, 21)}
# Painted in this order. Height tells the states apart as well as colour does, and a column
# that holds several shows them all, so that no blink hides behind its open neighbours.
STATE_ROWS = {
    EyeState.UNKNOWN: slice(6, 21),
    EyeState.CLOSED: slice(6, 21),
    EyeState.PARTIAL: slice(13, 21),
    EyeState.OPEN: slice(18, 21),
}
MODEL_ROWS = {
    EyeState.UNKNOWN: slice(2, 22),
    EyeState.CLOSED: slice(2, 22),
    EyeState.PARTIAL: slice(11, 22),
    EyeState.OPEN: slice(18, 22),
}
REVIEWED_ROWS = slice(0, 3)
UNKNOWN_ALPHA = 90
FAINTEST_ALPHA = 100
FULL_STRENGTH_SHARE = 0.5

BandImage = NDArray[np.uint8]


def render_state_band(review: Review, columns: PixelColumns) -> BandImage:
    """RGBA rows, from the top: the events, the states, and the mark of corrected frames."""
    picture = np.zeros((ROWS, len(columns), 4), np.uint8)
    for state, rows in STATE_ROWS.items():
        if state is EyeState.UNKNOWN:
            _paint(picture[rows], _find_unknown_columns(review, columns), _unknown_colour())
            continue
        marked = _mask_state(review.states, state, columns)
        _paint(picture[rows], columns.any_marked(marked), STATE_COLOURS[state])
        if state is EyeState.CLOSED:
            # Far out nearly every column holds a blink; its strength tells how much is closed.
            share = columns.marked_share(marked)
            strength = np.interp(share, (0, FULL_STRENGTH_SHARE), (FAINTEST_ALPHA, 255))
            closed = (share > 0) & ~columns.empty
            picture[rows, closed, 3] = strength[closed]
    _paint(picture[CORRECTED_ROWS], columns.any_marked(review.corrected), CORRECTED)
    first, last = np.array(review.settings.fully_open, np.intp).reshape(-1, 2).T
    marked = columns.covered_by(review.times.starts[first], review.times.ends[last])
    _paint(picture[FULLY_OPEN_ROWS], marked, TEXT)

    events = _select_visible_events(review, columns)
    standing = events.status != EventStatus.REJECTED
    for chosen, colour in (
        (~standing, BORDER),
        (standing, DIM),
        (standing & (events.kind == EventKind.MICROSLEEP), STATE_COLOURS[EyeState.CLOSED]),
    ):
        covered = columns.covered_by(events.start_s[chosen], events.end_s[chosen])
        _paint(picture[EVENT_ROWS], covered, colour)
    return picture


def render_model_band(review: Review, columns: PixelColumns) -> BandImage:
    """RGBA rows: the states as the model has them, whatever the reviewer has set."""
    picture = np.zeros((ROWS, len(columns), 4), np.uint8)
    analysed = columns.first < review.signals.analysed
    for state, rows in MODEL_ROWS.items():
        colour = (
            _unknown_colour()
            if state is EyeState.UNKNOWN
            else with_alpha(STATE_COLOURS[state], 170)
        )
        _paint(
            picture[rows],
            columns.any_marked(_mask_state(review.model.state, state, columns)) & analysed,
            colour,
        )
    return picture


def render_label_band(
    states: NDArray[np.int8], labelled: NDArray[np.bool_], columns: PixelColumns
) -> BandImage:
    """RGBA rows: someone's labels, and nothing where they gave none."""
    picture = np.zeros((ROWS, len(columns), 4), np.uint8)
    for state, rows in MODEL_ROWS.items():
        marked = _mask_state(states, state, columns)
        marked[columns.frames] &= labelled[columns.frames]
        colour = _unknown_colour() if state is EyeState.UNKNOWN else STATE_COLOURS[state]
        _paint(picture[rows], columns.any_marked(marked), colour)
    return picture


def render_event_band(review: Review, columns: PixelColumns) -> BandImage:
    """RGBA rows: yawns above and nods below."""
    picture, events = (
        np.zeros((ROWS, len(columns), 4), np.uint8),
        _select_visible_events(review, columns),
    )
    rejected = events.status == EventStatus.REJECTED
    for kind, rows in GESTURE_ROWS.items():
        for status, colour in ((rejected, BORDER), (~rejected, GESTURE)):
            chosen = status & (events.kind == kind)
            covered = columns.covered_by(events.start_s[chosen], events.end_s[chosen])
            _paint(picture[rows], covered, colour)
    return picture


def render_overview_band(review: Review, columns: PixelColumns) -> BandImage:
    """RGBA rows: unknown time and microsleeps at full height, other events as short ticks.

    Reviewed time is a line above them, and corrections are one below.
    """
    picture = np.zeros((ROWS, len(columns), 4), np.uint8)
    analysed = columns.first < review.signals.analysed
    _paint(picture[19:21], analysed, with_alpha(STATE_COLOURS[EyeState.OPEN], 120))
    _paint(picture[3:21], _find_unknown_columns(review, columns), _unknown_colour())
    events = review.events
    standing = events.status != EventStatus.REJECTED
    for chosen, rows, colour in (
        (standing, slice(14, 19), with_alpha(DIM, 170)),
        (
            standing & (events.kind == EventKind.MICROSLEEP),
            slice(3, 21),
            STATE_COLOURS[EyeState.CLOSED],
        ),
    ):
        covered = columns.covered_by(events.start_s[chosen], events.end_s[chosen])
        _paint(picture[rows], covered, colour)
    _paint(picture[CORRECTED_ROWS], columns.any_marked(review.corrected), CORRECTED)
    first, last = reviewed_intervals(review).T
    reviewed = columns.covered_by(review.times.starts[first], review.times.ends[last])
    _paint(picture[REVIEWED_ROWS], reviewed, GESTURE)
    return picture


def _mask_state(
    states: NDArray[np.int8], state: EyeState, columns: PixelColumns
) -> NDArray[np.bool_]:
    """A mask over the whole recording, of which only the frames in view are filled in."""
    marked = np.empty(len(states), bool)
    np.equal(states[columns.frames], state.value, out=marked[columns.frames])
    return marked


def _select_visible_events(review: Review, columns: PixelColumns) -> Events:
    return review.events.overlapping(columns.frames.start, columns.stop - 1)


def _find_unknown_columns(review: Review, columns: PixelColumns) -> NDArray[np.bool_]:
    """Frames that the analysis has not reached stay blank, so that the lane visibly fills."""
    unknown = _mask_state(review.states, EyeState.UNKNOWN, columns)
    unknown[review.signals.analysed :] &= review.corrected[review.signals.analysed :]
    return columns.any_marked(unknown) | columns.empty


def _unknown_colour() -> QColor:
    return with_alpha(STATE_COLOURS[EyeState.UNKNOWN], UNKNOWN_ALPHA)


def _paint(rows: BandImage, where: NDArray[np.bool_], colour: QColor) -> None:
    pixel = np.array([colour.red(), colour.green(), colour.blue(), colour.alpha()], np.uint8)
    np.copyto(rows.view(np.uint32)[..., 0], pixel.view(np.uint32), where=where)


def describe_state(review: Review, frame: int) -> str:
    state = EyeState(review.states[frame]).label
    if review.corrected[frame]:
        state += ", by the reviewer"
    elif frame >= review.signals.analysed:
        return ""
    event = review.events.at(frame)
    return f"{state} · {_describe_event(event)}" if event and event.kind.is_blink else state


def describe_model_state(review: Review, frame: int) -> str:
    state = EyeState(review.model.state[frame])
    if state is EyeState.UNKNOWN:
        return ""
    return f"{state.label}, {format_confidence(review.model.confidence[frame])} sure"


def describe_label(states: NDArray[np.int8], labelled: NDArray[np.bool_], frame: int) -> str:
    return EyeState(states[frame]).label if labelled[frame] else "not labelled"


def describe_events(review: Review, frame: int) -> str:
    events = review.events.overlapping(frame, frame)
    return " · ".join(_describe_event(event) for event in events if not event.kind.is_blink)


def _describe_event(event: Event) -> str:
    return f"{event.kind.label}, {format_duration_ms(event.duration_ms)}, {event.status}"
