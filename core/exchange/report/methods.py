"""The closing sections of a drive's report: usable time, reviewers, definitions and models."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from ...events import NORMAL_BLINK_S, Event, MicrosleepRule, has_current_rules
from ...eyes import EventKind, EyeState
from ...review import STEP_S, ReviewState, fill_outside
from ...review.queue import reviewed_intervals
from ...review.storage import LogAction, LogEntry, ReviewLog, active_edits, decode_edit
from ...signals import Intervals
from ...sleepiness import ORS, ors
from .document import Block, Heading, Paragraph, ReportTable
from .phrases import STATUS_LABELS, format_date_time, format_length, format_moment, format_percent

MAX_GAPS, MIN_GAP_S = 5, 2.0
"""How many of the longest unknown intervals are listed, and the shortest that is."""


class Authorship:
    """Who edited which frames, from the review's log up to the state's revision."""

    def __init__(self, review: ReviewState) -> None:
        log = ReviewLog(review.folder)
        self.entries = [entry for entry in log.entries() if entry.number <= review.revision]
        self._edits = active_edits(self.entries)
        self._last_edit = np.full(len(review.times), -1, np.int32)
        for number, entry in enumerate(self._edits):
            edit = decode_edit(entry.details, len(review.times))
            rejected = [(v.first, v.last) for v in edit.verdicts if v.kind.spec.lowers_lids]
            for first, last, *_ in (*edit.labels, *rejected):
                self._last_edit[first : last + 1] = number

    def describe_last_edit(self, event: Event) -> str:
        """Return who last edited or judged an event's frames, and when; "" if nobody has."""
        number = self._last_edit[event.start_frame : event.end_frame + 1].max()
        if number < 0:
            return ""
        entry = self._edits[number]
        return f"{entry.who}, {_format_entry_time(entry)}"


def _format_entry_time(entry: LogEntry) -> str:
    return format_date_time(datetime.fromisoformat(entry.time))


def build_usable_time_section(review: ReviewState) -> Iterator[Block]:
    """Say how much of the drive is usable, and why the rest is unknown."""
    times, duration_s = review.times, review.duration_s
    in_drive = fill_outside(np.ones(len(times), bool), review.trim_range, False)
    unknown = in_drive & (review.states == EyeState.UNKNOWN)
    analysed = np.arange(len(times)) < review.signals.analysed
    face, events = review.signals.face_found, review.events.not_rejected
    possible = Intervals(events.start_frame, events.end_frame, times)
    in_possible = possible[events.kind == EventKind.POSSIBLE_MICROSLEEP].mask & unknown & analysed
    other = unknown & analysed & ~in_possible
    parts = {
        "Unknown: in a possible microsleep": times.durations[in_possible].sum(),
        "Unknown: no face was found": times.durations[other & ~face].sum(),
        "Unknown: the eyes could not be judged": times.durations[other & face].sum(),
        "Unknown: not analysed yet": times.durations[unknown & ~analysed].sum(),
        "Unknown: gaps in the recording": duration_s - times.durations[in_drive].sum(),
    }
    lengths_s = {"Usable": review.usable_share * duration_s}
    lengths_s |= {what: seconds for what, seconds in parts.items() if seconds > 1e-3}
    yield Heading("Usable time")
    yield Paragraph(
        "Time is usable when the eyes are known to be open, partly closed or closed."
        " A microsleep at any other time would not have been counted."
    )
    rows = [
        (what, format_length(s), format_percent(s / duration_s)) for what, s in lengths_s.items()
    ]
    yield ReportTable(("Time", "Length", "Share"), rows, widths=(56, 24, 20))
    runs = Intervals.from_mask(unknown).with_times(times)
    gaps = sorted(zip(runs.duration_s, runs.start_s, strict=True), reverse=True)
    listed = [
        f"{format_length(gap_s)} from {format_moment(review, start_s)}"
        for gap_s, start_s in gaps[:MAX_GAPS]
        if gap_s >= MIN_GAP_S
    ]
    if listed:
        yield Paragraph(f"The longest unknown intervals: {'; '.join(listed)}.")


