"""Give the timeline a lane for each attached signal, and one for the warnings."""

import math
from collections import Counter
from functools import partial

import numpy as np

from ....core.attachments import Attachments, Channel, WarningOutcome, WarningScore
from ....core.review import ReviewState
from ....core.signals.imaging import PixelColumns
from ...timeline import CurveLane, Lane, Mark, MarkerLane, TimelineView
from ...widgets import FAILURE, FAINT, NO_VALUE, SECOND_ACCENT, Steps

LANES_PER_STEP = 8
SHOWN_AT_FIRST = 3
"""Signals, with the speed first. The others are in the menu of lanes."""
MAX_LANES = 100
WARNINGS_KEY = "warnings"


class AttachedLanes:
    """Adds and removes lanes as a review's attachments change."""

    def __init__(self, timeline: TimelineView) -> None:
        self._timeline = timeline
        self.signals: dict[tuple[object, ...], Lane] = {}
        self.warnings: list[Lane] = []
        self._channels: dict[str, Channel] = {}
        self._marks: tuple[WarningScore, list[Mark]] | None = None

    def follow(self, attached: Attachments) -> Steps[None]:
        """Add and remove lanes to match the attachments. A later call may take over part-way."""
        timeline = self._timeline
        if attached.has_warnings and not self.warnings:
            for whole_drive in False, True:
                lane = MarkerLane(WARNINGS_KEY, "Warnings", 4, marks=self._list_marks)
                timeline.add_lane(lane, whole_drive=whole_drive)
                self.warnings.append(lane)
        while self.warnings and not attached.has_warnings:
            timeline.remove_lane(self.warnings.pop())

        channels = list_plotted(attached)
        self._channels = {each.name: each for each in channels}
        titles = _list_titles(channels)
        wanted = {
            (title, each.name, each.unit, each.limits): each
            for title, each in zip(titles, channels, strict=True)
        }
        for key in self.signals.keys() - wanted.keys():
            timeline.remove_lane(self.signals.pop(key))
        for rank, (key, channel) in enumerate(wanted.items()):
            if key not in self.signals:
                self.signals[key] = lane = CurveLane(
                    f"attached_{channel.name}",
                    key[0],
                    reduce=partial(self._reduce, channel.name),
                    limits=round_limits(*channel.limits),
                    describe=partial(self._describe, channel.name),
                    unit=channel.unit,
                )
                timeline.add_lane(lane, shown=rank < SHOWN_AT_FIRST)
                if rank % LANES_PER_STEP == 0:
                    yield
        timeline.redraw()

    def _reduce(self, name: str, _review: ReviewState, columns: PixelColumns) -> np.ndarray:
        return self._channels[name].extremes(columns.edges)

    def _describe(self, name: str, review: ReviewState, frame: int) -> str:
        channel = self._channels[name]
        value = channel.values_at(review.times.starts[frame]).item()
        return NO_VALUE if math.isnan(value) else channel.format(value)

    def _list_marks(self, review: ReviewState) -> list[Mark]:
        """Return a mark for each warning, and for each microsleep that had none."""
        attached, events = review.attachments, review.events
        score = attached.score(events, review.trim_range_s)
        if not (self._marks and self._marks[0] is score):
            missed = events.where(score.outcome == WarningOutcome.MISSED)
            marks = [Mark(each.start_s, each.end_s, FAILURE, "not warned") for each in missed]
            counted, every = set(attached.warnings.type), attached.all_warnings
            marks += [
                Mark(
                    start_s, end_s, SECOND_ACCENT if type_ in counted else FAINT, type_ or "warning"
                )
                for start_s, end_s, type_ in zip(
                    every.start_s, every.end_s, every.type, strict=True
                )
            ]
            self._marks = score, marks
        return self._marks[1]


def list_plotted(attached: Attachments) -> list[Channel]:
    """Return the signals that get a lane, with the speed first."""
    return sorted(attached.channels, key=lambda each: each is not attached.likely_speed)[:MAX_LANES]


def _list_titles(channels: list[Channel]) -> list[str]:
    """Return each signal's label, numbered if an earlier one has the same."""
    titles, seen = [], Counter[str]()
    for channel in channels:
        seen[title := channel.label[:1].upper() + channel.label[1:]] += 1
        titles.append(title if seen[title] == 1 else f"{title} {seen[title]}")
    return titles


def round_limits(low: float, high: float) -> tuple[float, float]:
    """Widen a range so that its ends and its middle are round numbers."""
    spread = high - low or abs(high) or 1
    step = 10 ** math.floor(math.log10(spread / 2))
    bottom = math.floor(low / step + 1e-4)
    return bottom * step, (bottom + 2 * max(math.ceil((high / step - bottom) / 2 - 1e-4), 1)) * step
