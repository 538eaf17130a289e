"""What an import would change, worked out in full before anything is written."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...errors import LidwatchError
from ...events.events import Events, Kind, Status
from ...eyes.states import EyeState, Span
from ...jobs import Job, Progress
from ...review.corrections import Edit
from ...review.ratings import Scale, Score
from ...review.review import Review
from ...review.snapshot import Snapshot
from ...video.times import timecode
from ...wording import counted
from .choices import Choices, chosen_tiers, listed
from .contents import Contents
from .draft import Draft
from .events import lay_events, place_events
from .placing import Placer
from .provenance import check_recording
from .record import notes_of, rating_notes, scores_of
from .states import lay_states, said_states

LONGEST_OFFSET_S = 10**10


@dataclass(frozen=True)
class Plan:
    edit: Edit
    changes: list[str]
    warnings: list[str]
    logged: int

    @property
    def empty(self) -> bool:
        return not self.edit.spans

    def apply(self, review: Review) -> Span:
        """As one step to undo."""
        if review.logged != self.logged:
            raise LidwatchError(f"{review.name}: the review has changed meanwhile; import again")
        notes = tuple(note._replace(who=note.who or review.reviewer) for note in self.edit.notes)
        return review.apply(lambda _: replace(self.edit, notes=notes))


def plan_import(review: Snapshot, contents: Contents, choices: Choices) -> Job[Plan]:
    return _plan(review.snapshot(), contents, choices)


def _plan(review: Snapshot, contents: Contents, choices: Choices) -> Job[Plan]:
    task = f"Comparing {contents.path.name}"
    yield Progress(task, 0, 2)
    if not math.fabs(choices.offset_s) < LONGEST_OFFSET_S:
        raise LidwatchError(f"{contents.path}: {choices.offset_s} s is no offset")
    of_origin = check_recording(review, contents, choices)
    placer, draft = Placer(review, contents, choices), Draft(review.findings)
    tiers = chosen_tiers(contents, choices)
    lay_states(draft, said_states(contents, choices, tiers, placer), choices.pin)
    yield Progress(task, 1, 2)
    rows = place_events(contents, placer, draft.before)
    of_events, limits = lay_events(draft, rows, contents) if rows else ([], [])
    scores, replaced = scores_of(review, contents, placer)
    remarks = [remark for remark in contents.notes if remark.tier in (None, *tiers)]
    said = [(span, r.text, r.who) for r in remarks if (span := placer.span(r.where, r.extent))]
    said += rating_notes(contents, placer)
    notes = notes_of(review, said + [(key[1:], row.note, "") for key, row in rows if row.note])

    removals = [Score(old.scale, old.first, old.last, None) for old in replaced]
    edit = draft.as_one(f"Import {contents.path.name}")
    edit = replace(edit, scores=(*removals, *scores), notes=tuple(notes))
    changes = [*_of_states(draft, choices.pin), *of_events, *_of_scores(review, scores)]
    changes += [f"{counted(len(replaced), 'rating')} replaced"] if replaced else []
    changes += [f"{counted(len(notes), 'note')} added"] if notes else []
    warnings = [*of_origin, *_doubts(contents, choices, tiers, placer), *limits, *contents.ignored]
    return Plan(edit, changes or ["Nothing differs from the review."], warnings, review.logged)


def _of_states(draft: Draft, pin: bool) -> list[str]:
    before, now = draft.before, draft.now
    differs = before.states != now.states
    pairs, counts = np.unique(
        [before.states[differs], now.states[differs]], axis=1, return_counts=True
    )
    lines = [
        f"{counted(count, 'frame')} from {EyeState(old).label} to {EyeState(new).label}"
        for (old, new), count in zip(pairs.T, counts, strict=True)
    ]
    if own := int((differs & before.corrected).sum()):
        lines.append(f"{counted(own, 'corrected frame')} among these")
    if pin and (pinned := int((now.corrected & ~before.corrected & ~differs).sum())):
        lines.append(f"{counted(pinned, 'frame')} pinned with no change of state")
    if (had := _microsleeps(before.events)) != (has := _microsleeps(now.events)):
        lines.append(f"{counted(has, 'microsleep')} in place of {had}")
    return lines


def _microsleeps(events: Events) -> int:
    return int(((events.kind == Kind.MICROSLEEP) & (events.status != Status.REJECTED)).sum())


def _of_scores(review: Snapshot, scores: list[Score]) -> list[str]:
    lines = []
    for scale in Scale:
        if some := [score for score in scores if score.scale is scale]:
            start_s = review.times.starts[min(score.first for score in some)]
            end_s = review.times.ends[max(score.last for score in some)]
            number = counted(len(some), f"{scale} rating")
            lines.append(f"{number} added, from {timecode(start_s)} to {timecode(end_s)}")
    return lines


def _doubts(contents: Contents, choices: Choices, tiers: list[str], placer: Placer) -> list[str]:
    doubts, held = [], contents.tiers()
    texts = {text for tier in tiers for text in held[tier]}
    if contents.numbered and texts == {"0", "1"} and "1" not in choices.mapping:
        doubts.append("There is no 2 in the sheet. 1 is taken as partial; map it if it is closed.")
    if placer.reading and not choices.times:
        doubts.append(
            f"Each time is taken as a {placer.reading} reading, which fits the recording."
        )
    if placer.left_out:
        places = counted(len(placer.left_out), "place")
        doubts.append(f"What lies outside the recording is left out, at {places} in the file.")
    if placer.trimmed_off:
        doubts.append("What lies in the trimmed start or end of the drive is left out.")
    if placer.unseen[placer.kept_frames].any():
        doubts.append("What was trimmed off when the file was exported stays as it is.")
    if others := held.keys() - tiers:
        doubts.append(f"Tiers that are not imported: {listed(others)}.")
    return doubts
