"""Attach files to a review, find them again, align them and remove them.

Each `prepare_...` job reads files and returns a change, and may run on any thread. Only
`Review.change_attachments` alters the review, so a refusal changes nothing.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from .. import attachments as files
from ..attachments import (
    MAX_CAMERAS,
    AlignedBy,
    Alignment,
    Attachment,
    AttachmentChange,
    AttachmentKind,
    AttachmentRules,
    Attachments,
    Cameras,
    CameraView,
    Mark,
    NoCommonTimeError,
    Placement,
    ReadOptions,
    covers_drive,
    readers,
)
from ..utils import Job, LidwatchError, Progress, fold_text, is_local_name, make_printable
from ..video import Recording
from ..video.sources import (
    cache_index,
    fingerprint_file,
    is_drive,
    is_several_files,
    read_drive,
    read_recording,
)
from .review import Review
from .state import ReviewState
from .storage.folder import relative_path
from .storage.trusted_hosts import is_trusted_path, trust_host_of

MAX_RENAMED_CANDIDATES = 200


@dataclass(frozen=True)
class AttachOptions:
    """How to read and place a file. The defaults work it out from the file."""

    kind: AttachmentKind | str | None = None
    offset_s: float | None = None
    """Added to the file's times: with no clocks, the drive's time at the file's time 0."""
    from_start: bool = False
    """Whether to ignore the file's clock, and put its first time at `offset_s`."""
    marks: Sequence[Mark] = ()
    """One moment on both clocks, or two to correct for drift."""
    name: str = ""
    read: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)


# Attaching


def attach(review: Review, path: Path, options: AttachOptions | None = None) -> Job[Attachment]:
    """Attach a file. One that is attached already is read again."""
    review.require_editable("attach a file")
    change = yield from prepare_attachment(review.state, Path(path), options or AttachOptions())
    review.change_attachments(change)
    assert change.put
    return change.put


def attach_camera(
    review: Review, path: Path, *, stream: int | None = 0, offset_s: float, name: str
) -> Job[Attachment]:
    """Attach a camera that the driver's recorder wrote too, and whose offset is therefore known."""
    options = AttachOptions(AttachmentKind.CAMERA, name=name, read=ReadOptions(stream or None))
    alignment = Alignment(AlignedBy.RECORDER, float(offset_s))
    change = yield from prepare_attachment(review.state, path, options, alignment)
    review.change_attachments(change)
    assert change.put
    return change.put


def prepare_attachment(
    state: ReviewState, path: Path, options: AttachOptions, alignment: Alignment | None = None
) -> Job[AttachmentChange]:
    """Read a file and place it on the drive, at `alignment` if that is given."""
    yield Progress(f"Reading {path.name}", 0, 0)
    read = _checked(options.read, ReadOptions)
    if options.marks:
        alignment = files.align_by_marks(options.marks)
    placement = Placement(
        state.times.duration,
        state.clock_start,
        clock_from_file=state.clock_start == state.recording_info.start_time,
        offset_s=options.offset_s,
        from_start=options.from_start,
        utc_offset_h=read.utc_offset_h,
        fixed=alignment,
    )
    drive = readers.TargetDrive(placement, state.name, state.driver_id, _list_part_names(state))
    kind = _parse_kind(options.kind) or readers.detect_kind(path, read, drive)
    if kind is not AttachmentKind.CAMERA and read.utc_offset_h is None:
        placement = replace(placement, utc_offset_h=_find_stated_zone(state))
        drive = replace(drive, placement=placement)
    recording = None
    if kind is AttachmentKind.CAMERA:
        recording = yield from read_recording(path, read.fps, stream=read.stream or 0)
    fingerprint = recording.fingerprint if recording else fingerprint_file(path)
    draft, earlier = _draft(state, path, kind, fingerprint, replace(options, read=read))
    is_placed = alignment or options.offset_s is not None or options.from_start
    is_same = earlier and (earlier.fingerprint, earlier.options) == (fingerprint, read)
    if earlier and is_same and not is_placed and earlier.alignment != Alignment():
        drive = replace(drive, placement=replace(placement, fixed=earlier.alignment))

    if recording:
        attachment = yield from _place_camera(state, recording, draft, drive.placement)
        _cache_index(state, attachment, recording)
    elif kind is AttachmentKind.SIGNALS:
        attachment = yield from files.load_signals(path, draft, drive, state.attachments.folder)
    else:
        attachment = yield from files.load_warnings(path, draft, drive)
    trust_host_of(path.resolve())
    what = "a camera" if recording else kind.value
    return AttachmentChange(f"Attach {attachment.name} as {what}", _checked(attachment, Attachment))


