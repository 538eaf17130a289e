"""What the findings rest on: usable time, the review, the definitions and the models."""

from collections.abc import Iterator

import numpy as np

from ..events.definitions import NORMAL_BLINK_S, MicrosleepRule
from ..events.events import Kind
from ..eyes.states import EyeState
from ..queue.progress import reviewed_spans
from ..queue.spans import spans_of
from ..review.predicting.prediction import STEP_S
from ..review.snapshot import Snapshot
from ..review.storage.log import Action
from ..review.trim import trimmed
from ..sleepiness import ors
from ..sleepiness.predictor import ORS
from .authors import Authors, when
from .document import Block, Heading, Table, Text
from .phrases import VERDICTS, length, moment, percent

MOST_GAPS, SHORTEST_GAP_S = 5, 2.0


def usable_time(review: Snapshot) -> Iterator[Block]:
    times, duration_s = review.times, review.drive_s
    kept = trimmed(np.ones(len(times), bool), review.kept, False)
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
    yield Text(
        "Time is usable when the eyes can be told to be open, partly closed or closed."
        " A microsleep at any other time would not have been found."
    )
    rows = [(what, length(s), percent(s / duration_s)) for what, s in spent.items()]
    yield Table(("Time", "Length", "Share"), rows, (56, 24, 20))
    first, last = spans_of(unknown).T
    gaps = sorted(zip(times.ends[last] - times.starts[first], times.starts[first], strict=True))
    listed = [
        f"{length(gap_s)} from {moment(review, start_s)}"
        for gap_s, start_s in gaps[::-1][:MOST_GAPS]
        if gap_s >= SHORTEST_GAP_S
    ]
    if listed:
        yield Text(f"The longest unknown time: {'; '.join(listed)}.")


def reviewing(review: Snapshot, authors: Authors) -> Iterator[Block]:
    yield Heading("What was reviewed, and by whom")
    times, events = review.times, review.events
    first, last = reviewed_spans(review).T
    if judged_s := float((times.ends[last] - times.starts[first]).sum()):
        yield Text(
            f"Verdicts and corrections cover {length(judged_s)}, which is"
            f" {percent(judged_s / review.drive_s)} of the drive. The rest is as the software"
            " saw it. Watching without giving a verdict leaves no record."
        )
    else:
        yield Text("Nobody has given a verdict or corrected an eye state in this drive.")
    rows = []
    for kind in sorted(Kind, key=lambda kind: kind is not Kind.MICROSLEEP):
        if len(status := events.status[events.kind == kind]):
            rows.append((kind.label.capitalize(), *(f"{(status == s).sum():,}" for s in VERDICTS)))
    if rows:
        header = "Event", *(status.capitalize() for status in VERDICTS)
        yield Table(header, rows, (32, 17, 17, 17, 17))
    changes = [entry for entry in authors.entries if entry.action is not Action.LOCATE]
    rows = []
    for who in dict.fromkeys(entry.who for entry in changes):
        own = [entry for entry in changes if entry.who == who]
        rows.append((who, f"{len(own):,}", when(own[0]), when(own[-1])))
    if rows:
        yield Table(("Reviewer", "Changes", "First", "Last"), rows, (32, 14, 27, 27))


def method(review: Snapshot) -> Iterator[Block]:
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
        *_predicted(review),
        ("KSS", "The Karolinska Sleepiness Scale, on which drivers rate themselves."),
    ]
    yield Heading("Definitions and models")
    yield Table(("Term", "Meaning in this report"), terms, (22, 78))
    yield Table(("Source", "What was used"), list(_sources(review)), (22, 78))


def _predicted(review: Snapshot) -> Iterator[tuple[str, str]]:
    if not review.ors_prediction:
        yield (
            "ORS estimate",
            f"An estimate of the observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            f" ({ors.LEVELS[-1]}), over the last {length(ors.WINDOW_S)}. It has not been trained on"
            " observers' ratings or tested against them, so it only shows where to look.",
        )
    for each in review.predictions:
        target = each.target
        what = f"From {target.low:g} to {target.high:g}"
        if target == ORS:
            what = f"The observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            what += f" ({ors.LEVELS[-1]})"
        how = "" if each.fault else f" every {STEP_S:g} s from the last {length(each.window_s)}"
        yield target.name, f"{what}, as a trained model predicts it{how}."


def _sources(review: Snapshot) -> Iterator[tuple[str, str]]:
    frames = f"{len(review.times):,} frames; fingerprint {review.about.fingerprint}"
    yield "Recording", f"{review.name}\n{frames}"
    if tool := review.signals.origin.get("tool"):
        yield "Signals", f"Imported: {tool}"
    if models := review.signals.origin.get("models"):
        yield "Face and eye models", "\n".join(map(str, models))
    if classifier := review.model.origin.get("classifier"):
        settings = (f"{key.replace('_', ' ')}: {value}" for key, value in classifier.items())
        yield "Eye-state classifier", "; ".join(settings)
    if not review.ors_prediction:
        yield "ORS estimate", f"Version {ors.VERSION}"
    for each in review.predictions:
        lines = f"{each.chosen.name} ({each.chosen.key})", each.model.trained_on, each.model.verdict
        yield f"{each.target.name} model", "\n".join(filter(None, lines))
