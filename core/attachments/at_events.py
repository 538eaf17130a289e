"""What the attachments say of each event: as columns for an export, and as a sentence."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..events import Event, Events
from ..eyes import EyeState
from ..signals import Intervals
from ..sleepiness import Findings
from .attachments import DELAY_COLUMN, DISTANCE_COLUMN, OUTCOME_COLUMN, Attachments
from .store import Values
from .warnings import WarningOutcome

MAX_DESCRIBED_CHANNELS = 4


def event_columns(
    findings: Findings, attachments: Attachments, trim_range_s: tuple[float, float]
) -> dict[str, NDArray[Any]]:
    """Return the columns that attachments add to the table of events, with a row for each."""
    events = findings.events
    columns: dict[str, NDArray[Any]] = {
        each.name: each.values_at(events.start_s) for each in attachments.channels
    }
    if attachments.speed:
        columns[DISTANCE_COLUMN] = distance_closed_m(events, findings, attachments).round(2)
    if attachments.has_warnings:
        score = attachments.score(events, trim_range_s)
        columns |= {DELAY_COLUMN: score.warned_after_s.round(3) + 0, OUTCOME_COLUMN: score.outcome}
    return columns


def distance_closed_m(events: Events, findings: Findings, attachments: Attachments) -> Values:
    """Return the metres driven with the eyes closed in each event.

    It is NaN where the speed is not known, and for an event that has no closed frame.
    """
    runs, times = findings.runs, findings.times
    closed = runs.state == EyeState.CLOSED.value
    first_s, last_s = times.starts[runs.first[closed]], times.ends[runs.last[closed]]
    # Pair each event with every closed run that it touches.
    touched = Intervals(
        np.searchsorted(last_s, events.start_s, "right"), np.searchsorted(first_s, events.end_s) - 1
    )
    rows = np.repeat(np.arange(len(events)), touched.last - touched.first + 1)
    metres = attachments.distance_m(
        np.maximum(first_s[touched.indices], events.start_s[rows]),
        np.minimum(last_s[touched.indices], events.end_s[rows]),
    )
    return np.where(touched.last >= touched.first, np.bincount(rows, metres, len(events)), np.nan)


def describe_event(event: Event, findings: Findings, attachments: Attachments) -> str:
    """Say what the vehicle was doing in an event, and whether it warned. "" if nothing is known."""
    events, parts = findings.events, []
    is_event = (events.start_frame == event.start_frame) & (events.kind == event.kind)
    channels = sorted(attachments.channels, key=lambda each: each is not attachments.speed)
    for channel in channels[:MAX_DESCRIBED_CHANNELS]:
        if not math.isnan(value := channel.values_at(event.start_s).item()):
            parts.append(f"{channel.label} {channel.format(value)}")
    for metres in distance_closed_m(events.where(is_event), findings, attachments)[:1]:
        parts += [] if math.isnan(metres) else [f"{metres:,.0f} m with the eyes shut"]
    score = attachments.score(events, (0, findings.times.duration))
    for delay_s, outcome in zip(
        score.warned_after_s[is_event], score.outcome[is_event], strict=True
    ):
        if outcome == WarningOutcome.MISSED:
            parts.append("not warned")
        elif not math.isnan(delay_s):
            when = f"after {delay_s:.1f} s" if delay_s >= 0 else f"{-delay_s:.1f} s before it"
            parts.append(f"warned {when}" + ", late" * bool(outcome == WarningOutcome.LATE))
    return f"{event.kind.label.capitalize()}: {' · '.join(parts)}" if parts else ""
