"""The figures that a chart draws and a sentence quotes, so that the two agree.

The findings, in plain sentences. No figure is given without the usable time behind it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...events.definitions import DURATION_TOLERANCE_S
from ...events.events import EventKind, Events, EventStatus
from ...review.prediction import Prediction
from ...review.state import FloatArray, ReviewState
from ...sleepiness import ors
from ...sleepiness.predictor import ORS
from ...sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale
from ...utils.text import format_count
from .document import Block, Heading, Headline, Headlines, Paragraph
from .phrases import STATUS_LABELS, format_length, format_moment, format_percent


def compute_full_window_perclos(review: ReviewState, frames: NDArray[np.intp]) -> FloatArray:
    """NaN until a window or the drive is over, since one blink fills much of the first seconds."""
    start_s, end_s = review.trim_range_s
    first_s = min(start_s + review.definitions.perclos_window_s, end_s) - DURATION_TOLERANCE_S
    return np.where(review.times.ends[frames] >= first_s, review.perclos(frames), np.nan)


NO_VALUE = "No figure"
OTHER_SIGNS = EventKind.LONG_BLINK, EventKind.HALF_MICROSLEEP, EventKind.YAWN, EventKind.NOD


def build_findings_section(review: ReviewState) -> list[Block]:
    events = review.events.where(review.events.kind == EventKind.MICROSLEEP)
    standing = events.not_rejected
    share, duration_s = review.usable_share, review.duration_s
    enough = review.has_enough_usable_time
    usable = (
        f"{format_length(share * duration_s)} of usable time ({format_percent(share)} of the drive)"
    )
    if len(standing):
        lead = f"{format_count(len(standing), 'microsleep')} {_was_or_were(len(standing))} found in {usable}."
    elif enough:
        lead = f"No microsleep was found in {usable}."
    else:
        seen = f"There is only {usable}" if share else "None of the drive is usable"
        lead = f"{seen}, so this report cannot say whether the driver had microsleeps."
    estimates = review.ors(np.arange(len(review.times)))
    sentences = [
        " ".join(_describe_longest(review, standing)),
        "" if review.ors_prediction else _describe_ors_estimate(review, estimates),
        *(_describe_prediction(review, prediction) for prediction in review.predictions),
        " ".join([_describe_perclos(review), *_describe_other_signs(review)]),
        " ".join(_describe_ratings(review)),
    ]
    return [
        Heading("Findings"),
        Paragraph(f"{lead} {_describe_verdicts(events)}".strip(), "lead"),
        _make_headlines(review, standing, enough, estimates),
        *(Paragraph(sentence) for sentence in sentences if sentence),
    ]


def _make_headlines(
    review: ReviewState, standing: Events, enough: bool, estimates: np.ndarray
) -> Headlines:
    def count(number: int, label: str, status: EventStatus) -> Headline:
        value = f"{number:,}" if len(standing) or enough else NO_VALUE
        return Headline(value, label, status if number else "ink")

    confirmed = int((standing.status == EventStatus.CONFIRMED).sum())
    peak = f"{np.nanmax(estimates):.1f} of 4" if np.isfinite(estimates).any() else NO_VALUE
    return Headlines(
        [
            count(
                confirmed, f"confirmed microsleep{'s' * (confirmed != 1)}", EventStatus.CONFIRMED
            ),
            count(len(standing) - confirmed, "awaiting a verdict", EventStatus.UNREVIEWED),
            Headline(
                peak, "highest predicted ORS" if review.ors_prediction else "highest ORS estimate"
            ),
            Headline(format_percent(review.usable_share), "of the time usable"),
        ]
    )


def _describe_verdicts(events: Events) -> str:
    confirmed, edited, unreviewed, rejected = (
        int((events.status == s).sum()) for s in STATUS_LABELS
    )
    parts = [
        (confirmed, "confirmed by a reviewer"),
        (edited, "edited but not confirmed"),
        (unreviewed, "not reviewed, so the software may be wrong"),
    ]
    total, sentences = confirmed + edited + unreviewed, []
    if said := [(number, words) for number, words in parts if number]:
        if len(said) == 1:
            sentences.append(f"{'It was' if total == 1 else 'They were'} {said[0][1]}.")
        else:
            clauses = (f"{number:,} {_was_or_were(number)} {words}" for number, words in said)
            sentences.append(f"Of these, {'; '.join(clauses)}.")
    if rejected:
        sentences.append(f"The count leaves out {rejected:,} that a reviewer rejected.")
    return " ".join(sentences)


def _was_or_were(number: int) -> str:
    return "was" if number == 1 else "were"


def _describe_longest(review: ReviewState, standing: Events) -> Iterator[str]:
    confirmed = standing.status == EventStatus.CONFIRMED
    for words, chosen in (
        ("confirmed microsleep", confirmed),
        ("microsleep awaiting a verdict", ~confirmed),
    ):
        if event := max(standing.where(chosen), key=lambda e: e.closed_ms, default=None):
            closed = "at least " * event.cut_off + format_length(event.closed_ms / 1000)
            yield (
                f"In the longest {words}, at {format_moment(review, event.start_s)},"
                f" the eyes were closed for {closed}."
            )


def _describe_other_signs(review: ReviewState) -> Iterator[str]:
    events, parts = review.events, []
    for kind in OTHER_SIGNS:
        status = events.status[(events.kind == kind) & (events.status != EventStatus.REJECTED)]
        if len(status):
            confirmed = int((status == EventStatus.CONFIRMED).sum())
            parts.append(
                f"{format_count(len(status), kind.label)} ({confirmed or 'none'} confirmed)"
            )
    if parts:
        yield f"Also found in the usable time: {', '.join(parts)}."


def _describe_ors_estimate(review: ReviewState, estimates: np.ndarray) -> str:
    if np.isnan(estimates).all():
        return f"There is no ORS estimate of sleepiness: it needs {ors.MIN_USABLE_S:g} s usable."
    frame = int(np.nanargmax(estimates))
    window = _describe_window(review, frame, ors.WINDOW_S, review.ors_usable_share([frame])[0])
    return (
        f"The ORS estimate of sleepiness reached {estimates[frame]:.1f} of 4"
        f" (“{ors.LEVELS[ors.nearest_level(estimates[frame])]}”) {window}. It is worked out from"
        " eye closures, unreviewed ones included, and is not an observer's rating."
    )


def _describe_prediction(review: ReviewState, prediction: Prediction) -> str:
    target, by = prediction.target, f"model “{prediction.ref.name}”"
    frames = review.trim_frames
    figures = prediction.at(review, review.times.ends[frames])
    if np.isnan(figures).all():
        why = prediction.error or "too little time was usable"
        return f"The {by} gives no figure for {target.name}: {why}."
    frame, peak = int(frames[np.nanargmax(figures)]), float(np.nanmax(figures))
    usable = review.prediction_usable_share(prediction, [frame]).item()
    scale = f"on a scale from {target.low:g} to {target.high:g}"
    if target == ORS:
        scale = f"of 4 (“{ors.LEVELS[ors.nearest_level(peak)]}”)"
    return (
        f"{target.name}, as predicted by the {by}, reached {target.format_value(peak)} {scale}"
        f" {_describe_window(review, frame, prediction.window_s, usable)}. It is a prediction, and nobody's"
        f" rating or test of this driver. {prediction.model.verdict} {prediction.caveat(review)}"
    ).strip()


def _describe_perclos(review: ReviewState) -> str:
    window_s = review.definitions.perclos_window_s
    frames = review.trim_frames
    values = compute_full_window_perclos(review, frames)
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
    end_s = float(review.times.ends[frame])
    return (
        f"in the {format_length(min(window_s, end_s - review.trim_range_s[0]))} up to {format_moment(review, end_s)},"
        f" of which {format_percent(usable)} was usable"
    )


def _describe_ratings(review: ReviewState) -> Iterator[str]:
    for scale, whose in (RatingScale.ORS, "An observer's"), (RatingScale.KSS, "The driver's own"):
        if ratings := [rating for rating in review.ratings if rating.scale is scale]:
            top = max(ratings, key=lambda rating: rating.value)
            yield (
                f"{whose} highest rating was {scale} {top.value} (“{LEVEL_DESCRIPTIONS[scale][top.value]}”),"
                f" up to {format_moment(review, min(top.end_s, review.trim_range_s[1]))}."
            )
