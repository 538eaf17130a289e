"""The "Findings" section of a drive's report: the key values, in plain sentences.

Every value is given with the usable time behind it.
"""

from collections.abc import Iterator

import numpy as np

from ...events import Events, EventStatus
from ...eyes import EventKind
from ...review import Prediction, ReviewState
from ...sleepiness import LEVEL_DESCRIPTIONS, ORS, FloatArray, RatingScale, ors
from ...utils import format_count
from ..unseen import measure_unseen
from .attached import EventContext
from .document import Block, Heading, Headline, Headlines, Paragraph
from .phrases import STATUS_LABELS, format_closed_time, format_length, format_moment, format_percent

NO_VALUE = "No value"


def build_findings_section(review: ReviewState) -> list[Block]:
    """Summarise a drive's microsleeps, ORS, PERCLOS, other events and ratings."""
    candidates = review.events.where(review.events.kind == EventKind.MICROSLEEP)
    microsleeps = candidates.not_rejected
    lead = " ".join(filter(None, (_describe_count(review), _describe_verdicts(candidates))))
    ors_values = review.ors(np.arange(len(review.times)))
    paragraphs = [
        " ".join(_describe_longest(review, microsleeps)),
        " ".join(EventContext(review).summarise()),
        "" if review.ors_prediction else _describe_ors_estimate(review, ors_values),
        *(_describe_prediction(review, prediction) for prediction in review.predictions),
        " ".join([_describe_perclos(review), *_describe_other_signs(review)]),
        " ".join(_describe_ratings(review)),
    ]
    return [
        Heading("Findings"),
        Paragraph(" ".join([lead, *_describe_possible(review)]), "lead"),
        _make_headlines(review, microsleeps, ors_values),
        *(Paragraph(text) for text in paragraphs if text),
    ]


def _describe_count(review: ReviewState) -> str:
    (count, possible), share = review.microsleep_counts, review.usable_share
    length = format_length(share * review.duration_s)
    usable = f"{length} of usable time ({format_percent(share)} of the drive)"
    unseen = _describe_unseen(review)
    if count:
        return f"{format_count(count, 'microsleep')} {_was_or_were(count)} found in {usable}."
    if review.has_enough_usable_time:
        ending = ", but sleep cannot be ruled out" if possible else ""
        return (
            f"No microsleep was {'counted' if possible else 'found'} in {usable}{ending}. {unseen}"
        )
    reason = f"There is only {usable}" if share else "None of the drive is usable"
    return f"{reason}, so this report cannot say whether the driver had microsleeps. {unseen}"


def _describe_unseen(review: ReviewState) -> str:
    """Say how much of the drive nobody saw, and the main reason."""
    reasons = {why: seconds for why, seconds in measure_unseen(review).items() if seconds > 1e-3}
    if not reasons:
        return "None of the drive was unseen."
    unseen_s, share = sum(reasons.values()), format_percent(1 - review.usable_share)
    why = f"{'mainly' if len(reasons) > 1 else 'all'} “{next(iter(reasons)).label}”"
    return f"{format_length(unseen_s)} ({share}) was unseen, {why}."


def _describe_possible(review: ReviewState) -> Iterator[str]:
    events = review.events.where(review.events.kind == EventKind.POSSIBLE_MICROSLEEP)
    if count := len(events.not_rejected):
        yield (
            f"{format_count(count, 'possible microsleep')} could not be settled by the software,"
            f" and {'counts' if count == 1 else 'count'} in no result until confirmed."
        )
    if rejected := len(events) - count:
        yield f"A reviewer rejected {format_count(rejected, 'possible microsleep')}."


def _make_headlines(review: ReviewState, microsleeps: Events, ors_values: FloatArray) -> Headlines:
    def show_count(count: int, label: str, colour: str) -> Headline:
        known = count or len(microsleeps) or review.has_enough_usable_time
        return Headline(f"{count:,}" if known else NO_VALUE, label, colour if count else "ink")

    confirmed = int(microsleeps.reviewed.sum())
    confirmed_label = "confirmed microsleep" if confirmed == 1 else "confirmed microsleeps"
    peak = f"{np.nanmax(ors_values):.1f} of 4" if np.isfinite(ors_values).any() else NO_VALUE
    peak_label = "highest predicted ORS" if review.ors_prediction else "highest ORS estimate"
    second = []
    if (possible := review.microsleep_counts.possible) is not None:
        label = "possible microsleep" if possible == 1 else "possible microsleeps"
        second.append(show_count(possible, label, "possible"))
    return Headlines(
        [
            show_count(confirmed, confirmed_label, EventStatus.CONFIRMED),
            show_count(len(microsleeps) - confirmed, "awaiting a verdict", EventStatus.UNREVIEWED),
            *second,
            Headline(peak, peak_label),
            Headline(format_percent(review.usable_share), "of the time usable"),
        ]
    )


