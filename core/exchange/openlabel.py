"""ASAM OpenLABEL 1.0 files, in and out, with the eye-state words of the DMD data set."""

import json
from collections.abc import Iterable, Iterator
from operator import index
from pathlib import Path
from typing import Any

from ..errors import LidwatchError
from ..eyes.states import EyeState, Span
from ..jobs import Job, Progress
from ..review.edits import family_of, strokes_of
from ..review.ratings import Scale
from ..review.snapshot import Snapshot
from ..system.files import replacing
from .exporting.origin import origin_of
from .exporting.planned import check_target
from .importing.contents import (
    STATES_TIER,
    Contents,
    Frames,
    Label,
    RatingRow,
    Remark,
    document_bytes,
)

NOTE = "note"
DMD_WORDS = {EyeState.OPEN: "open", EyeState.CLOSED: "close", EyeState.UNKNOWN: "undefined"}

Json = dict[str, Any]


def read_openlabel(path: Path) -> Contents:
    try:
        document = json.loads(document_bytes(path))
    except (ValueError, RecursionError) as error:
        raise LidwatchError(f"{path}: not JSON: {error}") from error
    if not isinstance(document, dict) or "openlabel" not in document:
        raise LidwatchError(f'{path}: holds no labels: there is no "openlabel" at its top')
    contents, where = Contents(path), "header"
    try:
        root = document["openlabel"]
        contents.take_origin(root.get("metadata", {}).get("lidwatch", {}), "its header")
        # DMD counts frames over all its cameras, of which the face's need not start first.
        face = root.get("streams", {}).get("face_camera", {}).get("stream_properties", {})
        shift = index(face.get("sync", {}).get("frame_shift", 0))
        for uid, action in root.get("actions", {}).items():
            where = f"action {uid}"
            tier, _, text = action["type"].rpartition("/")
            for frames in _frames(action, shift):
                contents.labels.append(Label(where, tier or "actions", text, frames))
        for uid, context in root.get("contexts", {}).items():
            where = f"context {uid}"
            if context["type"] == NOTE:
                said = {item["name"]: str(item["val"]) for item in context["context_data"]["text"]}
                for frames in _frames(context, shift):
                    contents.notes.append(Remark(where, said["text"], frames, said.get("who", "")))
            elif context["type"] in tuple(Scale):
                scale, value = Scale(context["type"]), context["context_data"]["num"][0]["val"]
                for frames in _frames(context, shift):
                    contents.ratings.append(RatingRow(where, scale, index(value), *frames))
    except KeyError as error:
        raise contents.refusal(where, f"{error} is missing") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise contents.refusal(where, "it is not laid out as OpenLABEL 1.0") from error
    return contents


def _frames(element: Json, shift: int) -> Iterator[Frames]:
    for span in element.get("frame_intervals", []):
        yield Frames(index(span["frame_start"]) - shift, index(span["frame_end"]) - shift)


def write_openlabel(review: Snapshot, path: Path) -> Job[None]:
    check_target(review, path)
    yield Progress(f"Writing {path.name}", 0, 1)
    actions = [_element(f"{STATES_TIER}/{word}", spans) for word, spans in _states(review).items()]
    for event in review.events:
        tier = f"{family_of(event.kind)}s"
        data = {
            "text": _named(status=event.status, reason=event.reason),
            "num": _named(
                start_s=round(event.start_s, 6),
                end_s=round(event.end_s, 6),
                closed_ms=round(event.closed_ms, 1),
            ),
        }
        span = event.start_frame, event.end_frame
        actions.append(_element(f"{tier}/{event.kind}", [span], action_data=data))
    contexts = [
        _element(NOTE, [(first, last)], context_data={"text": _named(text=text, who=who)})
        for first, last, text, who, _ in review.notes
    ] + [
        _element(scale, [(first, last)], context_data={"num": _named(rating=value)})
        for scale, first, last, _, _, value in review.ratings
    ]
    root = {
        "metadata": {"schema_version": "1.0.0", "name": review.name, "lidwatch": origin_of(review)},
        "streams": {"face_camera": {"type": "camera", "uri": review.name}},
        "frame_intervals": _intervals([(0, len(review.times) - 1)]),
        "actions": dict(enumerate(actions)),
        "contexts": dict(enumerate(contexts)),
    }
    text = json.dumps({"openlabel": root}, indent=1, ensure_ascii=False)
    with replacing(path) as draft:
        draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def _states(review: Snapshot) -> dict[str, list[Span]]:
    """DMD has no word for partial, so that is closing or opening, by the state before it."""
    spans: dict[str, list[Span]] = {}
    before = EyeState.OPEN
    start, end = review.kept
    for first, last, code in strokes_of(start, review.states[start : end + 1]):
        state = EyeState(code)
        word = DMD_WORDS.get(state, "opening" if before is EyeState.CLOSED else "closing")
        spans.setdefault(word, []).append((first, last))
        before = state
    return spans


def _element(kind: str, spans: Iterable[Span], **data: Json) -> Json:
    return {"name": kind, "type": kind, "frame_intervals": _intervals(spans), **data}


def _intervals(spans: Iterable[Span]) -> list[Json]:
    return [{"frame_start": first, "frame_end": last} for first, last in spans]


def _named(**values: object) -> list[Json]:
    return [{"name": name, "val": value} for name, value in values.items()]
