"""Read ELAN (EAF 3.0) and ASAM OpenLABEL 1.0 annotation files."""

import json
import re
from collections.abc import Iterator
from operator import index
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from ...sleepiness import RatingScale
from ...utils import LidwatchError
from ..exporting.annotation_files import FINGERPRINT_PROPERTY, NOTE_TYPE, NOTES_TIER, TRIM_PROPERTY
from .contents import (
    FileContents,
    FileFrames,
    FileSeconds,
    ImportedLabel,
    ImportedNote,
    ImportedRating,
    WrittenTime,
    read_document,
)

MAX_TIER_DEPTH = 50
RATING = re.compile(r"(ORS|KSS): (\d\d?)")


def read_elan(path: Path) -> FileContents:
    """Read the labels, notes and ratings of an ELAN file."""
    from defusedxml.ElementTree import fromstring

    try:
        root = fromstring(read_document(path), forbid_dtd=True)
    except (ParseError, LookupError) as error:
        raise LidwatchError(f"{path}: not an ELAN file: {error}") from error
    except ValueError as error:
        cause = "it declares a document type or an encoding that ELAN does not write"
        raise LidwatchError(f"{path}: not an ELAN file: {cause}") from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise LidwatchError(f"{path}: not an ELAN file: there is no ANNOTATION_DOCUMENT in it")
    fingerprint = root.findtext(f"HEADER/PROPERTY[@NAME='{FINGERPRINT_PROPERTY}']")
    contents = FileContents(path, fingerprint=fingerprint)
    if any(h.get("TIME_UNITS", "milliseconds") != "milliseconds" for h in root.iter("HEADER")):
        raise contents.make_error("header", "the times are not in milliseconds")
    if trim := root.findtext(f"HEADER/PROPERTY[@NAME='{TRIM_PROPERTY}']"):
        try:
            contents.trim_range = FileSeconds(*map(float, trim.split()))
        except (TypeError, ValueError) as error:
            raise contents.make_error("header", f"{TRIM_PROPERTY} must be two times") from error
    for where, tier, text, extent in _iter_annotations(root, contents):
        if _strip_tier_number(tier) == NOTES_TIER:
            contents.notes.append(ImportedNote(where, text, extent))
        elif rating := RATING.fullmatch(f"{tier.upper()}: {text.strip()}"):
            start, end = (WrittenTime(f"{time_s:g} s", time_s) for time_s in extent)
            contents.ratings.append(
                ImportedRating(where, RatingScale(rating[1]), int(rating[2]), start, end)
            )
        else:
            contents.labels.append(ImportedLabel(where, tier, text.strip(), extent))
    return contents


def _iter_annotations(
    root: Element, contents: FileContents
) -> Iterator[tuple[str, str, str, FileSeconds]]:
    """Yield each annotation's place in the file, tier, text and times."""
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    by_id = {item.get("ANNOTATION_ID"): item for item in root.iterfind("TIER/ANNOTATION/*")}
    origin_ms = next((m.get("TIME_ORIGIN", "0") for m in root.iter("MEDIA_DESCRIPTOR")), "0")
    for tier in root.iterfind("TIER"):
        name = tier.get("TIER_ID", "")
        for number, item in enumerate(tier.iterfind("ANNOTATION/*"), 1):
            where, text = f"tier {name}, annotation {number}", item.findtext("ANNOTATION_VALUE", "")
            # An annotation on a dependent tier has the times of its parent.
            for _ in range(MAX_TIER_DEPTH):
                if item.tag != "REF_ANNOTATION":
                    break
                item = by_id.get(item.get("ANNOTATION_REF"), item)
            values = [slots.get(item.get(f"TIME_SLOT_REF{side}")) or "" for side in (1, 2)]
            try:
                start, end = ((int(value) + int(origin_ms)) / 1000 for value in values)
            except (ValueError, OverflowError) as error:
                raise contents.make_error(where, "it has no time; align it in ELAN") from error
            if text.strip():
                yield where, name, text, FileSeconds(start, end)


def _strip_tier_number(tier: str) -> str:
    return re.sub(r" \d+$", "", tier).lower()


def read_openlabel(path: Path) -> FileContents:
    """Read the labels, notes and ratings of an OpenLABEL file."""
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
        # The DMD data set counts frames over all its cameras, and the face's may start late.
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


def _iter_frame_ranges(element: dict[str, Any], shift: int) -> Iterator[FileFrames]:
    for interval in element.get("frame_intervals", []):
        yield FileFrames(
            index(interval["frame_start"]) - shift, index(interval["frame_end"]) - shift
        )
