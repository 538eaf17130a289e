"""What an import would change, worked out in full before anything is written."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...events.events import EventKind, Events, EventStatus
from ...eyes.states import EyeState, Interval
from ...review.corrections import Edit
from ...review.review import Review
from ...review.state import ReviewState
from ...sleepiness.ratings import RatingRecord, RatingScale
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...utils.text import format_count
from ...video.times import format_timecode
from .contents import FileContents
from .events import apply_events, locate_events
from .eye_states import DraftEdit, apply_states, labels_to_states
from .locator import FrameLocator
from .options import ImportOptions, format_names, select_tiers
from .provenance import check_same_recording
from .ratings_and_notes import locate_rating_notes, merge_ratings, select_new_notes

MAX_OFFSET_S = 10**10


@dataclass(frozen=True)
class ImportPlan:
    edit: Edit
    changes: list[str]
    warnings: list[str]
    log_length: int

    @property
    def is_empty(self) -> bool:
        return not self.edit.intervals

    def apply(self, review: Review) -> Interval:
        """As one step to undo."""
        if review.logged != self.log_length:
            raise LidwatchError(f"{review.name}: the review has changed meanwhile; import again")
        notes = tuple(note._replace(who=note.who or review.reviewer) for note in self.edit.notes)
        return review.apply(lambda _: replace(self.edit, notes=notes))


def plan_import(
    review: ReviewState, contents: FileContents, choices: ImportOptions
) -> Job[ImportPlan]:
    return _plan(review.snapshot(), contents, choices)


def _plan(review: ReviewState, contents: FileContents, choices: ImportOptions) -> Job[ImportPlan]:
    task = f"Comparing {contents.path.name}"
    yield Progress(task, 0, 2)
    if not math.fabs(choices.offset_s) < MAX_OFFSET_S:
        raise LidwatchError(f"{contents.path}: {choices.offset_s} s is no offset")
    of_origin = check_same_recording(review, contents, choices)
    placer, draft = FrameLocator(review, contents, choices), DraftEdit(review.findings)
    tiers = select_tiers(contents, choices)
    apply_states(draft, labels_to_states(contents, choices, tiers, placer), choices.pin)
    yield Progress(task, 1, 2)
    rows = locate_events(contents, placer, draft.before)
    of_events, limits = apply_events(draft, rows, contents) if rows else ([], [])
    scores, replaced = merge_ratings(review, contents, placer)
    remarks = [remark for remark in contents.notes if remark.tier in (None, *tiers)]
    said = [(span, r.text, r.who) for r in remarks if (span := placer.locate(r.where, r.extent))]
    said += locate_rating_notes(contents, placer)
    notes = select_new_notes(
        review, said + [(key[1:], row.note, "") for key, row in rows if row.note]
    )

    removals = [RatingRecord(old.scale, old.first, old.last, None) for old in replaced]
    edit = draft.combine(f"Import {contents.path.name}")
    edit = replace(edit, scores=(*removals, *scores), notes=tuple(notes))
    changes = [
        *_describe_state_changes(draft, choices.pin),
        *of_events,
        *_describe_new_ratings(review, scores),
    ]
    changes += [f"{format_count(len(replaced), 'rating')} replaced"] if replaced else []
    changes += [f"{format_count(len(notes), 'note')} added"] if notes else []
    warnings = [
        *of_origin,
        *_collect_warnings(contents, choices, tiers, placer),
        *limits,
        *contents.ignored,
    ]
    return ImportPlan(
        edit, changes or ["Nothing differs from the review."], warnings, review.revision
    )


def _describe_state_changes(draft: DraftEdit, pin: bool) -> list[str]:
    before, now = draft.before, draft.after
    differs = before.states != now.states
    pairs, counts = np.unique(
        [before.states[differs], now.states[differs]], axis=1, return_counts=True
    )
    lines = [
        f"{format_count(count, 'frame')} from {EyeState(old).label} to {EyeState(new).label}"
        for (old, new), count in zip(pairs.T, counts, strict=True)
    ]
    if own := int((differs & before.corrected).sum()):
        lines.append(f"{format_count(own, 'corrected frame')} among these")
    if pin and (pinned := int((now.corrected & ~before.corrected & ~differs).sum())):
        lines.append(f"{format_count(pinned, 'frame')} pinned with no change of state")
    if (had := _count_microsleeps(before.events)) != (has := _count_microsleeps(now.events)):
        lines.append(f"{format_count(has, 'microsleep')} in place of {had}")
    return lines


def _count_microsleeps(events: Events) -> int:
    return int(
        ((events.kind == EventKind.MICROSLEEP) & (events.status != EventStatus.REJECTED)).sum()
    )


def _describe_new_ratings(review: ReviewState, scores: list[RatingRecord]) -> list[str]:
    lines = []
    for scale in RatingScale:
        if some := [score for score in scores if score.scale is scale]:
            start_s = review.times.starts[min(score.first for score in some)]
            end_s = review.times.ends[max(score.last for score in some)]
            number = format_count(len(some), f"{scale} rating")
            lines.append(
                f"{number} added, from {format_timecode(start_s)} to {format_timecode(end_s)}"
            )
    return lines


def _collect_warnings(
    contents: FileContents, choices: ImportOptions, tiers: list[str], placer: FrameLocator
) -> list[str]:
    doubts, held = [], contents.count_labels()
    texts = {text for tier in tiers for text in held[tier]}
    if contents.numeric_states and texts == {"0", "1"} and "1" not in choices.mapping:
        doubts.append("There is no 2 in the sheet. 1 is taken as partial; map it if it is closed.")
    if placer.time_format and not choices.time_format:
        doubts.append(
            f"Each time is taken as a {placer.time_format} reading, which fits the recording."
        )
    if placer.cropped:
        places = format_count(len(placer.cropped), "place")
        doubts.append(f"What lies outside the recording is left out, at {places} in the file.")
    if placer.hit_trim:
        doubts.append("What lies in the trimmed start or end of the drive is left out.")
    if placer.trimmed_at_export[placer.trim_slice].any():
        doubts.append("What was trimmed off when the file was exported stays as it is.")
    if others := held.keys() - tiers:
        doubts.append(f"Tiers that are not imported: {format_names(others)}.")
    return doubts
