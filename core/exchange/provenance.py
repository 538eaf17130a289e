"""Build an export's provenance: the recording, models, definitions and review behind it."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from ..events import NORMAL_BLINK_S, blinks
from ..review import STEP_S, Prediction, ReviewState
from ..sleepiness import ors, perclos


def build_provenance(review: ReviewState) -> dict[str, Any]:
    """Return the provenance of a review's values, as a dict that can be written as JSON.

    Its keys are part of the export formats, in which it is called "origin".
    """
    review.check_predictors()
    model = review.ors_prediction
    return {
        "lidwatch": version("lidwatch"),
        "recording": {
            "name": review.name,
            "fingerprint": review.recording_info.fingerprint,
            "synthetic": review.synthetic,
            "frames": len(review.times),
            "duration_s": round(review.times.duration, 6),
            "clock_start": review.clock_start and review.clock_start.isoformat(),
        },
        "signals": {**review.signals.provenance, "frames_analysed": int(review.signals.analysed)},
        "eye_states": review.model.provenance,
        "review": {
            "driver_id": review.driver_id or None,
            "log_entries": review.revision,
            "frames_kept": list(review.trim_range),
            "frames_corrected": int(review.corrected.sum()),
            "usable_share": round(review.usable_share, 4),
            "notices": review.notices,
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
    }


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
