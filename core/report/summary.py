"""The findings, in plain sentences. No figure is given without the usable time behind it."""

from collections.abc import Iterator

import numpy as np

from ..events.events import Events, Kind, Status
from ..review.predicting.prediction import Prediction
from ..review.ratings import WORDING, Scale
from ..review.snapshot import Snapshot
from ..sleepiness import ors
from ..sleepiness.predictor import ORS
from ..wording import counted
from .document import Block, Heading, Headline, Headlines, Text
from .figures import whole_window_perclos
from .phrases import VERDICTS, length, moment, percent

NO_FIGURE = "No figure"
OTHER_SIGNS = Kind.LONG_BLINK, Kind.HALF_MICROSLEEP, Kind.YAWN, Kind.NOD


def summary(review: Snapshot) -> list[Block]:
    events = review.events.where(review.events.kind == Kind.MICROSLEEP)
    standing = events.standing
    share, duration_s = review.usable_share, review.drive_s
    enough = review.enough_is_usable
    usable = f"{length(share * duration_s)} of usable time ({percent(share)} of the drive)"
    if len(standing):
        lead = f"{counted(len(standing), 'microsleep')} {_were(len(standing))} found in {usable}."
    elif enough:
        lead = f"No microsleep was found in {usable}."
    else:
        seen = f"There is only {usable}" if share else "None of the drive is usable"
        lead = f"{seen}, so this report cannot say whether the driver had microsleeps."
    estimates = review.ors(np.arange(len(review.times)))
    sentences = [
        " ".join(_longest(review, standing)),
        "" if review.ors_prediction else _ors(review, estimates),
        *(_predicted(review, prediction) for prediction in review.predictions),
        " ".join([_perclos(review), *_other_signs(review)]),
        " ".join(_ratings(review)),
    ]
    return [
        Heading("Findings"),
        Text(f"{lead} {_verdicts(events)}".strip(), "lead"),
        _headlines(review, standing, enough, estimates),
        *(Text(sentence) for sentence in sentences if sentence),
    ]


def _headlines(
    review: Snapshot, standing: Events, enough: bool, estimates: np.ndarray
) -> Headlines:
    def count(number: int, label: str, status: Status) -> Headline:
        value = f"{number:,}" if len(standing) or enough else NO_FIGURE
        return Headline(value, label, status if number else "ink")

    confirmed = int((standing.status == Status.CONFIRMED).sum())
    peak = f"{np.nanmax(estimates):.1f} of 4" if np.isfinite(estimates).any() else NO_FIGURE
    return Headlines(
        [
            count(confirmed, f"confirmed microsleep{'s' * (confirmed != 1)}", Status.CONFIRMED),
            count(len(standing) - confirmed, "awaiting a verdict", Status.UNREVIEWED),
            Headline(
                peak, "highest predicted ORS" if review.ors_prediction else "highest ORS estimate"
            ),
            Headline(percent(review.usable_share), "of the time usable"),
        ]
    )


def _verdicts(events: Events) -> str:
    confirmed, edited, unreviewed, rejected = (int((events.status == s).sum()) for s in VERDICTS)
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
            clauses = (f"{number:,} {_were(number)} {words}" for number, words in said)
            sentences.append(f"Of these, {'; '.join(clauses)}.")
    if rejected:
        sentences.append(f"The count leaves out {rejected:,} that a reviewer rejected.")
    return " ".join(sentences)


def _were(number: int) -> str:
    return "was" if number == 1 else "were"


def _longest(review: Snapshot, standing: Events) -> Iterator[str]:
    confirmed = standing.status == Status.CONFIRMED
    for words, chosen in (
        ("confirmed microsleep", confirmed),
        ("microsleep awaiting a verdict", ~confirmed),
    ):
        if event := max(standing.where(chosen), key=lambda e: e.closed_ms, default=None):
            closed = "at least " * event.cut_off + length(event.closed_ms / 1000)
            yield (
                f"In the longest {words}, at {moment(review, event.start_s)},"
                f" the eyes were closed for {closed}."
            )


def _other_signs(review: Snapshot) -> Iterator[str]:
    events, parts = review.events, []
    for kind in OTHER_SIGNS:
        status = events.status[(events.kind == kind) & (events.status != Status.REJECTED)]
        if len(status):
            confirmed = int((status == Status.CONFIRMED).sum())
            parts.append(f"{counted(len(status), kind.label)} ({confirmed or 'none'} confirmed)")
    if parts:
        yield f"Also found in the usable time: {', '.join(parts)}."


def _ors(review: Snapshot, estimates: np.ndarray) -> str:
    if np.isnan(estimates).all():
        return f"There is no ORS estimate of sleepiness: it needs {ors.MIN_USABLE_S:g} s usable."
    frame = int(np.nanargmax(estimates))
    window = _window(review, frame, ors.WINDOW_S, review.ors_usable([frame])[0])
    return (
        f"The ORS estimate of sleepiness reached {estimates[frame]:.1f} of 4"
        f" (“{ors.LEVELS[ors.nearest_level(estimates[frame])]}”) {window}. It is worked out from"
        " eye closures, unreviewed ones included, and is not an observer's rating."
    )


def _predicted(review: Snapshot, prediction: Prediction) -> str:
    target, by = prediction.target, f"model “{prediction.chosen.name}”"
    frames = review.kept_frames
    figures = prediction.at(review, review.times.ends[frames])
    if np.isnan(figures).all():
        why = prediction.fault or "too little time was usable"
        return f"The {by} gives no figure for {target.name}: {why}."
    frame, peak = int(frames[np.nanargmax(figures)]), float(np.nanmax(figures))
    usable = review.predicted_usable(prediction, [frame]).item()
    scale = f"on a scale from {target.low:g} to {target.high:g}"
    if target == ORS:
        scale = f"of 4 (“{ors.LEVELS[ors.nearest_level(peak)]}”)"
    return (
        f"{target.name}, as predicted by the {by}, reached {target.words(peak)} {scale}"
        f" {_window(review, frame, prediction.window_s, usable)}. It is a prediction, and nobody's"
        f" rating or test of this driver. {prediction.model.verdict} {prediction.caveat(review)}"
    ).strip()


def _perclos(review: Snapshot) -> str:
    window_s = review.definitions.perclos_window_s
    frames = review.kept_frames
    values = whole_window_perclos(review, frames)
    if np.isnan(values).all():
        return "Too little time was usable to give PERCLOS."
    frame = int(frames[np.nanargmax(values)])
    window = _window(review, frame, window_s, review.perclos_usable([frame])[0])
    verb = "reached" if review.drive_s > window_s else "was"
    return (
        f"PERCLOS, the share of time with the eyes closed, {verb} {np.nanmax(values):.1f}%"
        f" {window}."
    )


def _window(review: Snapshot, frame: int, window_s: float, usable: float) -> str:
    end_s = float(review.times.ends[frame])
    return (
        f"in the {length(min(window_s, end_s - review.kept_s[0]))} up to {moment(review, end_s)},"
        f" of which {percent(usable)} was usable"
    )


def _ratings(review: Snapshot) -> Iterator[str]:
    for scale, whose in (Scale.ORS, "An observer's"), (Scale.KSS, "The driver's own"):
        if ratings := [rating for rating in review.ratings if rating.scale is scale]:
            top = max(ratings, key=lambda rating: rating.value)
            yield (
                f"{whose} highest rating was {scale} {top.value} (“{WORDING[scale][top.value]}”),"
                f" up to {moment(review, min(top.end_s, review.kept_s[1]))}."
            )
