"""Start a new review with the work that other reviews hold of the same frames.

Those are the reviews of a joined drive's parts, or a bare stream's review at another frame rate.
They are only read, and stay as they are.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import structs

from ..eyes import EyeState
from ..signals import SIGNALS_FILE, Interval, StoredSignals, mark_changes, measure_frames
from ..signals.face import DriverChoice, Seating, TrackerState, list_measurement_models
from ..utils import Job, LidwatchError, Progress, remove
from ..video import Recording
from ..video.sources import common_driver_id
from .analysis import rerun
from .blind import (
    BLIND_FOLDER,
    VERDICTS_FOLDER,
    find_raters,
    has_blind_review,
    prepare_blind_review,
)
from .carry_over_attachments import carry_over_attachments
from .corrections import Edit
from .earlier_review import EarlierReview
from .records import FramesRecord
from .review import Review
from .state import ReviewState
from .storage.edit_format import decode_edit
from .storage.log import ReviewLog, active_edits

TASK = "Keeping the earlier work"
MAX_MEASURED_S = 180
"""The longest stretch without an analysis that is measured while joining."""
Ranged = TypeVar("Ranged", bound=Any)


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
    yield from carry_over_attachments(review, earlier, states)
    recording = recording.rotated(review.state.rotation)
    if signals := (yield from _join_signals(review, recording, earlier, states)):
        signals.save(review.folder)
        try:
            yield from rerun(review.folder, recording)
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


def _join_signals(
    review: Review,
    recording: Recording,
    earlier: Sequence[EarlierReview],
    states: Sequence[ReviewState],
) -> Job[StoredSignals | None]:
    """Join the reviews' signals, as far as they run on from the first frame.

    A short stretch that none has is measured now. At a long one they end, and an analysis resumes.
    """
    usable = [
        (source, state)
        for source, state in zip(earlier, states, strict=True)
        if source.same_times and state.up_to_date and state.rotation == review.state.rotation
    ]
    if not usable:
        return None
    provenance, settings = usable[0][1].signals.provenance, review.state.settings
    models = provenance.get("models")
    usable = [pair for pair in usable if pair[1].signals.provenance.get("models") == models]
    can_measure = models == list_measurement_models()
    faces = max(state.signals.footage.face_count for _, state in usable)
    provenance = {**provenance, "driver": settings.to_json()["driver"], "faces": faces}
    joined = StoredSignals.empty(recording.times, provenance)
    stretches = [
        (source, offset, first + offset, min(stop + offset, len(joined.times)))
        for source, state in usable
        for (first, offset), stop in zip(
            source.stretches,
            [each.first for each in source.stretches[1:]] + [len(state.times)],
            strict=True,
        )
    ]
    load = lru_cache(1)(StoredSignals.load)
    with suppress(LidwatchError):  # Damaged signals are measured again.
        for done, (source, offset, first, stop) in enumerate(stretches):
            yield Progress(TASK, done, len(stretches))
            if (lacking := first - joined.analysed) > 0:
                saved = sum(stop - first for _, _, first, stop in stretches[done:])
                if not can_measure or lacking > min(saved, MAX_MEASURED_S / joined.times.interval):
                    break
                yield from _measure_until(first, recording, joined, settings.driver)
            rows = slice(joined.analysed - offset, stop - offset)
            joined.extend({name: each[rows] for name, each in load(source.folder).columns.items()})
    provenance.pop("track", None)
    if joined.signals.is_complete:
        mark_changes(joined)
        return joined
    _restart_tracking(joined)
    return joined if can_measure and joined.analysed else None


def _restart_tracking(stored: StoredSignals) -> None:
    """Let measuring go on from the last frame, knowing only the seats."""
    stored.provenance["track"] = TrackerState(Seating.from_json(stored.provenance).seats).to_json()


def _measure_until(
    stop: int, recording: Recording, stored: StoredSignals, driver: DriverChoice | None
) -> Job[None]:
    """Measure the frames from where `stored` ends up to `stop`."""
    _restart_tracking(stored)
    with closing(measure_frames(recording, stored, driver)) as measuring:
        for done in measuring:
            if stored.analysed >= stop:
                break
            yield Progress("Analysing the other parts", min(done, stop), stop)
    stored.analysed = stop  # The segment may run on into frames whose own rows are kept.
