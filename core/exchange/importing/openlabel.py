"""Read ASAM OpenLABEL 1.0 files, and those of VCD 4, in which the DMD data set began."""

import json
from collections.abc import Iterator
from operator import index
from pathlib import Path
from typing import Any

from ...sleepiness import RatingScale
from ...utils import LidwatchError
from ..exporting.annotation_files import NOTE_TYPE
from .contents import (
    FileContents,
    FileFrames,
    ImportedLabel,
    ImportedNote,
    ImportedRating,
    LinkedMedium,
    read_document,
)

ROOT_KEYS = "openlabel", "vcd"


def read_openlabel(path: Path) -> FileContents:
    """Read the labels, notes and ratings of an OpenLABEL file."""
    try:
        # The hook lets other threads run, which the parser alone does not.
        document = json.loads(
            read_document(path), parse_float=_parse_float, object_hook=lambda each: each
        )
    except (ValueError, RecursionError) as error:
        raise LidwatchError(f"{path}: not JSON: {error}") from error
    if not isinstance(document, dict) or not document.keys() & ROOT_KEYS:
        raise LidwatchError(f'{path}: holds no labels: there is no "openlabel" or "vcd" at its top')
    contents, where = FileContents(path), "header"
    try:
        root = next(document[key] for key in ROOT_KEYS if key in document)
        metadata = root.get("metadata", {})
        contents.load_provenance(metadata.get("lidwatch", {}), "its header")
        # The DMD data set counts frames over all its cameras, and each may start late.
        streams = root.get("streams") or metadata.get("streams", {})
        shift = _read_shift(streams.get("face_camera", {}))
        contents.media = [
            LinkedMedium(str(stream["uri"]), frame_offset=shift - _read_shift(stream))
            for stream in streams.values()
            if stream.get("uri")
        ]
        for uid, action in root.get("actions", {}).items():
            where = f"action {uid}"
            tier, _, text = action["type"].rpartition("/")
            if "frame_intervals" not in action:
                action["frame_intervals"] = _find_in_frames(root.get("frames", {}), uid)
            for frames in _iter_frame_ranges(action, shift):
                contents.labels.append(ImportedLabel(where, tier or "actions", text, frames))
        for uid, context in root.get("contexts", {}).items():
            where = f"context {uid}"
            if context["type"] == NOTE_TYPE:
                attributes = {
                    item["name"]: str(item["val"]) for item in context["context_data"]["text"]
                }
                for frames in _iter_frame_ranges(context, shift):
                    contents.notes.append(
                        ImportedNote(where, attributes["text"], frames, attributes.get("who", ""))
                    )
            elif context["type"] in tuple(RatingScale):
                scale = RatingScale(context["type"])
                value = context["context_data"]["num"][0]["val"]
                for frames in _iter_frame_ranges(context, shift):
                    contents.ratings.append(ImportedRating(where, scale, index(value), *frames))
    except KeyError as error:
        raise contents.make_error(where, f"{error} is missing") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise contents.make_error(where, "it is not laid out as OpenLABEL 1.0") from error
    return contents


def _parse_float(text: str) -> float:
    """Parse a number, as an integer if it is whole: some programs write frame 15 as 15.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _read_shift(stream: dict[str, Any]) -> int:
    return index(stream.get("stream_properties", {}).get("sync", {}).get("frame_shift", 0))


def _find_in_frames(frames: dict[str, Any], uid: str) -> list[dict[str, int]]:
    """Return an interval for each frame that lists an action."""
    numbers = (int(number) for number, frame in frames.items() if uid in frame.get("actions", {}))
    return [{"frame_start": number, "frame_end": number} for number in numbers]


def _iter_frame_ranges(element: dict[str, Any], shift: int) -> Iterator[FileFrames]:
    for interval in element.get("frame_intervals", []):
        yield FileFrames(
            index(interval["frame_start"]) - shift, index(interval["frame_end"]) - shift
        )
