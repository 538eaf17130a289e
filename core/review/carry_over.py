"""Start a new review with the work that other reviews hold of the same frames.

Those are the reviews of a joined drive's parts, or a bare stream's review at another frame rate.
They are only read, and stay as they are.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from ..attachments import AlignedBy, AttachmentRules
from ..eyes import EyeState
from ..signals import SIGNALS_FILE, Interval, StoredSignals, mark_changes
from ..utils import Job, LidwatchError, Progress, remove
from ..video import Recording
from ..video.sources import common_driver_id
from .analysis import rerun
from .attaching import AttachOptions, locate_attachment, prepare_attachment, set_attachment_rules
from .blind import (
    BLIND_FOLDER,
    VERDICTS_FOLDER,
    find_raters,
    has_blind_review,
    prepare_blind_review,
)
from .corrections import Edit
from .records import FramesRecord
from .review import Review
from .state import ReviewState
from .storage.edit_format import decode_edit
from .storage.log import ReviewLog, active_edits

TASK = "Keeping the earlier work"
Ranged = TypeVar("Ranged", bound=Any)


class Stretch(NamedTuple):
    """Frames of an earlier review, from `first` to the next stretch, that move by `offset`."""

    first: int
    offset: int


@dataclass(frozen=True)
class EarlierReview:
    """A review of some of a recording's frames, and where those lie in the recording."""

    folder: Path
    stretches: Sequence[Stretch]
    same_times: bool = True
    """Whether its frames are as far apart as the recording's, so that its signals still hold."""

    def move(self, frame: int) -> int:
        """Return the recording's number for one of this review's frames."""
        stretch = self.stretches[bisect_right(self.stretches, frame, key=lambda s: s.first) - 1]
        return max(frame + stretch.offset, 0)

    def move_range(self, first: int, last: int) -> Interval:
        # Across an overlap that was counted twice, the end can come to lie before the start.
        return min(self.move(first), self.move(last)), self.move(last)


def carry_over_work(
    review: Review, recording: Recording, earlier: Sequence[EarlierReview]
) -> Job[None]:
    """Give an empty review the edits, settings, attachments and signals of `earlier`, in order."""
    states = []
    for done, source in enumerate(earlier):
        yield Progress(TASK, done, len(earlier))
        with Review.open(source.folder, read_only=True) as opened:
            states.append(opened.state)
        _copy_edits(source, source.folder, review)
        for folder, target in _pair_blind_reviews(source.folder, review.state):
            with Review.open(target) as blind:
                _copy_edits(source, folder, blind)
    _copy_settings(review, earlier, states)
    _copy_trims(review, earlier, states)
    yield from _copy_attachments(review, earlier, states)
    if signals := (yield from _join_signals(review, recording, earlier, states)):
        signals.save(review.folder)
        try:
            yield from rerun(review.folder, recording.rotated(review.state.rotation))
        except LidwatchError:  # Such as a classifier that is gone. An analysis will say so.
            remove(review.folder / SIGNALS_FILE)


def _pair_blind_reviews(folder: Path, state: ReviewState) -> Iterator[tuple[Path, Path]]:
    """Yield each blind review in `folder`, with its counterpart in the new review."""
    for name in BLIND_FOLDER, VERDICTS_FOLDER:
        if has_blind_review(folder, name):
            yield folder / name, prepare_blind_review(state, verdicts=name == VERDICTS_FOLDER)
    for rater, own in find_raters(folder).items():
        yield own, prepare_blind_review(state, rater=rater)


def _copy_edits(source: EarlierReview, folder: Path, review: Review) -> None:
    """Make each edit that is in force in `folder` again, under the name of whoever made it."""
    log, reviewer = ReviewLog(folder), review.reviewer
    frames, notes = len(log.times()), max((note.number for note in review.state.notes), default=0)
    for entry in active_edits(log.entries()):
        edit = _move_edit(
            decode_edit(entry.details, frames), source, len(review.state.times), notes
        )
        if not edit.is_empty:
            review.reviewer = entry.who
            review.apply(lambda _, edit=edit: edit)
    review.reviewer = reviewer


def _move_edit(edit: Edit, source: EarlierReview, frames: int, notes_before: int) -> Edit:
    """Return an edit in the new review's frames, without its records of the whole drive."""

    def span(first: Any, last: Any) -> Interval:
        first, last = source.move_range(first, last)
        return min(first, frames - 1), min(last, frames - 1)

    def fields(each: Any) -> dict[str, int]:
        return dict(zip(("first", "last"), span(each.first, each.last), strict=True))

    def moved(each: Ranged, **more: Any) -> Ranged:
        return each._replace(**fields(each), **more)

    records = (each for each in edit.records if isinstance(each, FramesRecord))
    return Edit(
        edit.text,
        labels=tuple(map(moved, edit.labels)),
        verdicts=tuple(
            moved(
                each,
                former=tuple((*span(first, last), state) for first, last, state in each.former),
                replaces=each.replaces and span(*each.replaces),
            )
            for each in edit.verdicts
        ),
        withdrawn=tuple((kind, *span(first, last)) for kind, first, last in edit.withdrawn),
        ratings=tuple(map(moved, edit.ratings)),
        notes=tuple(moved(note, number=note.number + notes_before) for note in edit.notes),
        records=tuple(structs.replace(each, **fields(each)) for each in records),
        removed=tuple((key[0], *span(*key[1:])) for key in edit.removed if len(key) == 3),
    )


