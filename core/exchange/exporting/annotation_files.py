"""Write a review as an ELAN (EAF 3.0) or an ASAM OpenLABEL 1.0 annotation file.

Both hold the eye states, the events (a tier for each family), the ratings and the notes.
"""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from ...eyes import EyeState
from ...review import ReviewState, label_intervals
from ...review.storage import relative_path
from ...signals import Interval
from ...utils import Job, LidwatchError, Progress, atomic_write
from ..provenance import build_provenance
from ..targets import check_target

STATES_TIER = "eyes_state"
NOTES_TIER = "notes"

FINGERPRINT_PROPERTY = "lidwatch.fingerprint"
TRIM_PROPERTY = "lidwatch.kept_s"
ELAN_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

NOTE_TYPE = "note"
"""The type of a note's context in OpenLABEL."""
DMD_WORDS = {EyeState.OPEN: "open", EyeState.CLOSED: "close", EyeState.UNKNOWN: "undefined"}
"""The eye states as the DMD data set names them in OpenLABEL."""

Annotation = tuple[int, int, str]
"""The first frame, the last frame and the text."""
Json = dict[str, Any]


def write_elan(review: ReviewState, path: Path) -> Job[None]:
    """Write a review as an ELAN file that is linked to its recording."""
    check_target(review, path)
    if review.times.durations.min() <= 0.001:
        cause = "ELAN counts in milliseconds, and some frames are shorter; use OpenLABEL"
        raise LidwatchError(f"{path}: {cause}")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", ELAN_SCHEMA, AUTHOR="Lidwatch", DATE=now)
    root.attrib.update(FORMAT="3.0", VERSION="3.0")
    header = _add_elan_header(root, review, path.parent)
    time_order, count = SubElement(root, "TIME_ORDER"), 0
    tiers, slots = _build_tiers(review), []
    for done, (name, annotations) in enumerate(tiers.items()):
        yield Progress(f"Writing {path.name}", done, len(tiers))
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for first, last, text in annotations:
            count += 1
            start_id, end_id = f"ts{2 * count - 1}", f"ts{2 * count}"
            slots += [(review.times.starts[first], start_id), (review.times.ends[last], end_id)]
            ends = {"TIME_SLOT_REF1": start_id, "TIME_SLOT_REF2": end_id}
            item = SubElement(tier, "ANNOTATION")
            item = SubElement(item, "ALIGNABLE_ANNOTATION", ends, ANNOTATION_ID=f"a{count}")
            SubElement(item, "ANNOTATION_VALUE").text = ILLEGAL_IN_XML.sub("\ufffd", text)
    for time_s, name in sorted(slots):
        SubElement(time_order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(time_s * 1000)))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    indent(root)
    with atomic_write(path) as draft:
        ElementTree(root).write(draft, encoding="UTF-8", xml_declaration=True)


def _add_elan_header(root: Element, review: ReviewState, folder: Path) -> Element:
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    recording = review.recording_path
    if recording.is_file() and review.has_video:
        relative = quote(relative_path(recording, folder), errors="surrogateescape")
        mime_type = "video/mp4" if recording.suffix.lower() == ".mp4" else "video/*"
        media = {"MEDIA_URL": recording.resolve().as_uri(), "RELATIVE_MEDIA_URL": f"./{relative}"}
        SubElement(header, "MEDIA_DESCRIPTOR", media, MIME_TYPE=mime_type)
    fingerprint = review.recording_info.fingerprint
    SubElement(header, "PROPERTY", NAME=FINGERPRINT_PROPERTY).text = fingerprint
    if review.is_trimmed:
        start_s, end_s = review.trim_range_s
        SubElement(header, "PROPERTY", NAME=TRIM_PROPERTY).text = f"{start_s:.6f} {end_s:.6f}"
    return header


def _build_tiers(review: ReviewState) -> dict[str, list[Annotation]]:
    """Return ELAN's tiers by name. Overlapping annotations go to "notes 2" and so on."""
    start, end = review.trim_range
    runs = label_intervals(start, review.states[start : end + 1])
    groups = {STATES_TIER: [(first, last, EyeState(state).label) for first, last, state in runs]}
    for event in review.events:
        verdict = ", ".join(filter(None, (event.status, event.reason)))
        groups.setdefault(f"{event.kind.family}s", []).append(
            (event.start_frame, event.end_frame, f"{event.kind.label} ({verdict})")
        )
    for rating in review.ratings:
        text = str(rating.value)
        groups.setdefault(rating.scale.value, []).append((rating.first, rating.last, text))
    groups[NOTES_TIER] = [(note.first, note.last, note.text) for note in review.notes]
    return {
        f"{name} {number}" if number > 1 else name: layer
        for name, annotations in groups.items()
        for number, layer in enumerate(_split_overlapping(annotations), 1)
    }


def _split_overlapping(annotations: Iterable[Annotation]) -> list[list[Annotation]]:
    """Split annotations into layers, within each of which none overlap."""
    layers: list[list[Annotation]] = [[]]
    for annotation in sorted(annotations):
        free = next((layer for layer in layers if not layer or layer[-1][1] < annotation[0]), None)
        if free is None:
            layers.append(free := [])
        free.append(annotation)
    return layers


def write_openlabel(review: ReviewState, path: Path) -> Job[None]:
    """Write a review as OpenLABEL: states and events as actions, notes and ratings as contexts."""
    check_target(review, path)
    yield Progress(f"Writing {path.name}", 0, 1)
    actions = [
        _make_element(f"{STATES_TIER}/{word}", intervals)
        for word, intervals in _group_states(review).items()
    ]
    for event in review.events:
        tier = f"{event.kind.family}s"
        data = {
            "text": _make_attributes(status=event.status, reason=event.reason),
            "num": _make_attributes(
                start_s=round(event.start_s, 6),
                end_s=round(event.end_s, 6),
                closed_ms=round(event.closed_ms, 1),
            ),
        }
        interval = event.start_frame, event.end_frame
        actions.append(_make_element(f"{tier}/{event.kind}", [interval], action_data=data))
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
    """Return the intervals of each eye state, under DMD's word for it.

    DMD has no word for partial, which becomes "opening" after closed and otherwise "closing".
    """
    intervals: dict[str, list[Interval]] = {}
    previous = EyeState.OPEN
    start, end = review.trim_range
    for first, last, code in label_intervals(start, review.states[start : end + 1]):
        state = EyeState(code)
        word = DMD_WORDS.get(state, "opening" if previous is EyeState.CLOSED else "closing")
        intervals.setdefault(word, []).append((first, last))
        previous = state
    return intervals


def _make_element(kind: str, intervals: Iterable[Interval], **data: Json) -> Json:
    return {"name": kind, "type": kind, "frame_intervals": _make_frame_intervals(intervals), **data}


def _make_frame_intervals(intervals: Iterable[Interval]) -> list[Json]:
    return [{"frame_start": first, "frame_end": last} for first, last in intervals]


def _make_attributes(**values: object) -> list[Json]:
    return [{"name": name, "val": value} for name, value in values.items()]
