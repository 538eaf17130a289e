"""Plan an import: compute everything that it would change, before anything is written."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...events import MicrosleepCounts
from ...eyes import EyeState
from ...review import Edit, Note, Review, ReviewState
from ...signals import Interval
from ...sleepiness import RatingRecord, RatingScale
from ...utils import Job, LidwatchError, Progress, format_count, format_timecode
from .contents import FileContents
from .events import LocatedEvents, apply_events, keep_rejections, locate_events
from .eye_states import DraftEdit, apply_states, labels_to_states
from .locator import FrameLocator
from .offsets import find_own_offset, select_own_ratings
from .options import ImportOptions, format_names, select_tiers
from .ratings_and_notes import locate_rating_notes, merge_ratings, select_new_notes

MAX_OFFSET_S = 10**10


@dataclass(frozen=True)
class ImportPlan:
    """The edit that an import would make, with its changes and warnings as lines for the user."""

    edit: Edit
    changes: list[str]
    warnings: list[str]
    revision: int
    """The review's revision when the plan was made."""

    @property
    def is_empty(self) -> bool:
        """Whether the file agrees with the review, so that there is nothing to apply."""
        return not self.edit.intervals

    def apply(self, review: Review) -> Interval:
        """Make the edit as one step that can be undone, and return the frames that it changed."""
        if review.state.revision != self.revision:
            name = review.state.name
            raise LidwatchError(f"{name}: the review has changed meanwhile; import again")
        notes = tuple(note._replace(who=note.who or review.reviewer) for note in self.edit.notes)
        return review.apply(lambda _: replace(self.edit, notes=notes))


def plan_import(
    review: ReviewState, contents: FileContents, options: ImportOptions
) -> Job[ImportPlan]:
    """Compare a file's contents with a review. Raise if the file is ambiguous or does not fit."""
    task = f"Comparing {contents.path.name}"
    yield Progress(task, 0, 2)
    if not math.fabs(options.offset_s) < MAX_OFFSET_S:
        raise LidwatchError(f"{contents.path}: the offset of {options.offset_s} s is out of range")
    warnings = _check_same_recording(review, contents, options)
    contents = select_own_ratings(review, contents, warnings)
    own = yield from find_own_offset(review, contents, options, warnings)
    options = replace(
        options,
        offset_s=options.offset_s + own.offset_s,
        frame_offset=options.frame_offset + own.frame_offset,
    )
    locator, draft = FrameLocator(review, contents, options), DraftEdit(review.findings)
    tiers = select_tiers(contents, options)
    states = labels_to_states(contents, options, tiers, locator)
    events = locate_events(contents, locator, draft.before)
    keep_rejections(states, events, draft.before)
    apply_states(draft, states, options.pin)
    yield Progress(task, 1, 2)
    event_changes, skipped = (
        apply_events(draft, events, contents, review.signals.visible) if events else ([], [])
    )
    ratings, replaced = merge_ratings(review, contents, locator)
    notes = _collect_notes(review, contents, locator, tiers, events)

    removals = [RatingRecord(old.scale, old.first, old.last, None) for old in replaced]
    edit = draft.combine(f"Import {contents.path.name}")
    edit = replace(edit, ratings=(*removals, *ratings), notes=tuple(notes))
    changes = _describe_state_changes(draft, options.pin) + event_changes
    changes += _describe_new_ratings(review, ratings)
    if replaced:
        changes.append(f"{format_count(len(replaced), 'rating')} replaced")
    if notes:
        changes.append(f"{format_count(len(notes), 'note')} added")
    warnings += _collect_warnings(contents, options, tiers, locator) + skipped + contents.ignored
    changes = changes or ["Nothing differs from the review."]
    return ImportPlan(edit, changes, warnings, review.revision)


