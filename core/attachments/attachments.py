"""A review's attachments on the drive's clock, and the figures that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from ..events import Event, Events
from ..signals import Intervals, Mask, Seconds
from ..utils import fold_text, format_count, format_timecode
from ..video import FrameTimes
from .channels import Channel
from .records import AlignedBy, Alignment, Attachment, AttachmentKind, AttachmentList
from .store import SignalStore, Values
from .units import KMH_PER_UNIT, rank_as_speed
from .warnings import Warnings, WarningScore, score_warnings

DISTANCE_COLUMN, DELAY_COLUMN, OUTCOME_COLUMN = "distance_closed_m", "warned_after_s", "warning"
RESERVED_COLUMNS = {
    *(each.name for each in fields(Event)),
    *(DISTANCE_COLUMN, DELAY_COLUMN, OUTCOME_COLUMN),
    *(
        "drive",
        "recording",
        "driver_id",
        "clock_time",
        "start_clock",
        "note",
        "reviewer",
        "reviewed",
    ),
}
MIN_SLOW_S = 3.0
"""A shorter spell below the set speed is a dip or a dropout in the signal, and is not left out."""
ALIGNED_BY = {
    AlignedBy.START: "taken to start with the drive",
    AlignedBy.RECORDER: "recorded with the driver's view",
    AlignedBy.CLOCKS: "aligned by the clocks",
    AlignedBy.OFFSET: "aligned by a typed offset",
    AlignedBy.MARKS: "aligned by marked moments",
    AlignedBy.BLINKS: "aligned by blinks",
    AlignedBy.SOUND: "aligned by sound",
}


class Attachments:
    """What is attached to a review at one moment. It never changes, and any thread may read it.

    Times are the drive's. A blind reviewer sees no warnings, since they tell where to look.
    """

    def __init__(
        self,
        listed: AttachmentList,
        folder: Path,
        times: FrameTimes,
        clock_start: datetime | None,
        blind: bool = False,
    ) -> None:
        self.listed, self.rules, self.folder, self.times = listed, listed.rules, folder, times
        self.items = tuple(
            msgspec.structs.replace(each, alignment=each.alignment.following(clock_start))
            for each in listed.items
            if not (blind and each.kind is AttachmentKind.WARNINGS)
        )
        self._scored: tuple[Events, tuple[float, float], WarningScore] | None = None

    def of_kind(self, kind: AttachmentKind) -> list[Attachment]:
        return [each for each in self.items if each.kind is kind]

    # Signals

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        """Every attached signal. One whose name is taken has it prefixed with `signal_`.

        Files that follow each other, as a logger splits them, continue each other's signals.
        """
        channels: list[Channel] = []
        taken, covered = set(RESERVED_COLUMNS), {}
        for attachment in self.of_kind(AttachmentKind.SIGNALS):
            store, alignment = self._stores[attachment.id], attachment.alignment
            span_s = alignment.to_drive(np.array(attachment.span_s or (0, 0)))
            for number, info in enumerate(attachment.channels):
                name, copies, limits = info.name, 0, (info.low, info.high)
                channel = Channel(
                    name, info.label, info.unit, limits, alignment, store, number, span_s[0]
                )
                key = fold_text(name), info.unit
                position, spans_s = covered.setdefault(key, (len(channels), []))
                if spans_s and all(_follow_each_other(span_s, each) for each in spans_s):
                    channels[position] = channels[position].continued_by(channel)
                    spans_s.append(span_s)
                    continue
                spans_s += [] if spans_s else [span_s]
                while fold_text(name) in taken:
                    copies += 1
                    name = f"signal_{info.name}" + (f"_{copies}" if copies > 1 else "")
                taken.add(fold_text(name))
                channels.append(replace(channel, name=name))
        speed = self._choose_speed(channels)
        return tuple(
            replace(each, unit=self.rules.speed_unit) if each is speed and not each.unit else each
            for each in channels
        )

    def channels_of(self, attachment: Attachment) -> list[Channel]:
        """Return the signals that one file holds, without what other files add to them."""
        store = self._stores.get(attachment.id)
        return [
            replace(piece, name=each.name, unit=each.unit, sequels=()) if each.sequels else each
            for each in self.channels
            for piece in (each, *each.sequels)
            if piece.store is store
        ]

    @cached_property
    def likely_speed(self) -> Channel | None:
        """The signal that is chosen or named as the vehicle's speed, even if it has no unit."""
        return self._choose_speed(self.channels)

    def _choose_speed(self, channels: Sequence[Channel]) -> Channel | None:
        chosen = (each for each in channels if each.name == self.rules.speed_channel)
        named = [each for each in channels if rank_as_speed(each.label, each.unit)]
        best = max(named, key=lambda each: rank_as_speed(each.label, each.unit), default=None)
        return next(chosen, best)

    @property
    def speed(self) -> Channel | None:
        """The vehicle's speed, if its unit is known."""
        likely = self.likely_speed
        return likely if likely and likely.unit in KMH_PER_UNIT else None

    def speed_kmh(self, times_s: ArrayLike) -> Values:
        """Return the speed at each time, or NaN. Reversing counts as moving."""
        if not self.speed:
            return np.full(np.size(times_s), np.nan)
        return np.abs(self.speed.values_at(times_s)) * KMH_PER_UNIT[self.speed.unit]

    def distance_m(self, start_s: Seconds, end_s: Seconds) -> Values:
        """Return the metres driven in each range, or NaN where the speed is not all known."""
        if not self.speed:
            return np.full(len(start_s), np.nan)
        return np.abs(self.speed.integral(start_s, end_s)) * KMH_PER_UNIT[self.speed.unit] / 3.6

    @cached_property
    def slow_frames(self) -> Intervals:
        """The frames below the set speed. Those with no known speed stay in the figures."""
        if not (self.rules.min_speed_kmh and self.speed):
            return Intervals.from_pairs([], self.times)
        slow = self.speed_kmh(self.times.starts) < self.rules.min_speed_kmh
        spells = Intervals.from_mask(slow).with_times(self.times)
        at_an_end = (spells.first == 0) | (spells.last == len(self.times) - 1)
        return spells[(spells.duration_s >= MIN_SLOW_S) | at_an_end]

    # Warnings

    @property
    def has_warnings(self) -> bool:
        """Whether a warning log is attached, even an empty one."""
        return bool(self.of_kind(AttachmentKind.WARNINGS))

    @cached_property
    def logged(self) -> Mask:
        """For each frame, whether a warning log covers it."""
        logged = np.zeros(len(self.times), bool)
        for log in self.of_kind(AttachmentKind.WARNINGS):
            for first, last in log.logged_frames or [(0, len(logged) - 1)]:
                logged[first : last + 1] = True
        return logged

    @cached_property
    def all_warnings(self) -> Warnings:
        """The warnings of every type, up to the tolerance after the recording's end."""
        rows = {
            (log.alignment.to_drive(start_s), log.alignment.to_drive(end_s), type_)
            for log in self.of_kind(AttachmentKind.WARNINGS)
            for start_s, end_s, type_ in log.warnings
        }
        return Warnings.from_rows(rows).between(0, self.times.duration + self.rules.late_s)

    @cached_property
    def warnings(self) -> Warnings:
        """The warnings of the types that count."""
        counted, every = set(map(fold_text, self.rules.warning_types)), self.all_warnings
        chosen = [not counted or fold_text(each) in counted for each in every.type]
        return every.where(np.array(chosen, bool))

    def score(self, events: Events, trim_range_s: tuple[float, float]) -> WarningScore:
        """Score the warnings against the events. Where there is no log, nothing is missed."""
        scored = self._scored
        if scored and scored[0] is events and scored[1] == trim_range_s:
            return scored[2]
        # A warning just outside the time that counts may still answer a microsleep inside it.
        score = score_warnings(events, self.warnings, self.rules)
        score = WarningScore(
            score.warned_after_s,
            np.where(self.logged[events.start_frame], score.outcome, ""),
            self._counted(score.warnings, trim_range_s),
            self._counted(score.unexplained, trim_range_s),
        )
        self._scored = events, trim_range_s, score
        return score

    def _counted(self, warnings: Warnings, trim_range_s: tuple[float, float]) -> Warnings:
        warnings = warnings.between(*trim_range_s)
        return warnings.where(~warnings.frames(self.times).within(self.slow_frames))

    # Describing

    def describe(self, attachment: Attachment) -> str:
        """Say in one line what an attachment holds and how it is aligned."""
        if attachment.kind is AttachmentKind.SIGNALS:
            holds = format_count(len(attachment.channels), "signal")
        elif attachment.kind is AttachmentKind.CAMERA:
            holds = "camera"
        elif attachment.span_s is None:
            return "no warnings"
        else:
            times = Warnings.from_rows(attachment.warnings)
            inside = times.between(*attachment.alignment.to_file(self._span_s))
            holds = format_count(len(inside), "warning")
        alignment = attachment.alignment
        if alignment.by is AlignedBy.CLOCKS and attachment.span_s:
            # The offset of a log's own time 0 says little, and reads like an error of its clock.
            first_s = alignment.to_drive(attachment.span_s[0])
            when = format_timecode(abs(first_s), 1, short=True)
            start = f"{when} {'before' if first_s < 0 else 'into'}" if round(first_s, 1) else "with"
            return f"{holds}, {ALIGNED_BY[alignment.by]}, starting {start} the drive"
        return f"{holds}, {describe_alignment(alignment)}"

    def describe_rules(self) -> list[str]:
        """Return sentences on how the attachments bear on the figures."""
        rules, sentences = self.rules, []
        if self.has_warnings:
            early = f"{rules.early_s:g} s before " * bool(rules.early_s)
            deadline = (
                "before the microsleep ends"
                if rules.in_time_s is None
                else f"within {rules.in_time_s:g} s of the start"
            )
            sentences.append(
                f"A warning answers a microsleep from {early}its start to {rules.late_s:g} s after"
                f" its end. It is in time {deadline}, and otherwise late."
            )
            if rules.warning_types:
                sentences.append(f"The warnings that count are: {', '.join(rules.warning_types)}.")
        if self.speed and rules.min_speed_kmh:
            sentences.append(
                f"Time below {rules.min_speed_kmh:g} km/h, by {self.speed.name}, is left out of"
                f" the figures: {self.slow_frames.duration_s.sum():,.0f} s."
            )
        return sentences

    def provenance(self) -> dict[str, Any]:
        """Return what an export says of the attachments. It names files, but no folders."""
        files = [
            {
                "name": each.name,
                "kind": each.kind.value,
                "fingerprint": each.fingerprint,
                "aligned_by": each.alignment.by.value,
                "offset_s": round(each.alignment.offset_s, 6),
                "rate": each.alignment.rate,
            }
            for each in self.items
        ]
        if not files:
            return {}
        return {
            "files": files,
            "units": {each.name: each.unit for each in self.channels},
            "rules": msgspec.structs.asdict(self.rules)
            | {"warning_types": list(self.rules.warning_types)},
        }

    @property
    def notices(self) -> list[str]:
        """Sentences that the user must read before trusting the figures."""
        notices = [text for each in self.items for text in self._list_faults(each)]
        if self.has_warnings and not self.logged.all():
            notices.append(
                "Only some parts of the drive have a warning log, so microsleeps in the others are"
                " not scored. If a log covers them too, attach it again."
            )
        if self.rules.min_speed_kmh and not self.speed:
            notices.append(
                f"Time below {self.rules.min_speed_kmh:g} km/h is not left out, since no speed is"
                " attached."
            )
        elif len(self.slow_frames):
            notices.append(self.describe_rules()[-1])
        return notices

    def _list_faults(self, attachment: Attachment) -> Iterator[str]:
        if (store := self._stores.get(attachment.id)) and store.error:
            yield f"The review's copy of {attachment.name} {store.error}. Attach the file again."
        elif not covers_drive(attachment, self.times.duration):
            yield (
                f"The drive's clock has changed since {attachment.name} was attached, and part of"
                " it is lacking. Attach the file again."
            )

    @property
    def _span_s(self) -> Seconds:
        return np.array([0, self.times.duration])

    @cached_property
    def _stores(self) -> dict[str, SignalStore]:
        signals = self.of_kind(AttachmentKind.SIGNALS)
        return {each.id: SignalStore(self.folder, each.store) for each in signals}


def _follow_each_other(one_s: Seconds, other_s: Seconds) -> bool:
    """Return whether two files share less than half of the shorter one's time."""
    shared_s = min(one_s[1], other_s[1]) - max(one_s[0], other_s[0])
    return shared_s < min(np.ptp(one_s), np.ptp(other_s)) / 2


def covers_drive(attachment: Attachment, duration_s: float) -> bool:
    """Return whether the review's copy has all that the file holds of the drive, as aligned."""
    if not (attachment.kept_s and attachment.span_s):
        return True
    start_s, end_s = np.clip(
        attachment.alignment.to_file(np.array([0, duration_s])), *attachment.span_s
    )
    return attachment.kept_s[0] <= start_s and end_s <= attachment.kept_s[1]


def describe_alignment(alignment: Alignment) -> str:
    text = ALIGNED_BY[alignment.by]
    if round(alignment.offset_s, 3):
        text += f", offset {alignment.offset_s:+,.3f} s"
    if alignment.rate != 1:
        text += f", drift {3600 * (alignment.rate - 1):+.2f} s an hour"
    return text