def _list_part_names(state: ReviewState) -> list[str]:
    with suppress(LidwatchError):  # A missing drive can still be given attachments.
        if is_drive(state.recording_path):
            return [part.name for part in read_drive(state.recording_path)]
    return []


def _find_stated_zone(state: ReviewState) -> float | None:
    """Return the time zone given with another file, if the drive's clock is still in it."""
    for each in reversed(state.attachments.listed.items):
        zone_h, clock = each.options.utc_offset_h, each.alignment.drive_clock
        if zone_h is None or not (clock and state.clock_start):
            continue
        if abs(clock - state.clock_start).total_seconds() < files.ZONE_STEP_S / 2:
            return zone_h
    return None


def _draft(
    state: ReviewState, path: Path, kind: AttachmentKind, fingerprint: str, options: AttachOptions
) -> tuple[Attachment, Attachment | None]:
    """Return an attachment with no contents yet, and the one that it replaces, if any."""
    stored, read = relative_path(path, state.attachments.folder), options.read
    part = read.stream or 0, read.tile
    earlier = None
    for each in state.attachments.of_kind(kind):
        if (each.options.stream or 0, each.options.tile) == part and (
            each.fingerprint == fingerprint or each.path == stored
        ):
            earlier = each
    others = [each for each in state.attachments.items if each is not earlier]
    if kind is AttachmentKind.CAMERA and sum(each.kind is kind for each in others) >= MAX_CAMERAS:
        raise LidwatchError(f"{path}: the review has {MAX_CAMERAS} other cameras; remove one first")
    name = options.name.strip() or (earlier and earlier.name) or _default_name(path, read)
    name = choose_free_name(make_printable(name), others)
    identity = earlier.id if earlier else files.digest(fingerprint, kind, part, state.revision)
    return Attachment(identity, kind, name, stored, fingerprint, options=read), earlier


def choose_free_name(name: str, others: Sequence[Attachment]) -> str:
    """Return a name, with a number after it if one of `others` has it."""
    free, taken, copies = name, {fold_text(each.name) for each in others}, 1
    while fold_text(free) in taken:
        copies += 1
        free = f"{name} ({copies})"
    return free


def _default_name(path: Path, read: ReadOptions) -> str:
    stream = f", stream {read.stream + 1}" if read.stream else ""
    return path.name + stream + ", tile" * bool(read.tile)


def _place_camera(
    state: ReviewState, recording: Recording, draft: Attachment, placement: Placement
) -> Job[Attachment]:
    info, path = state.recording_info, recording.path
    if path.resolve() == state.recording_path.resolve() and not placement.fixed:
        if recording.stream == info.stream and not draft.options.tile:
            raise LidwatchError(
                f"{path}: is the driver's view itself; name another of its streams with --stream,"
                " or a part of its picture with --tile"
            )
        own = yield from state.load_recording()
        offset_s = recording.lead_in_s - own.lead_in_s + (placement.offset_s or 0)
        placement = replace(placement, fixed=Alignment(AlignedBy.RECORDER, offset_s))
    tagged = replace(placement, drive_clock=info.start_time) if info.start_time else None
    return files.place_camera(recording, draft, placement, tagged)


def _parse_kind(kind: AttachmentKind | str | None) -> AttachmentKind | None:
    if kind is not None and kind not in list(AttachmentKind):
        raise LidwatchError(f"A file is attached as camera, signals or warnings, not as {kind}")
    return None if kind is None else AttachmentKind(kind)


def _checked(value: Any, stored_type: Any) -> Any:
    """Return a record as the log will give it back, so that nothing unreadable is stored."""
    try:
        return msgspec.convert(msgspec.to_builtins(value), stored_type)
    except (msgspec.ValidationError, TypeError) as error:
        raise LidwatchError(f"A value is out of range: {error}") from error


# Finding again


def find_attachment(state: ReviewState, name: str | Path) -> Attachment:
    """Return the attachment that has this name, or is of this file."""
    items, key = state.attachments.items, fold_text(str(name))
    stored = relative_path(Path(name), state.attachments.folder)
    found = (
        [each for each in items if fold_text(each.name) == key]
        or [each for each in items if each.path == stored]
        or [each for each in items if fold_text(each.file_name) == fold_text(Path(name).name)]
    )
    if len(found) != 1:
        names = "; ".join(each.name for each in found or items) or "none"
        cause = "names several attachments" if found else "is not attached"
        raise LidwatchError(f"{name}: {cause}; {state.name} has: {names}")
    return found[0]


