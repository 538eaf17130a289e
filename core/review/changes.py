"""Compare a drive before and after a re-run: first its figures, then the events that changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, overload

import numpy as np

from ..events import SLEEP_KINDS, Event, Events, EventStatus
from ..eyes import GROUPS, EventKind
from ..sleepiness import DriveData
from ..utils import format_timecode

MAX_CHANGES_LISTED = 20
NO_FIGURE = "none"
_ABSENT = -1


class ChangeType(StrEnum):
    """What a re-run did to an event."""

    GAINED = "gained"
    LOST = "lost"
    MOVED = "moved"


@dataclass(frozen=True)
class EventChange:
    """One event that a re-run gained, lost or moved."""

    type: ChangeType
    event: Event
    """As it is now or, if it was lost, as it was."""
    previous: Event | None = None
    """What a moved event was."""

    def __str__(self) -> str:
        event, previous = self.event, self.previous
        kind, length = event.kind.label, _format_ms(event.duration_ms)
        if previous is None:
            return f"{kind} {self.type}, {length}"
        if previous.kind is not event.kind:
            return f"{previous.kind.label} is now {kind}, {length}"
        if (was := _format_ms(previous.duration_ms)) != length:
            return f"{kind} of {was} is now {length}"
        shift_ms = 1000 * (event.start_s - previous.start_s)
        return f"{kind} is {_format_ms(abs(shift_ms))} {'later' if shift_ms > 0 else 'earlier'}"


class EventChanges(Sequence[EventChange]):
    """The events that differ, the most important first. Rejected ones are ignored.

    Changes to the count of microsleeps lead, then those to the possible ones, then either kind's
    new edges, and then the other events. Within each part, the most time changed comes first.
    An event that turns into another kind of its own group counts as moved.
    """

    def __init__(self, before: Events, after: Events) -> None:
        self._before, self._after = before, after
        pairs = [pair for kinds in GROUPS.values() for pair in _pair_up(before, after, kinds)]
        old, new = np.array(pairs, np.intp).reshape(-1, 2).T

        def sides(name: str, absent: Any) -> tuple[np.ndarray, np.ndarray]:
            was, now = (np.append(getattr(each, name), absent) for each in (before, after))
            return was[old], now[new]

        (old_kind, new_kind), starts, ends = (
            sides("kind", ""),
            sides("start_s", 0),
            sides("end_s", 0),
        )
        moved = (old != _ABSENT) & (new != _ABSENT)
        changed_s = np.where(
            moved,
            np.abs(starts[0] - starts[1]) + np.abs(ends[0] - ends[1]),
            ends[0] + ends[1] - starts[0] - starts[1],
        )
        kinds = EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP
        parts = [(old_kind == kind) != (new_kind == kind) for kind in kinds]
        parts += [np.isin(new_kind, SLEEP_KINDS), old_kind != new_kind]
        part = np.select(parts, range(len(parts)), len(parts))
        order = np.lexsort((np.maximum(*starts), -changed_s.round(6), part))
        self._old, self._new = old[order], new[order]

    def __len__(self) -> int:
        return len(self._old)

    @overload
    def __getitem__(self, row: int) -> EventChange: ...
    @overload
    def __getitem__(self, row: slice) -> list[EventChange]: ...
    def __getitem__(self, row: int | slice) -> EventChange | list[EventChange]:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        old, new = self._old.item(row), self._new.item(row)
        if new == _ABSENT:
            return EventChange(ChangeType.LOST, self._before[old])
        if old == _ABSENT:
            return EventChange(ChangeType.GAINED, self._after[new])
        return EventChange(ChangeType.MOVED, self._after[new], self._before[old])

    def __str__(self) -> str:
        if not len(self):
            return "no event changed"
        gained, lost = (np.count_nonzero(side == _ABSENT) for side in (self._old, self._new))
        return f"events gained {gained:,}, lost {lost:,}, moved {len(self) - gained - lost:,}"


class FigureChange(NamedTuple):
    """One figure of the drive, as it is shown before and after."""

    name: str
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after

    def __str__(self) -> str:
        if self.changed:
            return f"{self.name}: {self.before} -> {self.after}"
        return f"{self.name}: {self.after}, as before"


@dataclass(frozen=True, eq=False)
class RerunSummary:
    """What a re-run changed. The reviewer's present corrections apply to both sides."""

    figures: list[FigureChange]
    changes: EventChanges

    @property
    def changed(self) -> bool:
        return bool(self.changes) or any(figure.changed for figure in self.figures)

    @property
    def headline(self) -> str:
        """The count of microsleeps and the other figures that changed, in one line."""
        microsleeps, *others = self.figures
        text = "; ".join(map(str, [microsleeps, *(each for each in others if each.changed)]))
        return text[:1].upper() + text[1:]

    def lines(self) -> list[str]:
        """Give the figures, count the changes, and list the most important."""
        listed = self.changes[:MAX_CHANGES_LISTED]
        lines = [*map(str, self.figures), f"{self.changes}; every correction is kept"]
        lines += [f"{format_timecode(each.event.start_s, 1)} {each}" for each in listed]
        if more := len(self.changes) - len(listed):
            lines.append(f"and {more:,} more, which the window lists under Changes")
        return lines


