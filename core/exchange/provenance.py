"""Build an export's provenance: the recording, models, definitions and review behind it."""

import re
from dataclasses import asdict
from functools import singledispatch
from typing import Any

from ..events import NORMAL_BLINK_S, blinks
from ..review import STEP_S, Prediction, ReviewState
from ..sleepiness import ors, perclos
from ..utils import lidwatch_version
from .unseen import measure_unseen

FOLDERS = re.compile(r"(?<![\w.:/\\])(?:[A-Za-z]:|\.\.|[/\\])?[/\\](?:[^/\\:\n]*[^/\\:\s][/\\])+")
"""The folders of a path that starts at a root, a drive letter, a server or a parent folder."""
UNFINISHED_MARK, SYNTHETIC_MARK = "UNFINISHED ANALYSIS", "SYNTHETIC"


@singledispatch  # A masked review has its own.
def build_provenance(review: ReviewState) -> dict[str, Any]:
    """Return the provenance of a review's values, as a dict that can be written as JSON.

    Its keys are part of the export formats, in which it is called "origin".
    """
    review.check_predictors()
    model = review.ors_prediction
    return {
        "lidwatch": lidwatch_version(),
        "recording": {
            "name": review.name,
            "fingerprint": review.recording_info.fingerprint,
            "synthetic": review.synthetic,
            "frames": len(review.times),
            "duration_s": round(review.times.duration, 6),
            "clock_start": review.clock_start and review.clock_start.isoformat(),
            "clock_status": describe_clock_status(review) or None,
            "stream": review.recording_info.stream,
            "rotation": review.rotation,
        },
        "signals": {**review.signals.provenance, "frames_analysed": int(review.signals.analysed)},
        "eye_states": review.model.provenance,
        "review": {
            "driver_id": review.driver_id or None,
            "log_entries": review.revision,
            "frames_kept": list(review.trim_range),
            "frames_corrected": int(review.corrected.sum()),
            "usable_share": round(review.usable_share, 4),
            "notices": list_notices(review),
            "analysis_finished": is_finished(review),
            "unseen_s": {why.label: round(s, 3) for why, s in measure_unseen(review).items()},
            "left_out_s": round(review.left_out_s, 3),
        },
        "definitions": {
            **asdict(review.definitions),
            "normal_blink_s": NORMAL_BLINK_S,
            "half_blink_min_s": blinks.HALF_BLINK_MIN_S,
            "bridged_s": {state.label: limit for state, limit in blinks.BRIDGED_S.items()},
            "perclos_min_usable_s": perclos.MIN_USABLE_S,
            "perclos_min_usable_share": perclos.MIN_USABLE_SHARE,
        },
        "ors": _describe_trained_model(model, review) if model else _describe_ors_estimate(),
        **{
            prediction.ref.column: _describe_trained_model(prediction, review)
            for prediction in review.other_predictions
        },
        **({"attachments": attached} if (attached := review.attachments.provenance()) else {}),
    }


def is_finished(review: ReviewState) -> bool:
    """Return whether every frame has been analysed."""
    return review.blind or bool(review.signals.is_complete)


def list_marks(review: ReviewState) -> list[str]:
    """Return the warnings that are stamped on a review's pages and pictures."""
    return [SYNTHETIC_MARK] * review.synthetic + [UNFINISHED_MARK] * (not is_finished(review))


def list_notices(review: ReviewState) -> list[str]:
    """Return a review's notices as an export gives them, with no folder of this computer."""
    return [remove_folders(notice) for notice in review.notices]


def remove_folders(text: str) -> str:
    """Shorten the paths in a message to their last names."""
    return FOLDERS.sub("", text)


def describe_clock_status(review: ReviewState) -> str:
    """Return "confirmed" or "unconfirmed", or "" if the drive has no clock time."""
    if not review.clock_start:
        return ""
    return "confirmed" if review.clock_confirmed else "unconfirmed"


def _describe_ors_estimate() -> dict[str, Any]:
    return {
        "model": "ors_estimate",
        "version": ors.VERSION,
        "note": "an estimate that follows the scale's wording; not trained on ratings",
        "window_s": ors.WINDOW_S,
        "min_usable_s": ors.MIN_USABLE_S,
    }


def _describe_trained_model(prediction: Prediction, review: ReviewState) -> dict[str, Any]:
    model, ref = prediction.model, prediction.ref
    description = {"model": ref.key, "name": ref.name, "digest": ref.digest}
    description |= {"target": asdict(ref.target)}
    if prediction.error:
        return {**description, "no_figures": prediction.error}
    return {
        **description,
        "kind": model.kind,
        "trained_on": model.trained_on,
        "verdict": model.verdict,
        "caveat": review.training_caveat(prediction) or None,
        "window_s": prediction.window_s,
        "step_s": STEP_S,
    }


def serialise_notes(review: ReviewState) -> list[dict[str, Any]]:
    """Return every note as a dict for JSON, including those that overlap no event."""
    return [
        {"start_frame": note.first, "end_frame": note.last, "who": note.who, "text": note.text}
        for note in review.notes
    ]


def serialise_ratings(review: ReviewState) -> list[dict[str, Any]]:
    """Return every rating as a dict for JSON, with its own start and end."""
    return [
        {"scale": scale, "start_s": round(start_s, 6), "end_s": round(end_s, 6), "value": value}
        for scale, _, _, start_s, end_s, value in review.ratings
    ]
