"""ASAM OpenLABEL 1.0 files, in and out, with the eye-state words of the DMD data set."""

import json
from collections.abc import Iterable, Iterator
from operator import index
from pathlib import Path
from typing import Any

from ...eyes.states import EyeState, Interval
from ...review.edits import family_of, label_intervals
from ...review.state import ReviewState
from ...sleepiness.ratings import RatingScale
from ...utils.errors import LidwatchError
from ...utils.files import atomic_write
from ...utils.jobs import Job, Progress
from ..importing.contents import (
    STATES_TIER,
    FileContents,
    FileFrames,
    ImportedLabel,
    ImportedNote,
    ImportedRating,
    read_document,
)
from ..provenance import build_provenance
from ..targets import check_target

NOTE_TYPE = "note"
DMD_WORDS = {EyeState.OPEN: "open", EyeState.CLOSED: "close", EyeState.UNKNOWN: "undefined"}

Json = dict[str, Any]


def read_openlabel(path: Path) -> FileContents:
    try:
        document = json.loads(read_document(path))
    except (ValueError, RecursionError) as error:
        raise LidwatchError(f"{path}: not JSON: {error}") from error
    if not isinstance(document, dict) or "openlabel" not in document:
        raise LidwatchError(f'{path}: holds no labels: there is no "openlabel" at its top')
    contents, where = FileContents(path), "header"
    try:
        root = document["openlabel"]
        contents.load_provenance(root.get("metadata", {}).get("lidwatch", {}), "its header")
        # DMD counts frames over all its cameras, of which the face's need not start first.
        face = root.get("streams", {}).get("face_camera", {}).get("stream_properties", {})
        shift = index(face.get("sync", {}).get("frame_shift", 0))
        for uid, action in root.get("actions", {}).items():
            where = f"action {uid}"
            tier, _, text = action["type"].rpartition("/")
            for frames in _iter_frame_ranges(action, shift):
                contents.labels.append(ImportedLabel(where, tier or "actions", text, frames))
        for uid, context in root.get("contexts", {}).items():
            where = f"context {uid}"
            if context["type"] == NOTE_TYPE:
                said = {item["name"]: str(item["val"]) for item in context["context_data"]["text"]}
                for frames in _iter_frame_ranges(context, shift):
                    contents.notes.append(
                        ImportedNote(where, said["text"], frames, said.get("who", ""))
                    )
            elif context["type"] in tuple(RatingScale):
                scale, value = (
                    RatingScale(context["type"]),
                    context["context_data"]["num"][0]["val"],
                )
                for frames in _iter_frame_ranges(context, shift):
                    contents.ratings.append(ImportedRating(where, scale, index(value), *frames))
    except KeyError as error:
        raise contents.make_error(where, f"{error} is missing") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise contents.make_error(where, "it is not laid out as OpenLABEL 1.0") from error
    return contents


def _iter_frame_ranges(element: Json, shift: int) -> Iterator[FileFrames]:
    for span in element.get("frame_intervals", []):
        yield FileFrames(index(span["frame_start"]) - shift, index(span["frame_end"]) - shift)


def write_openlabel(review: ReviewState, path: Path) -> Job[None]:
    check_target(review, path)
    yield Progress(f"Writing {path.name}", 0, 1)
    actions = [
        _make_element(f"{STATES_TIER}/{word}", spans)
        for word, spans in _group_states(review).items()
    ]
    for event in review.events:
        tier = f"{family_of(event.kind)}s"
        data = {
            "text": _make_attributes(status=event.status, reason=event.reason),
            "num": _make_attributes(
                start_s=round(event.start_s, 6),
                end_s=round(event.end_s, 6),
                closed_ms=round(event.closed_ms, 1),
            ),
        }
        span = event.start_frame, event.end_frame
        actions.append(_make_element(f"{tier}/{event.kind}", [span], action_data=data))
    contexts = [
        _make_element(
            NOTE_TYPE, [(first, last)], context_data={"text": _make_attributes(text=text, who=who)}
        )
        for first, last, text, who, _ in review.notes
    ] + [
        _make_element(scale, [(first, last)], context_data={"num": _make_attributes(rating=value)})
        for scale, first, last, _, _, value in review.ratings
    ]
    root = {
        "metadata": {
            "schema_version": "1.0.0",
            "name": review.name,
            "lidwatch": build_provenance(review),
        },
        "streams": {"face_camera": {"type": "camera", "uri": review.name}},
        "frame_intervals": _make_frame_intervals([(0, len(review.times) - 1)]),
        "actions": dict(enumerate(actions)),
        "contexts": dict(enumerate(contexts)),
    }
    text = json.dumps({"openlabel": root}, indent=1, ensure_ascii=False)
    with atomic_write(path) as draft:
        draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def _group_states(review: ReviewState) -> dict[str, list[Interval]]:
    """DMD has no word for partial, so that is closing or opening, by the state before it."""
    spans: dict[str, list[Interval]] = {}
    before = EyeState.OPEN
    start, end = review.trim_range
    for first, last, code in label_intervals(start, review.states[start : end + 1]):
        state = EyeState(code)
        word = DMD_WORDS.get(state, "opening" if before is EyeState.CLOSED else "closing")
        spans.setdefault(word, []).append((first, last))
        before = state
    return spans


def _make_element(kind: str, spans: Iterable[Interval], **data: Json) -> Json:
    return {"name": kind, "type": kind, "frame_intervals": _make_frame_intervals(spans), **data}


def _make_frame_intervals(spans: Iterable[Interval]) -> list[Json]:
    return [{"frame_start": first, "frame_end": last} for first, last in spans]


def _make_attributes(**values: object) -> list[Json]:
    return [{"name": name, "val": value} for name, value in values.items()]
