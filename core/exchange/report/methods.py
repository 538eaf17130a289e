"""Who did what, as the log stood when the review was read.

What the findings rest on: usable time, the review, the definitions and the models.
"""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from ...events.definitions import NORMAL_BLINK_S, MicrosleepRule
from ...events.events import Event, EventKind
from ...eyes.states import EyeState
from ...review.prediction import STEP_S
from ...review.queue.queue import reviewed_intervals
from ...review.queue.spans import spans_of
from ...review.state import ReviewState
from ...review.storage.edit_format import decode_edit
from ...review.storage.log import LogAction, LogEntry, ReviewLog, active_edits
from ...review.trim import fill_outside
from ...sleepiness import ors
from ...sleepiness.predictor import ORS
from .document import Block, Heading, Paragraph, ReportTable
from .phrases import STATUS_LABELS, format_date_time, format_length, format_moment, format_percent


class Authorship:
    def __init__(self, review: ReviewState) -> None:
        log = ReviewLog(review.folder)
        self.entries = [entry for entry in log.entries() if entry.number <= review.revision]
        self._edits = active_edits(self.entries)
        self._last_edit = np.full(len(review.times), -1, np.int32)
        for number, entry in enumerate(self._edits):
            edit = decode_edit(entry.details, len(review.times))
            rejected = [(v.first, v.last) for v in edit.verdicts if v.kind.is_blink]
            for first, last, *_ in (*edit.labels, *rejected):
                self._last_edit[first : last + 1] = number

    def describe_last_edit(self, event: Event) -> str:
        """Who last changed or judged its frames, and when; empty if nobody has."""
        number = self._last_edit[event.start_frame : event.end_frame + 1].max()
        return (
            f"{self._edits[number].who}, {_format_entry_time(self._edits[number])}"
            if number >= 0
            else ""
        )


def _format_entry_time(entry: LogEntry) -> str:
    return format_date_time(datetime.fromisoformat(entry.time))


MAX_GAPS, MIN_GAP_S = 5, 2.0


def build_usable_time_section(review: ReviewState) -> Iterator[Block]:
    times, duration_s = review.times, review.duration_s
    kept = fill_outside(np.ones(len(times), bool), review.trim_range, False)
    unknown = kept & (review.states == EyeState.UNKNOWN)
    analysed = np.arange(len(times)) < review.signals.analysed
    face = review.signals.face_found
    parts = {
        "Unknown: no face was found": times.durations[unknown & analysed & ~face].sum(),
        "Unknown: the eyes could not be judged": times.durations[unknown & analysed & face].sum(),
        "Unknown: not analysed yet": times.durations[unknown & ~analysed].sum(),
        "Unknown: gaps in the recording": duration_s - times.durations[kept].sum(),
    }
    spent = {"Usable": review.usable_share * duration_s}
    spent |= {what: seconds for what, seconds in parts.items() if seconds > 1e-3}
    yield Heading("Usable time")
    yield Paragraph(
        "Time is usable when the eyes can be told to be open, partly closed or closed."
        " A microsleep at any other time would not have been found."
    )
    rows = [(what, format_length(s), format_percent(s / duration_s)) for what, s in spent.items()]
    yield ReportTable(("Time", "Length", "Share"), rows, (56, 24, 20))
    first, last = spans_of(unknown).T
    gaps = sorted(zip(times.ends[last] - times.starts[first], times.starts[first], strict=True))
    listed = [
        f"{format_length(gap_s)} from {format_moment(review, start_s)}"
        for gap_s, start_s in gaps[::-1][:MAX_GAPS]
        if gap_s >= MIN_GAP_S
    ]
    if listed:
        yield Paragraph(f"The longest unknown time: {'; '.join(listed)}.")


def build_review_section(review: ReviewState, authors: Authorship) -> Iterator[Block]:
    yield Heading("What was reviewed, and by whom")
    times, events = review.times, review.events
    first, last = reviewed_intervals(review).T
    if judged_s := float((times.ends[last] - times.starts[first]).sum()):
        yield Paragraph(
            f"Verdicts and corrections cover {format_length(judged_s)}, which is"
            f" {format_percent(judged_s / review.duration_s)} of the drive. The rest is as the software"
            " saw it. Watching without giving a verdict leaves no record."
        )
    else:
        yield Paragraph("Nobody has given a verdict or corrected an eye state in this drive.")
    rows = []
    for kind in sorted(EventKind, key=lambda kind: kind is not EventKind.MICROSLEEP):
        if len(status := events.status[events.kind == kind]):
            rows.append(
                (kind.label.capitalize(), *(f"{(status == s).sum():,}" for s in STATUS_LABELS))
            )
    if rows:
        header = "Event", *(status.capitalize() for status in STATUS_LABELS)
        yield ReportTable(header, rows, (32, 17, 17, 17, 17))
    changes = [entry for entry in authors.entries if entry.action is not LogAction.LOCATE]
    rows = []
    for who in dict.fromkeys(entry.who for entry in changes):
        own = [entry for entry in changes if entry.who == who]
        rows.append((who, f"{len(own):,}", _format_entry_time(own[0]), _format_entry_time(own[-1])))
    if rows:
        yield ReportTable(("Reviewer", "Changes", "First", "Last"), rows, (32, 14, 27, 27))


def build_definitions_section(review: ReviewState) -> Iterator[Block]:
    chosen = review.definitions
    limit = f"more than {chosen.microsleep_ms:g} ms"
    microsleep = {
        MicrosleepRule.CLOSED: f"The eyes are fully closed for {limit} within one blink.",
        MicrosleepRule.DURATION: f"The eyes close fully, and take {limit} from open to open.",
    }[chosen.microsleep_rule]
    normal = f"{1000 * NORMAL_BLINK_S:g} ms"
    blinks = "included" if chosen.perclos_counts_blinks else "left out"
    terms = [
        ("Microsleep", f"{microsleep} It is judged from the eyelids, not from brain activity."),
        ("Half microsleep", f"The lids droop for {limit} without closing fully."),
        ("Long blink", f"Over {normal} from open to open, but not a microsleep."),
        (
            "PERCLOS",
            f"Closed time as a share of usable time over the last {chosen.perclos_window_s:g} s,"
            f" with blinks of up to {normal} {blinks}.",
        ),
        *_define_predictions(review),
        ("KSS", "The Karolinska Sleepiness Scale, on which drivers rate themselves."),
    ]
    yield Heading("Definitions and models")
    yield ReportTable(("Term", "Meaning in this report"), terms, (22, 78))
    yield ReportTable(("Source", "What was used"), list(_list_sources(review)), (22, 78))


def _define_predictions(review: ReviewState) -> Iterator[tuple[str, str]]:
    if not review.ors_prediction:
        yield (
            "ORS estimate",
            f"An estimate of the observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            f" ({ors.LEVELS[-1]}), over the last {format_length(ors.WINDOW_S)}. It has not been trained on"
            " observers' ratings or tested against them, so it only shows where to look.",
        )
    for each in review.predictions:
        target = each.target
        what = f"From {target.low:g} to {target.high:g}"
        if target == ORS:
            what = f"The observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            what += f" ({ors.LEVELS[-1]})"
        how = (
            ""
            if each.error
            else f" every {STEP_S:g} s from the last {format_length(each.window_s)}"
        )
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
    for each in review.predictions:
        lines = f"{each.ref.name} ({each.ref.key})", each.model.trained_on, each.model.verdict
        yield f"{each.target.name} model", "\n".join(filter(None, lines))