def locate_attachment(state: ReviewState, attachment: Attachment) -> Path | None:
    """Return where an attached file is now, or None.

    It is looked for where it was, by name beside the recording and the review, and then by its
    content among the files of its type there.
    """
    for path in _list_candidates(state, attachment):
        with suppress(LidwatchError):
            if is_several_files(path):
                if os.path.exists(path):  # noqa: PTH110 (never raises)
                    return path
            elif fingerprint_file(path) == attachment.fingerprint:
                return path
    return None


def _list_candidates(state: ReviewState, attachment: Attachment) -> Iterator[Path]:
    folder, beside = state.attachments.folder.resolve(), state.recording_path.parent
    stored = Path(os.path.normpath(folder / attachment.path))
    # Where it was in relation to the recording, which may have moved with it.
    old_recording = PurePosixPath(state.recording_info.path).parent
    places = [stored]
    with suppress(ValueError):
        places.append(
            Path(os.path.normpath(beside / os.path.relpath(stored, folder / old_recording)))
        )
    places += [each / stored.name for each in (beside, beside / stored.parent.name, folder.parent)]
    places = [
        each
        for each in dict.fromkeys(places)
        if is_local_name(each.name) and is_trusted_path(each, folder)
    ]
    yield from places
    if attachment.options.stream or attachment.options.tile:
        yield state.recording_path
    for parent in dict.fromkeys(each.parent for each in places):
        with suppress(OSError):
            renamed = (each for each in parent.iterdir() if each.suffix == stored.suffix)
            alike = sorted(each for each in renamed if not is_several_files(each))
            yield from alike[:MAX_RENAMED_CANDIDATES]


def load_cameras(state: ReviewState) -> Job[Cameras]:
    """Open the review's other cameras. One that cannot be opened is reported, and left out."""
    views, problems = [], []
    for each in state.attachments.of_kind(AttachmentKind.CAMERA):
        try:
            views.append(CameraView.of(each, (yield from load_camera(state, each))))
        except LidwatchError as error:
            problems.append(f"The camera {error}.")
    return Cameras(tuple(views), tuple(problems))


def load_camera(
    state: ReviewState, attachment: Attachment, *, cache: bool = False
) -> Job[Recording]:
    """Find and open an attached camera's recording. `cache` renews its index in the review."""
    path, read = _require_file(state, attachment), attachment.options
    index = _index_folder(state, attachment)
    recording = yield from read_recording(path, read.fps, review=index, stream=read.stream or 0)
    if recording.fingerprint != attachment.fingerprint:
        raise LidwatchError(f"{attachment.name} has changed; attach it again")
    if cache:
        _cache_index(state, attachment, recording)
    return recording


def _cache_index(state: ReviewState, attachment: Attachment, recording: Recording) -> None:
    """Keep a long camera's frame index in the review, so that it is scanned only once."""
    folder = _index_folder(state, attachment)
    with suppress(OSError):
        # A link in a review from elsewhere must not lead the files out of it.
        if not folder.is_symlink():
            folder.mkdir(exist_ok=True)
            cache_index(recording, folder)
            folder.rmdir()  # Fails unless the camera is too short to need it.


def _index_folder(state: ReviewState, attachment: Attachment) -> Path:
    return state.attachments.folder / f"index-{attachment.id}"


def _require_file(state: ReviewState, attachment: Attachment) -> Path:
    if (path := locate_attachment(state, attachment)) is None:
        raise LidwatchError(
            f"{attachment.name} is missing or has changed; attach it again from where it is now"
        )
    return path


# Aligning, removing and the rules


def propose_alignment(
    state: ReviewState, attachment: Attachment, by: AlignedBy | None = None
) -> Job["files.Proposal"]:
    """Find an attachment's offset from blinks or sound. It is for the user to accept."""
    if attachment.kind is AttachmentKind.CAMERA:
        camera = yield from load_camera(state, attachment)
        drive = (yield from state.load_recording()) if state.has_video else None
        proposal = yield from files.propose_for_camera(
            camera, attachment.alignment.offset_s, drive, state.signals, by
        )
    elif attachment.kind is AttachmentKind.SIGNALS and by is not AlignedBy.SOUND:
        channels = state.attachments.channels_of(attachment)
        proposal = yield from files.propose_for_signals(channels, state.signals)
    else:
        proposal = None
    if proposal is None:
        cause = "" if state.signals.analysed else ", which has not been analysed yet"
        raise LidwatchError(
            f"{attachment.name}: shares no {by or 'blinks or sound'} with the drive{cause}; mark"
            " the same moment in both"
        )
    return proposal


