"""Make logged edits to a review, as the window does."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from ..core.attachments import Mark, ReadOptions
from ..core.events import Event
from ..core.eyes import EventKind, EyeState
from ..core.review import (
    AttachOptions,
    attach,
    detach,
    prepare_blind_review,
    set_attachment_rules,
)
from ..core.review import Review as EditableReview
from ..core.sleepiness import RatingScale
from ..core.utils import LidwatchError, finish
from .arguments import AnyPath, look_up, parse_kinds

Frames = int | Iterable[int]


class Editor:
    """Changes a review. Each call is on disk when it returns, and is in the review's history.

    Frames count from 0, and a range includes its last frame. An event is named by its
    `start_frame`, and also by its `kind` if two start on one frame.
    """

    def __init__(self, review: EditableReview) -> None:
        """Use `Review.edit`."""
        self._review = review

    # Eye states and events

    def set_eye_state(self, first: int, last: int, state: EyeState | str) -> None:
        """Label a range of frames as "open", "partial", "closed" or "unknown"."""
        states = {each.label: each for each in EyeState} | {each: each for each in EyeState}
        self._review.set_eye_state(first, last, look_up(states, state, "eye state"))

    def confirm(self, start_frames: Frames, kind: str | None = None) -> None:
        """Confirm one or many events, as one step. A possible microsleep becomes a microsleep."""
        if events := self._find_events(start_frames, kind):
            self._review.confirm(events)

    def reject(self, start_frames: Frames, kind: str | None = None, *, reason: str = "") -> None:
        """Reject one or many events, as one step."""
        if events := self._find_events(start_frames, kind):
            self._review.reject(events, reason)

    def resize(self, start_frame: int, first: int, last: int, kind: str | None = None) -> None:
        """Move an event's edges to these frames."""
        self._review.resize(self._find_event(start_frame, kind), first, last)

    def add_tag(self, name: str, first: int, last: int) -> None:
        """Mark a range of frames with a tag that `define_tag` has defined."""
        self._review.reload_tags()
        self._review.add_tag(name, first, last)

    def remove_tag(self, name: str, start_frames: Frames) -> None:
        """Remove one or many marks of a tag."""
        if events := self._find_events(start_frames, f"tag:{name}"):
            self._review.remove_tags(events)

    # Ratings and notes

    def rate(
        self, scale: str, first: int, last: int, value: int | None, *, rater: str | None = None
    ) -> None:
        """Rate a range on the scale "ORS" or "KSS". None removes the rating that ends on `last`.

        With a `rater`, it is that person's blind rating, which `undo` here does not reach.
        """
        chosen = look_up({each.value: each for each in RatingScale}, scale, "scale")
        value = value.item() if isinstance(value, np.generic) else value
        if rater is None:
            self._review.rate(chosen, first, last, value)
        else:
            with EditableReview.open(
                prepare_blind_review(self._review.state, rater=rater)
            ) as blind:
                blind.rate(chosen, first, last, value)

    def set_rating_interval(self, seconds: float) -> None:
        """Set the length of the periods in which raters' ORS is compared."""
        self._review.set_rating_interval(seconds)

    def add_note(self, first: int, last: int, text: str) -> None:
        self._review.add_note(first, last, str(text))

    def set_conclusion(self, text: str) -> None:
        """Write the conclusion that the report starts with. Blank text removes it."""
        self._review.set_conclusion(str(text))

    # The whole drive

    def set_clock(self, start: datetime | None) -> None:
        """Confirm this as the date and time of frame 0. None restores the recording's own."""
        if not isinstance(start, datetime | None):
            raise LidwatchError(f"{start!r}: give the clock time as a datetime")
        self._review.set_clock(start and datetime.combine(start.date(), start.time()))

    def set_driver_id(self, driver_id: str) -> None:
        self._review.set_driver_id(str(driver_id))

    def trim(self, first: int = 0, last: int | None = None) -> None:
        """Count only these frames. With no arguments, restore the whole drive."""
        self._review.trim(first, last)

    # Attachments

    def attach(
        self,
        path: AnyPath,
        kind: str | None = None,
        *,
        offset_s: float | None = None,
        marks: Sequence[tuple[float, float]] = (),
        name: str = "",
        **reading: Any,
    ) -> str:
        """Attach a "camera", "signals" or "warnings" as `lidwatch attach` does. Return its name.

        `marks` are one or two moments, each as seconds in the file and seconds in the drive.
        `reading` may give `columns`, `time_column`, `time_unit`, `utc_offset_h`, `fps`, `tile` or
        `stream`, which counts from 1.
        """
        if reading.get("stream") is not None:
            reading["stream"] -= 1
        moments = [Mark(float(file_s), float(drive_s)) for file_s, drive_s in marks]
        offset_s = None if offset_s is None else float(offset_s)
        options = AttachOptions(
            kind, offset_s, marks=moments, name=name, read=ReadOptions(**reading)
        )
        return finish(attach(self._review, Path(path).expanduser(), options)).name

    def detach(self, name: str) -> None:
        """Remove an attachment. Its file is left alone."""
        detach(self._review, name)

    def set_attachment_rules(self, **rules: Any) -> None:
        """Change how warnings and speed bear on the figures.

        The rules are `early_s`, `late_s`, `in_time_s`, `warning_types`, `min_speed_kmh`,
        `speed_channel` and `speed_unit`.
        """
        set_attachment_rules(self._review, **rules)

    # History

    def undo(self) -> str | None:
        """Take back the review's last edit, whoever made it. Return its name, if there is one."""
        text = self._review.undo_text
        self._review.undo()
        return text

    def redo(self) -> str | None:
        """Make the last undone edit again. Return its name, if there is one."""
        text = self._review.redo_text
        self._review.redo()
        return text

    def _find_events(self, start_frames: Frames, kind: str | None) -> list[Event]:
        frames = start_frames if isinstance(start_frames, Iterable) else [start_frames]
        return [self._find_event(frame, kind) for frame in dict.fromkeys(frames)]

    def _find_event(self, start_frame: int, kind: str | None) -> Event:
        state = self._review.state
        found = state.events.where(state.events.start_frame == start_frame)
        kinds: list[EventKind] = parse_kinds([kind], state) if kind else []
        found = found.where(found.of_kinds(kinds)) if kinds else found
        if len(found) > 1 and len(set(found.kind)) == 1:
            found = found.not_rejected
        if len(found) != 1:
            cause = f"{len(found)} events start" if len(found) else f"no {kind or 'event'} starts"
            remedy = "give its kind too" if len(found) else "give an event's start_frame"
            raise LidwatchError(f"{state.name}: {cause} on frame {start_frame}; {remedy}")
        return found[0]
