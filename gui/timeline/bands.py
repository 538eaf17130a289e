"""Render eye states and events as bands: small images with one pixel across for each column.

The `describe_` functions give a band's text for the frame under the pointer.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from ...core.events import Event, Events, EventStatus
from ...core.eyes import EventKind, EyeState
from ...core.review import ReviewState
from ...core.review.queue import reviewed_intervals
from ...core.signals import Mask
from ...core.signals.imaging import PixelColumns
from ..widgets import (
    BORDER,
    CORRECTED,
    DIM,
    SECOND_ACCENT,
    STATE_COLOURS,
    TEXT,
    format_confidence,
    format_duration_ms,
    get_kind_colour,
    with_alpha,
)

BandImage = NDArray[np.uint8]
"""RGBA pixels of shape (rows, columns, 4). A lane stretches them to its own height."""

ROWS = 24
EVENT_ROWS = slice(1, 4)
CORRECTED_ROWS = slice(22, 24)
FULLY_OPEN_ROWS = slice(15, 17)
REVIEWED_ROWS = slice(0, 3)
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
ROWS_PER_KIND = 11
KIND_ROWS = slice(2, 9)
"""The rows that an event fills, out of those of its kind."""

UNKNOWN_COLOUR = with_alpha(STATE_COLOURS[EyeState.UNKNOWN], 90)
MIN_CLOSED_ALPHA = 100
OPAQUE_CLOSED_SHARE = 0.5
"""A column is drawn opaque when at least this share of its frames are closed."""
PROMINENT_KINDS = [kind for kind in EventKind if kind.spec.prominent]
COLOURED_KINDS = [kind for kind in EventKind if kind.spec.colour and not kind.spec.lane]
"""The kinds that have their own colour in the eye-state lane."""
STRIPE_ROWS = 3
"""An event that is not counted is striped, so that more than its colour tells it from a closure."""


def render_state_band(
    review: ReviewState, columns: PixelColumns, events: Events | None = None
) -> BandImage:
    """Render, from the top: the events, the eye states, and a line under corrected frames."""
    image = _new_band(columns)
    for state, rows in STATE_ROWS.items():
        if state is EyeState.UNKNOWN:
            _paint(image[rows], _find_unknown_columns(review, columns), UNKNOWN_COLOUR)
            continue
        marked = _mask_state(review.states, state, columns)
        _paint(image[rows], columns.any_marked(marked), STATE_COLOURS[state])
        if state is EyeState.CLOSED:
            # Zoomed out, nearly every column holds a blink, so opacity shows how much is closed.
            share = columns.marked_share(marked)
            alpha = np.interp(share, (0, OPAQUE_CLOSED_SHARE), (MIN_CLOSED_ALPHA, 255))
            closed = (share > 0) & ~columns.empty
            image[rows, closed, 3] = alpha[closed]
    _paint(image[CORRECTED_ROWS], columns.any_marked(review.corrected), CORRECTED)
    first, last = np.array(review.settings.fully_open, np.intp).reshape(-1, 2).T
    fully_open = columns.covered_by(review.times.starts[first], review.times.ends[last])
    _paint(image[FULLY_OPEN_ROWS], fully_open, TEXT)

    events = _select_visible(review.events if events is None else events, columns)
    events = events.where(~events.is_tag)
    rejected = events.status == EventStatus.REJECTED
    _paint(image[EVENT_ROWS], _find_event_columns(events, rejected, columns), BORDER)
    _paint(image[EVENT_ROWS], _find_event_columns(events, ~rejected, columns), DIM)
    _paint_kinds(image[EVENT_ROWS], COLOURED_KINDS, events, ~rejected, columns)
    uncounted = [kind for kind in PROMINENT_KINDS if not kind.is_blink]
    _paint_kinds(image[STATE_ROWS[EyeState.UNKNOWN]], uncounted, events, ~rejected, columns)
    return image


def render_model_band(review: ReviewState, columns: PixelColumns) -> BandImage:
    """Render the model's eye states, without the reviewer's corrections."""
    image = _new_band(columns)
    analysed = review.signals.is_measured[columns.first]
    for state, rows in MODEL_ROWS.items():
        marked = columns.any_marked(_mask_state(review.model.state, state, columns))
        _paint(image[rows], marked & analysed, _get_state_colour(state, alpha=170))
    return image


def render_label_band(states: NDArray[np.int8], labelled: Mask, columns: PixelColumns) -> BandImage:
    """Render a reviewer's eye states, leaving the frames that they did not label blank."""
    image = _new_band(columns)
    for state, rows in MODEL_ROWS.items():
        marked = _mask_state(states, state, columns)
        marked[columns.frames] &= labelled[columns.frames]
        _paint(image[rows], columns.any_marked(marked), _get_state_colour(state))
    return image


def render_event_band(
    kinds: Sequence[EventKind], review: ReviewState, columns: PixelColumns
) -> BandImage:
    """Render one row of events for each kind, from the top. Rejected events are grey."""
    image = _new_band(columns, ROWS_PER_KIND * len(kinds))
    events = _select_visible(review.events, columns)
    rejected = events.status == EventStatus.REJECTED
    for kind, rows in zip(kinds, np.split(image, len(kinds)), strict=True):
        of_kind = events.kind == kind
        for selected, colour in (rejected, BORDER), (~rejected, get_kind_colour(kind)):
            marked = _find_event_columns(events, of_kind & selected, columns)
            _paint(rows[KIND_ROWS], marked, colour)
    return image