def _copy_settings(
    review: Review, earlier: Sequence[EarlierReview], states: Sequence[ReviewState]
) -> None:
    """Take what concerns the whole drive from the first review that has it."""
    pairs, times = list(zip(earlier, states, strict=True)), review.state.times
    settings = next((s.settings for s in states if s.settings.rotation), states[0].settings)
    alike = [pair for pair in pairs if pair[1].rotation == (settings.rotation or 0)]
    drivers = (
        driver._replace(frame=None if driver.frame is None else source.move(driver.frame))
        for source, state in alike
        if (driver := state.settings.driver)
    )
    fully_open = {source.move_range(*f) for source, s in pairs for f in s.settings.fully_open}
    review.configure(
        replace(settings, driver=next(drivers, None), fully_open=tuple(sorted(fully_open)))
    )
    review.set_definitions(states[0].definitions)
    review.set_rating_interval(states[0].rating_interval_s)
    if driver_id := common_driver_id(state.driver_id for state in states)[0]:
        review.set_driver_id(driver_id)
    if conclusions := [state.conclusion.text for state in states if state.conclusion]:
        review.set_conclusion("\n\n".join(conclusions))
    for source, state in pairs:
        if clock := state.confirmed_clock_start:
            review.set_clock(clock - timedelta(seconds=times.starts.item(source.move(0))))
            break


def _copy_trims(
    review: Review, earlier: Sequence[EarlierReview], states: Sequence[ReviewState]
) -> None:
    """Trim the drive's ends as they were. What was trimmed in between becomes unknown."""
    first, last = 0, len(review.state.times) - 1
    for source, state in zip(earlier, states, strict=True):
        (start, end), final = state.trim_range, len(state.times) - 1
        if start and source.move(0) == 0:
            first = source.move(start)
        elif start:
            review.set_eye_state(*source.move_range(0, start - 1), EyeState.UNKNOWN)
        if end < final and source.move(final) >= last:
            last = min(source.move(end), last)
        elif end < final:
            review.set_eye_state(*source.move_range(end + 1, final), EyeState.UNKNOWN)
    review.trim(first, last)


def _copy_attachments(
    review: Review, earlier: Sequence[EarlierReview], states: Sequence[ReviewState]
) -> Job[None]:
    """Attach each file where it lay in its part. A note on the part names one that cannot be."""
    copied = set()
    for source, state in zip(earlier, states, strict=True):
        last = len(state.times) - 1
        moved = min(source.move(last), len(review.state.times) - 1)
        shift_s = review.state.times.starts[moved] - state.times.starts[last]
        for each in state.attachments.items:
            was, key = each.alignment, (each.fingerprint, each.options)
            if was.by is AlignedBy.RECORDER or key in copied:
                continue  # The recorder's other cameras come with the new recording.
            copied.add(key)
            by_clocks = was.drive_clock and review.state.clock_start
            alignment = structs.replace(
                was,
                by=AlignedBy.OFFSET if was.by is AlignedBy.START else was.by,
                offset_s=was.offset_s + float(shift_s) * source.same_times,
                drive_clock=by_clocks,
            )
            options = AttachOptions(each.kind, name=each.name, read=each.options)
            try:
                if not (path := locate_attachment(state, each)):
                    raise LidwatchError("it is missing")
                change = yield from prepare_attachment(review.state, path, options, alignment)
                review.change_attachments(change)
            except LidwatchError as error:
                note = f"{each.name} was attached to {state.name}, and is left out here: {error}"
                review.add_note(first := source.move(0), first, note)
    rules = (state.attachments.rules for state in states)
    if changed := next((each for each in rules if each != AttachmentRules()), None):
        with suppress(LidwatchError):  # They may name a signal that was left out.
            set_attachment_rules(review, **structs.asdict(changed))


def _join_signals(
    review: Review,
    recording: Recording,
    earlier: Sequence[EarlierReview],
    states: Sequence[ReviewState],
) -> Job[StoredSignals | None]:
    """Join the reviews' signals, or return None unless they cover every frame and are alike."""
    provenance = states[0].signals.provenance
    if not all(
        source.same_times
        and state.up_to_date
        and state.rotation == review.state.rotation
        and state.signals.provenance.get("models") == provenance.get("models")
        for source, state in zip(earlier, states, strict=True)
    ):
        return None
    driver = review.state.settings.to_json()["driver"]
    faces = max(state.signals.footage.face_count for state in states)
    joined = StoredSignals.empty(recording.times, {**provenance, "driver": driver, "faces": faces})
    with suppress(LidwatchError):  # Damaged signals are measured again.
        for done, source in enumerate(earlier):
            yield Progress(TASK, done, len(earlier))
            stored = StoredSignals.load(source.folder)
            stops = [stretch.first for stretch in source.stretches[1:]] + [len(stored.times)]
            for (first, offset), stop in zip(source.stretches, stops, strict=True):
                if first + offset > joined.analysed:
                    return None
                rows = slice(joined.analysed - offset, min(stop, len(joined.times) - offset))
                joined.extend({name: column[rows] for name, column in stored.columns.items()})
    if not joined.signals.is_complete:
        return None
    mark_changes(joined)
    return joined