def build_review_section(review: ReviewState, authorship: Authorship) -> Iterator[Block]:
    """Say how much was reviewed, with the verdicts by kind and the changes by reviewer."""
    yield Heading("What was reviewed, and by whom")
    events = review.events
    if judged_s := float(reviewed_intervals(review).with_times(review.times).duration_s.sum()):
        yield Paragraph(
            f"Verdicts and corrections cover {format_length(judged_s)}, which is"
            f" {format_percent(judged_s / review.duration_s)} of the drive. The rest is"
            " the software's result. Watching without giving a verdict leaves no record."
        )
    else:
        yield Paragraph("Nobody has given a verdict or corrected an eye state in this drive.")
    rows = []
    for kind in sorted(EventKind, key=lambda kind: (not kind.spec.prominent, not kind.is_blink)):
        if len(status := events.status[events.kind == kind]):
            rows.append(
                (kind.label.capitalize(), *(f"{(status == s).sum():,}" for s in STATUS_LABELS))
            )
    if rows:
        header = "Event", *(status.capitalize() for status in STATUS_LABELS)
        yield ReportTable(header, rows, widths=(32, 17, 17, 17, 17))
    changes = [entry for entry in authorship.entries if entry.action is not LogAction.LOCATE]
    rows = []
    for who in dict.fromkeys(entry.who for entry in changes):
        own = [entry for entry in changes if entry.who == who]
        rows.append((who, f"{len(own):,}", _format_entry_time(own[0]), _format_entry_time(own[-1])))
    if rows:
        yield ReportTable(("Reviewer", "Changes", "First", "Last"), rows, widths=(32, 14, 27, 27))


def build_definitions_section(review: ReviewState) -> Iterator[Block]:
    """Define the report's terms, and name the recording and the models."""
    definitions = review.definitions
    limit = f"more than {definitions.microsleep_ms:g} ms"
    microsleep = {
        MicrosleepRule.CLOSED: f"The eyes are fully closed for {limit} within one blink.",
        MicrosleepRule.DURATION: f"The eyes close fully, and take {limit} from open to open.",
    }[definitions.microsleep_rule]
    perclos_window = f"{definitions.perclos_window_s:g} s"
    normal = f"{1000 * NORMAL_BLINK_S:g} ms"
    blinks = "included" if definitions.perclos_counts_blinks else "left out"
    terms = [
        *_define_microsleeps(review, microsleep),
        ("Half microsleep", f"The lids droop for {limit} without closing fully."),
        ("Long blink", f"Over {normal} from open to open, but not a microsleep."),
        (
            "PERCLOS",
            f"Closed time as a share of usable time over the last {perclos_window},"
            f" with blinks of up to {normal} {blinks}.",
        ),
        *_define_predictions(review),
        ("KSS", "The Karolinska Sleepiness Scale, on which drivers rate themselves."),
    ]
    yield Heading("Definitions and models")
    yield ReportTable(("Term", "Meaning in this report"), terms, widths=(22, 78))
    yield ReportTable(("Source", "What was used"), list(_list_sources(review)), widths=(22, 78))


def _define_microsleeps(review: ReviewState, rule: str) -> Iterator[tuple[str, str]]:
    if has_current_rules(review.model):
        rule += " A closure inside a yawn is not one."
    if review.findings.overrides.always_microsleep.any():
        rule += " What a reviewer confirmed as a microsleep is one, whatever its length."
    yield "Microsleep", f"{rule} It is judged from the eyelids, not from brain activity."
    if review.microsleep_counts.possible is not None:
        yield (
            "Possible microsleep",
            "The lids stay low for over half a second and may be closed, or the eyes close and are"
            " then lost from view. Its time is unknown time until a reviewer gives a verdict.",
        )
        yield "Look down", "The lids follow a downward gaze. It is not sleep."


def _define_predictions(review: ReviewState) -> Iterator[tuple[str, str]]:
    if not review.ors_prediction:
        yield (
            "ORS estimate",
            f"An estimate of the observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            f" ({ors.LEVELS[-1]}), over the last {format_length(ors.WINDOW_S)}. It has not"
            " been trained on observers' ratings or tested against them, so it only shows where"
            " to look.",
        )
    for prediction in review.predictions:
        target = prediction.target
        what = f"From {target.low:g} to {target.high:g}"
        if target == ORS:
            what = f"The observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            what += f" ({ors.LEVELS[-1]})"
        how = ""
        if not prediction.error:
            how = f" every {STEP_S:g} s from the last {format_length(prediction.window_s)}"
        yield target.name, f"{what}, as a trained model predicts it{how}."


def _list_sources(review: ReviewState) -> Iterator[tuple[str, str]]:
    frames = f"{len(review.times):,} frames; fingerprint {review.recording_info.fingerprint}"
    yield "Recording", f"{review.name}\n{frames}"
    if tool := review.signals.provenance.get("tool"):
        yield "Signals", f"Imported: {tool}"
    if models := review.signals.provenance.get("models"):
        yield "Face and eye models", "\n".join(map(str, models))
    if classifier := review.model.provenance.get("classifier"):
        settings = (f"{key.replace('_', ' ')}: {value}" for key, value in classifier.items())
        yield "Eye-state classifier", "; ".join(settings)
    if not review.ors_prediction:
        yield "ORS estimate", f"Version {ors.VERSION}"
    for prediction in review.predictions:
        lines = (
            f"{prediction.ref.name} ({prediction.ref.key})",
            prediction.model.trained_on,
            prediction.model.verdict,
        )
        yield f"{prediction.target.name} model", "\n".join(filter(None, lines))