def summarise_rerun(before: DriveData, after: DriveData) -> RerunSummary:
    was, now = _compute_figures(before), _compute_figures(after)
    figures = [FigureChange(name, was[name], now[name]) for name in now]
    return RerunSummary(figures, EventChanges(before.events, after.events))


def _compute_figures(drive: DriveData) -> dict[str, str]:
    (first, last), (start_s, end_s) = drive.trim_range, drive.trim_range_s
    runs, counts = drive.findings.runs, drive.microsleep_counts
    seconds = np.searchsorted(drive.times.starts, np.arange(start_s, end_s)).clip(first, last)
    # PERCLOS and ORS rise only while the lids are down, so their peaks are at the ends of those.
    frames = np.concatenate([seconds, runs.last[runs.lids_down], [last]])
    perclos = drive.findings.perclos.between(np.array([start_s]), np.array([end_s]))
    ors = drive.estimated_ors(frames)
    return {
        "microsleeps": f"{counts.microsleeps:,}",
        "possible microsleeps": "not sought" if counts.possible is None else f"{counts.possible:,}",
        "PERCLOS": _format_figure(perclos, np.max, "%"),
        "peak PERCLOS": _format_figure(drive.full_window_perclos(frames), np.max, "%"),
        "mean ORS estimate": _format_figure(ors[: len(seconds)], np.mean),
        "peak ORS estimate": _format_figure(ors, np.max),
        "usable time": f"{drive.usable_share:.0%}",
    }


def _format_figure(values: np.ndarray, reduce: Any, unit: str = "") -> str:
    values = values[np.isfinite(values)]
    return f"{reduce(values):.1f}{unit}" if len(values) else NO_FIGURE


def _format_ms(duration_ms: float) -> str:
    return f"{duration_ms:.0f} ms" if duration_ms < 999.5 else f"{duration_ms / 1000:.2f} s"


def _pair_up(
    before: Events, after: Events, kinds: Sequence[EventKind]
) -> Iterator[tuple[int, int]]:
    """Pair the rows of events that overlap, one to one, so that a split is a move and a gain.

    Events that are the same on both sides are left out.
    """
    was, now = _list_standing(before, kinds), _list_standing(after, kinds)
    old = [(*key, row) for key, row in was.items() if key not in now]
    new = [(*key, row) for key, row in now.items() if key not in was]
    while old and new:
        (old_first, old_last, _, old_row), (new_first, new_last, _, new_row) = old[-1], new[-1]
        takes_old, takes_new = new_first <= old_last, old_first <= new_last  # Both, if they meet.
        yield old_row if takes_old else _ABSENT, new_row if takes_new else _ABSENT
        del old[len(old) - takes_old :], new[len(new) - takes_new :]
    yield from ((row, _ABSENT) for *_, row in old)
    yield from ((_ABSENT, row) for *_, row in new)


def _list_standing(events: Events, kinds: Sequence[EventKind]) -> dict[tuple[int, int, str], int]:
    """Return the row of each event that is not rejected, by its frames and kind."""
    rows = np.flatnonzero(events.of_kinds(kinds) & (events.status != EventStatus.REJECTED))
    columns = (
        column[rows].tolist() for column in (events.start_frame, events.end_frame, events.kind)
    )
    return dict(zip(zip(*columns, strict=True), rows.tolist(), strict=True))