def _describe_verdicts(events: Events) -> str:
    confirmed, edited, unreviewed, rejected = (
        int((events.status == s).sum()) for s in STATUS_LABELS
    )
    parts = [
        (confirmed, "confirmed by a reviewer"),
        (edited, "edited, with no verdict yet"),
        (unreviewed, "not reviewed, so the software may be wrong"),
    ]
    total, sentences = confirmed + edited + unreviewed, []
    if present := [(number, wording) for number, wording in parts if number]:
        if len(present) == 1:
            sentences.append(f"{'It was' if total == 1 else 'They were'} {present[0][1]}.")
        else:
            clauses = (
                f"{number:,} {_was_or_were(number)} {wording}" for number, wording in present
            )
            sentences.append(f"Of these, {'; '.join(clauses)}.")
    if rejected:
        sentences.append(f"The count leaves out {rejected:,} that a reviewer rejected.")
    return " ".join(sentences)


def _was_or_were(number: int) -> str:
    return "was" if number == 1 else "were"


def _describe_longest(review: ReviewState, microsleeps: Events) -> Iterator[str]:
    confirmed = microsleeps.reviewed
    for wording, chosen in (
        ("confirmed microsleep", confirmed),
        ("microsleep awaiting a verdict", ~confirmed),
    ):
        if event := max(microsleeps.where(chosen), key=lambda e: e.closed_ms, default=None):
            yield (
                f"In the longest {wording}, at {format_moment(review, event.start_s)},"
                f" the eyes were closed for {format_closed_time(event)}."
            )


def _describe_other_signs(review: ReviewState) -> Iterator[str]:
    events, parts = review.events, []
    for kind in EventKind:
        status = events.status[(events.kind == kind) & (events.status != EventStatus.REJECTED)]
        if kind.spec.in_summary and len(status):
            confirmed = int((status == EventStatus.CONFIRMED).sum())
            parts.append(
                f"{format_count(len(status), kind.label)} ({confirmed or 'none'} confirmed)"
            )
    if parts:
        yield f"Also found in the usable time: {', '.join(parts)}."


def _describe_ors_estimate(review: ReviewState, estimates: FloatArray) -> str:
    if np.isnan(estimates).all():
        return f"There is no ORS estimate of sleepiness: it needs {ors.MIN_USABLE_S:g} s usable."
    frame = int(np.nanargmax(estimates))
    window = _describe_window(review, frame, ors.WINDOW_S, review.ors_usable_share([frame])[0])
    return (
        f"The ORS estimate of sleepiness reached {estimates[frame]:.1f} of 4"
        f" (“{ors.LEVELS[ors.nearest_level(estimates[frame])]}”) {window}. It is computed from"
        " eye closures, unreviewed ones included, and is not an observer's rating."
    )


def _describe_prediction(review: ReviewState, prediction: Prediction) -> str:
    target, model = prediction.target, f"model “{prediction.ref.name}”"
    frames = review.trim_frames
    values = prediction.compute_at(review, review.times.ends[frames])
    if np.isnan(values).all():
        reason = prediction.error or "too little time was usable"
        return f"The {model} gives no value for {target.name}: {reason}."
    frame, peak = int(frames[np.nanargmax(values)]), float(np.nanmax(values))
    usable = review.prediction_usable_share(prediction, [frame]).item()
    window = _describe_window(review, frame, prediction.window_s, usable)
    scale = f"on a scale from {target.low:g} to {target.high:g}"
    if target == ORS:
        scale = f"of 4 (“{ors.LEVELS[ors.nearest_level(peak)]}”)"
    return (
        f"{target.name}, as predicted by the {model}, reached {target.format_value(peak)} {scale}"
        f" {window}. It is a prediction, not a rating or a test of this driver."
        f" {prediction.model.verdict} {review.training_caveat(prediction)}"
    ).strip()


def _describe_perclos(review: ReviewState) -> str:
    window_s = review.definitions.perclos_window_s
    frames = review.trim_frames
    values = review.full_window_perclos(frames)
    if np.isnan(values).all():
        return "Too little time was usable to give PERCLOS."
    frame = int(frames[np.nanargmax(values)])
    window = _describe_window(review, frame, window_s, review.perclos_usable([frame])[0])
    verb = "reached" if review.duration_s > window_s else "was"
    return (
        f"PERCLOS, the share of time with the eyes closed, {verb} {np.nanmax(values):.1f}%"
        f" {window}."
    )


def _describe_window(review: ReviewState, frame: int, window_s: float, usable: float) -> str:
    """Describe the window that ends at `frame`, of which the share `usable` was usable."""
    end_s = float(review.times.ends[frame])
    length = format_length(min(window_s, end_s - review.trim_range_s[0]))
    return (
        f"in the {length} up to {format_moment(review, end_s)},"
        f" of which {format_percent(usable)} was usable"
    )


def _describe_ratings(review: ReviewState) -> Iterator[str]:
    for scale, whose in (RatingScale.ORS, "An observer's"), (RatingScale.KSS, "The driver's own"):
        if ratings := [rating for rating in review.ratings if rating.scale is scale]:
            highest = max(ratings, key=lambda rating: rating.value)
            level = LEVEL_DESCRIPTIONS[scale][highest.value]
            end = format_moment(review, min(highest.end_s, review.trim_range_s[1]))
            yield f"{whose} highest rating was {scale} {highest.value} (“{level}”), up to {end}."