def _check_same_recording(
    review: ReviewState, contents: FileContents, options: ImportOptions
) -> list[str]:
    """Raise if the file is from another recording; if the user gave an offset, only warn."""
    evidence = []
    if contents.fingerprint not in (None, review.recording_info.fingerprint):
        source = contents.provenance_source
        evidence.append(f"{source} shows that it was exported from other footage")
    times = review.times
    for frame, time_s in () if options.frame_offset else contents.frame_times:
        if 0 <= frame < len(times) and abs(times.starts[frame] - time_s) > times.interval / 2:
            here = f"{times.starts[frame]:.3f} s here"
            evidence.append(f"frame {frame} is at {time_s:.3f} s in the file, but at {here}")
            break
    if not evidence:
        return []
    cause = f"from another recording: {', and '.join(evidence)}"
    if options.offset_given or options.frame_offset or (options.offset_s and contents.uses_times):
        return [f"The file seems to be {cause}."]
    what = "frame numbers" if contents.uses_frames else "times"
    remedy = f"if it does show this drive, give an offset for its {what}, even if that is 0"
    raise LidwatchError(f"{contents.path}: is {cause}; {remedy}")


def _collect_notes(
    review: ReviewState,
    contents: FileContents,
    locator: FrameLocator,
    tiers: list[str],
    events: LocatedEvents,
) -> list[Note]:
    """Return the new notes: the file's own, and those in its rows of ratings and events."""
    candidates = [
        (interval, note.text, note.who)
        for note in contents.notes
        if note.tier in (None, *tiers) and (interval := locator.locate(note.where, note.extent))
    ]
    candidates += locate_rating_notes(contents, locator)
    candidates += [(key[1:], row.note, "") for key, row in events if row.note]
    return select_new_notes(review, candidates)


def _describe_state_changes(draft: DraftEdit, pin: bool) -> list[str]:
    before, after = draft.before, draft.after
    differs = before.states != after.states
    pairs, counts = np.unique(
        [before.states[differs], after.states[differs]], axis=1, return_counts=True
    )
    lines = [
        f"{format_count(count, 'frame')} from {EyeState(old).label} to {EyeState(new).label}"
        for (old, new), count in zip(pairs.T, counts, strict=True)
    ]
    if corrected := int((differs & before.corrected).sum()):
        lines.append(f"{format_count(corrected, 'corrected frame')} among these")
    if pin and (pinned := int((after.corrected & ~before.corrected & ~differs).sum())):
        lines.append(f"{format_count(pinned, 'frame')} pinned with no change of state")
    counts = (MicrosleepCounts.of(each.events, each.model) for each in (before, after))
    for noun, old, new in zip(("microsleep", "possible microsleep"), *counts, strict=True):
        if (old or 0) != (new or 0):
            lines.append(f"{format_count(new or 0, noun)} in place of {old or 0}")
    return lines


def _describe_new_ratings(review: ReviewState, ratings: list[RatingRecord]) -> list[str]:
    lines = []
    for scale in RatingScale:
        if on_scale := [rating for rating in ratings if rating.scale is scale]:
            start_s = review.times.starts[min(rating.first for rating in on_scale)]
            end_s = review.times.ends[max(rating.last for rating in on_scale)]
            number = format_count(len(on_scale), f"{scale} rating")
            lines.append(
                f"{number} added, from {format_timecode(start_s)} to {format_timecode(end_s)}"
            )
    return lines


def _collect_warnings(
    contents: FileContents, options: ImportOptions, tiers: list[str], locator: FrameLocator
) -> list[str]:
    warnings, labels = [], contents.count_labels()
    texts = {text for tier in tiers for text in labels[tier]}
    if contents.numeric_states and texts == {"0", "1"} and "1" not in options.mapping:
        warnings.append("There is no 2 in the table, and 1 means partial. Map it if it is closed.")
    if locator.time_format and not options.time_format:
        warnings.append(
            f"The times are read in {locator.time_format} format, which fits the recording."
        )
    if locator.cropped:
        places = format_count(len(locator.cropped), "place")
        warnings.append(f"What lies outside the recording is left out, at {places} in the file.")
    if locator.hit_trim:
        warnings.append("What lies in the trimmed start or end of the drive is left out.")
    if locator.trimmed_at_export[locator.trim_slice].any():
        warnings.append("Frames that were trimmed off when the file was exported are unchanged.")
    warnings += [contents.tier_warnings[tier] for tier in tiers if tier in contents.tier_warnings]
    warnings += [f"Left out: {where}: {cause}." for where, cause in contents.tier_errors.values()]
    if locator.compares_zones:
        warnings.append("The drive's clock has no time zone, so the log's zone is passed over.")
    if others := labels.keys() - tiers:
        warnings.append(f"Tiers that are not imported: {format_names(others)}.")
    return warnings
