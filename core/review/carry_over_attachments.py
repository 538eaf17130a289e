"""Give a joined drive what was attached to its parts, each file where it lay in its part."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from msgspec import structs

from ..attachments import (
    AlignedBy,
    Alignment,
    Attachment,
    AttachmentChange,
    AttachmentKind,
    AttachmentRules,
    copy_store,
    digest,
)
from ..signals import Interval, Intervals
from ..utils import Job, LidwatchError
from .attaching import (
    AttachOptions,
    choose_free_name,
    locate_attachment,
    prepare_attachment,
    set_attachment_rules,
)
from .earlier_review import EarlierReview
from .review import Review
from .state import ReviewState
from .storage.folder import relative_path

SAME_PLACE_S = 5.0
"""Parts' clocks count whole seconds, so two parts may put one file this far apart."""


def carry_over_attachments(
    review: Review, earlier: Sequence[EarlierReview], states: Sequence[ReviewState]
) -> Job[None]:
    """Read each file again for the whole drive, or else take the part's own copy of it.

    A note on the part names a file that is left out.
    """
    read_again: dict[object, Attachment] = {}
    logged: dict[str, list[Interval]] = {}
    for source, state in zip(earlier, states, strict=True):
        for each in state.attachments.items:
            if each.alignment.by is AlignedBy.RECORDER:
                continue  # The recorder's other cameras come with the new recording.
            alignment = _move_alignment(each.alignment, source, state, review.state)
            key = each.kind, each.fingerprint, each.options
            try:
                if key not in read_again:
                    kept = yield from _read_again(review, state, each, alignment)
                    read_again |= {key: kept} if kept else {}
                else:
                    kept = read_again[key] if _serves(read_again[key], each, alignment) else None
                kept = kept or _copy(review, state, each, alignment)
            except LidwatchError as error:
                note = f"{each.name} was attached to {state.name}, and is left out here: {error}"
                review.add_note(first := source.move(0), first, note)
                continue
            ranges = each.logged_frames or [(0, len(state.times) - 1)]
            logged.setdefault(kept.id, []).extend(source.move_range(*it) for it in ranges)
    for log in review.state.attachments.of_kind(AttachmentKind.WARNINGS):
        _limit_to_parts(review, log, logged[log.id])
    rules = (state.attachments.rules for state in states)
    if changed := next((each for each in rules if each != AttachmentRules()), None):
        with suppress(LidwatchError):  # They may name a signal that was left out.
            set_attachment_rules(review, **structs.asdict(changed))


def _move_alignment(
    was: Alignment, source: EarlierReview, part: ReviewState, drive: ReviewState
) -> Alignment:
    last = len(part.times) - 1
    moved = min(source.move(last), len(drive.times) - 1)
    shift_s = drive.times.starts.item(moved) - part.times.starts.item(last)
    return structs.replace(
        was,
        by=AlignedBy.OFFSET if was.by is AlignedBy.START else was.by,
        offset_s=was.offset_s + shift_s * source.same_times,
        drive_clock=was.drive_clock and drive.clock_start,
    )


def _serves(kept: Attachment, same_file: Attachment, alignment: Alignment) -> bool:
    """Return whether a file that was read for the drive is where a later part has it too."""
    if kept.kind is AttachmentKind.CAMERA or same_file.span_s is None:
        return True
    is_near = abs(kept.alignment.offset_s - alignment.offset_s) <= SAME_PLACE_S
    return is_near and kept.span_s is not None


def _read_again(
    review: Review, part: ReviewState, attachment: Attachment, alignment: Alignment
) -> Job[Attachment | None]:
    """Attach a part's file to the drive. Return None if only the part's copy will do."""
    options = AttachOptions(attachment.kind, name=attachment.name, read=attachment.options)
    is_camera = attachment.kind is AttachmentKind.CAMERA
    try:
        if not (path := locate_attachment(part, attachment)):
            raise LidwatchError("it is missing")
        others = review.state.attachments.of_kind(attachment.kind)
        if not is_camera and any(each.fingerprint == attachment.fingerprint for each in others):
            return None  # Attaching it would replace another part's copy.
        change = yield from prepare_attachment(review.state, path, options, alignment)
    except LidwatchError:
        if is_camera:
            raise
        return None
    assert change.put
    if attachment.span_s and not change.put.span_s:  # Its rows are picked by the part's name.
        return None
    review.change_attachments(change)
    return change.put


def _copy(
    review: Review, part: ReviewState, attachment: Attachment, alignment: Alignment
) -> Attachment:
    """Attach a part's own copy of signals or warnings."""
    folder, drive = part.attachments.folder, review.state
    if attachment.store:
        copy_store(attachment.store, folder, review.folder)
    copy = structs.replace(
        attachment,
        id=digest(attachment.id, drive.revision),
        name=choose_free_name(attachment.name, drive.attachments.items),
        path=relative_path(folder / attachment.path, review.folder),
        alignment=alignment,
        logged_frames=(),
    )
    review.change_attachments(AttachmentChange(f"Attach {copy.name} as {copy.kind.value}", copy))
    return copy


def _limit_to_parts(review: Review, log: Attachment, ranges: Sequence[Interval]) -> None:
    """Keep a log to the parts that had it and the time that its rows span.

    Elsewhere, that it has no warning does not mean that there was none.
    """
    times = review.state.times
    covered = np.zeros(len(times), bool)
    for first, last in ranges:
        covered[first : last + 1] = True
    if span_s := log.span_s:
        first_s, last_s = np.clip(span_s, *(log.kept_s or span_s))
        file_s = log.alignment.to_file(times.starts)
        covered |= (first_s <= file_s) & (file_s <= last_s)
    if not covered.all():
        frames = tuple((int(first), int(last)) for first, last in Intervals.from_mask(covered))
        limited = structs.replace(log, logged_frames=frames)
        review.change_attachments(AttachmentChange(f"Keep {log.name} to its parts", limited))