def select_prominent_events(events: Events) -> Mask:
    """Return a mask of the microsleeps and possible microsleeps that are not rejected."""
    prominent = np.logical_or.reduce([events.kind == kind for kind in PROMINENT_KINDS])
    return prominent & (events.status != EventStatus.REJECTED)


def render_overview_band(review: ReviewState, columns: PixelColumns) -> BandImage:
    """Render the microsleeps, with a line above what is reviewed and below what is corrected."""
    image = _new_band(columns)
    events, times = review.events, review.times
    # A mark is at least three pixels wide, however long the drive is.
    bars = image[4:21]
    _paint_kinds(bars, PROMINENT_KINDS, events, events.status != EventStatus.REJECTED, columns)
    for shifted in np.roll(bars, 1, axis=1), np.roll(bars, -1, axis=1):
        np.copyto(bars[:, 1:-1], shifted[:, 1:-1], where=bars[:, 1:-1, 3:] == 0)
    _paint(image[CORRECTED_ROWS], columns.any_marked(review.corrected), CORRECTED)
    reviewed = reviewed_intervals(review)
    marked = columns.covered_by(times.starts[reviewed.first], times.ends[reviewed.last])
    _paint(image[REVIEWED_ROWS], marked, SECOND_ACCENT)
    return image


def describe_overview(review: ReviewState, frame: int) -> str:
    """Describe the microsleep or possible microsleep that covers a frame."""
    return describe_events(PROMINENT_KINDS, review, frame)


def describe_state(review: ReviewState, frame: int) -> str:
    """Describe a frame's eye state, and its event if that has no lane of its own."""
    text = EyeState(review.states[frame]).label
    if review.corrected[frame]:
        text += ", by the reviewer"
    elif not review.signals.is_measured[frame]:
        return ""
    event = review.events.at(frame)
    return f"{text} · {_describe_event(event)}" if event and not event.kind.spec.lane else text


def describe_model_state(review: ReviewState, frame: int) -> str:
    """Describe the model's eye state for a frame, with its confidence."""
    state = EyeState(review.model.state[frame])
    if state is EyeState.UNKNOWN:
        return ""
    return f"{state.label}, {format_confidence(review.model.confidence[frame])} confidence"


def describe_label(states: NDArray[np.int8], labelled: Mask, frame: int) -> str:
    """Describe the eye state that a reviewer gave a frame."""
    return EyeState(states[frame]).label if labelled[frame] else "not labelled"


def describe_events(kinds: Sequence[EventKind], review: ReviewState, frame: int) -> str:
    """Describe the events of these kinds that cover a frame."""
    events = review.events.overlapping(frame, frame)
    return " · ".join(_describe_event(event) for event in events if event.kind in kinds)


def _describe_event(event: Event) -> str:
    return f"{event.kind.label}, {format_duration_ms(event.duration_ms)}, {event.status}"


def _new_band(columns: PixelColumns, rows: int = ROWS) -> BandImage:
    return np.zeros((rows, len(columns), 4), np.uint8)


def _get_state_colour(state: EyeState, alpha: int = 255) -> QColor:
    return UNKNOWN_COLOUR if state is EyeState.UNKNOWN else with_alpha(STATE_COLOURS[state], alpha)


def _mask_state(states: NDArray[np.int8], state: EyeState, columns: PixelColumns) -> Mask:
    """Return a mask over the whole recording. For speed, only the visible frames are filled in."""
    marked = np.empty(len(states), bool)
    np.equal(states[columns.frames], state.value, out=marked[columns.frames])
    return marked


def _select_visible(events: Events, columns: PixelColumns) -> Events:
    return events.overlapping(columns.frames.start, columns.stop - 1)


def _find_event_columns(events: Events, selected: Mask, columns: PixelColumns) -> Mask:
    return columns.covered_by(events.start_s[selected], events.end_s[selected])


def _find_unknown_columns(review: ReviewState, columns: PixelColumns) -> Mask:
    """Return the columns with unknown time, leaving out frames that are not analysed yet."""
    unknown = _mask_state(review.states, EyeState.UNKNOWN, columns)
    rest = slice(review.signals.analysed, None)
    unknown[rest] &= review.corrected[rest] | review.signals.is_measured[rest]
    return columns.any_marked(unknown) | columns.empty


def _paint_kinds(
    rows: BandImage, kinds: list[EventKind], events: Events, selected: Mask, columns: PixelColumns
) -> None:
    """Paint events in their kinds' colours, the most urgent on top."""
    for kind in sorted(kinds, key=lambda kind: (kind.spec.prominent, kind.is_blink)):
        marked = _find_event_columns(events, selected & (events.kind == kind), columns)
        for top in range(0, len(rows), STRIPE_ROWS if kind.is_blink else 2 * STRIPE_ROWS):
            _paint(rows[top : top + STRIPE_ROWS], marked, get_kind_colour(kind))


def _paint(rows: BandImage, where: Mask, colour: QColor) -> None:
    pixel = np.array([colour.red(), colour.green(), colour.blue(), colour.alpha()], np.uint8)
    np.copyto(rows.view(np.uint32)[..., 0], pixel.view(np.uint32), where=where)