def prepare_matched(
    state: ReviewState, path: Path, options: AttachOptions, by: AlignedBy | None = None
) -> Job[tuple[AttachmentChange, "files.Proposal"]]:
    """Read a file, and align it by blinks or sound. Refuse it if the offset is unsure."""
    with files.discarding_copies_on_error(state.attachments.folder):
        try:
            change = yield from prepare_attachment(state, path, options)
        except NoCommonTimeError:
            change = yield from prepare_attachment(state, path, replace(options, from_start=True))
        assert change.put
        state = replace(state, attachments=_attachments_after(state, change))
        proposal = yield from propose_alignment(state, change.put, by)
        if proposal.certainty is files.Certainty.UNSURE:
            raise LidwatchError(
                f"{path}: no offset stands out. {proposal.text} Check it in the window, or give"
                " --offset or --mark"
            )
        aligned = yield from prepare_alignment(state, change.put, proposal.alignment)
    return AttachmentChange(change.text, aligned.put), proposal


def prepare_alignment(
    state: ReviewState, attachment: Attachment, alignment: Alignment
) -> Job[AttachmentChange]:
    """Move an attachment on the drive's clock. A long log is read again if it moves far."""
    moved = msgspec.structs.replace(attachment, alignment=_checked(alignment, Alignment))
    if moved.span_s:
        placement = Placement(state.times.duration)
        placement.choose(Path(moved.name), [alignment], moved.span_s)
    if not covers_drive(moved, state.times.duration):
        options = AttachOptions(moved.kind, read=moved.options)
        path = _require_file(state, moved)
        moved = (yield from prepare_attachment(state, path, options, alignment)).put
    return AttachmentChange(f"Align {attachment.name}", moved)


def detach(review: Review, name: str | Path) -> Attachment:
    """Remove an attachment from the review. Its file is left alone."""
    attachment = find_attachment(review.state, name)
    review.change_attachments(AttachmentChange(f"Remove {attachment.name}", remove=attachment.id))
    return attachment


def set_attachment_rules(review: Review, **changes: Any) -> None:
    """Change fields of the review's `AttachmentRules`."""
    if change := prepare_rules(review.state, **changes):
        review.change_attachments(change)


def prepare_rules(
    state: ReviewState, pending: AttachmentChange | None = None, **changes: Any
) -> AttachmentChange | None:
    """Return the change that sets fields of the rules, or None if they are so already.

    They are checked against the attachments as they will be after the `pending` change.
    """
    if pending:
        state = replace(state, attachments=_attachments_after(state, pending))
    attached = state.attachments
    rules = _checked(msgspec.structs.replace(attached.rules, **changes), AttachmentRules)
    if rules == attached.rules:
        return None
    change = AttachmentChange("Change the rules for speed and warnings", rules=rules)
    after = _attachments_after(state, change)
    names = [each.name for each in after.channels]
    if changes.get("speed_channel") and rules.speed_channel not in names:
        raise LidwatchError(
            f"{state.name}: has no signal named {rules.speed_channel}; it has:"
            f" {', '.join(names) or 'none'}"
        )
    if (changes.get("min_speed_kmh") or changes.get("speed_channel")) and not after.speed:
        likely = after.likely_speed
        raise LidwatchError(
            f"{state.name}: the unit of {likely.name} is not known to be km/h, m/s, mph or kn; say"
            " which with --speed-unit"
            if likely
            else f"{state.name}: no speed is attached; attach it, or name its signal with --speed"
        )
    known = set(map(fold_text, after.all_warnings.type))
    if changes.get("warning_types") and known.isdisjoint(map(fold_text, rules.warning_types)):
        types = ", ".join(sorted(set(filter(None, after.all_warnings.type)))) or "none"
        raise LidwatchError(f"{state.name}: has no warning of that type; it has: {types}")
    return change


def _attachments_after(state: ReviewState, change: AttachmentChange) -> Attachments:
    now = state.attachments
    return Attachments(now.listed.apply(change), now.folder, state.times, state.clock_start)
