"""Write a review as an ELAN (EAF 3.0) or an ASAM OpenLABEL 1.0 annotation file.

Both hold the eye states, the events (a tier for each family), the ratings and the notes.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from ...eyes import EyeState
from ...review import ReviewState, label_intervals
from ...review.storage import relative_path
from ...signals import Interval
from ...utils import Job, LidwatchError, Progress, atomic_write
from ..masking import is_masked
from ..provenance import build_provenance, list_marks
from ..targets import check_target

STATES_TIER = "eyes_state"
NOTES_TIER = "notes"

FINGERPRINT_PROPERTY = "lidwatch.fingerprint"
TRIM_PROPERTY = "lidwatch.kept_s"
ORIGIN_PROPERTY, WARNING_PROPERTY = "lidwatch.origin", "lidwatch.warning"
PROGRESS_FRAMES = 20_000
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
    header = _add_elan_header(root, review, path.parent, (yield from find_lead_in_s(review)))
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


def find_lead_in_s(review: ReviewState) -> Job[float]:
    """Return the time from the container's start, where players count from, to the first frame."""
    if (lead_in_s := review.recording_info.lead_in_s) is not None:
        return lead_in_s
    with suppress(LidwatchError):  # An earlier review does not store it, and its video may be gone.
        return (yield from review.load_recording()).lead_in_s
    return 0


def _link_to(recording: Path, folder: Path) -> str:
    """Return a relative URL, or the name alone where the URL would spell out the whole path."""
    relative = relative_path(recording, folder)
    recording, shared = recording.resolve(), Path()
    with suppress(ValueError):  # They are on different drives.
        shared = Path(os.path.commonpath([recording, folder.resolve()]))
    is_near = len(shared.parts) > 1 and shared != Path.home().parent
    return f"./{quote(relative if is_near else recording.name, errors='surrogateescape')}"


def _add_elan_header(root: Element, review: ReviewState, folder: Path, lead_in_s: float) -> Element:
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    recording = review.recording_path
    if recording.is_file() and review.has_video and not is_masked(review):
        url = _link_to(recording, folder)
        mime_type = "video/mp4" if recording.suffix.lower() == ".mp4" else "video/*"
        media = {"MEDIA_URL": url, "RELATIVE_MEDIA_URL": url, "MIME_TYPE": mime_type}
        if origin_ms := round(1000 * lead_in_s):
            media["TIME_ORIGIN"] = str(origin_ms)
        SubElement(header, "MEDIA_DESCRIPTOR", media)
    if marks := list_marks(review):
        SubElement(header, "PROPERTY", NAME=WARNING_PROPERTY).text = ", ".join(marks)
    SubElement(header, "PROPERTY", NAME=ORIGIN_PROPERTY).text = json.dumps(build_provenance(review))
    if not is_masked(review):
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
    # The frames come last, and are streamed: a long drive has a million.
    head = json.dumps(root, indent=1, ensure_ascii=False).removesuffix("\n}")
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        file.write(f'{{"openlabel": {head},\n "frames": {{')
        for frame, entry in _iter_frames(root, len(review.times)):
            if frame % PROGRESS_FRAMES == 0:
                yield Progress(f"Writing {path.name}", frame, len(review.times))
            file.write(f'{"," if frame else ""}\n"{frame}":{entry}')
        file.write("\n }\n}}\n")


def _iter_frames(root: Json, count: int) -> Iterator[tuple[int, str]]:
    """Yield each frame with the JSON that lists the actions and contexts in it."""
    changes: dict[int, list[tuple[str, int]]] = defaultdict(list)
    current: dict[str, set[int]] = {"actions": set(), "contexts": set()}
    for kind in current:
        for uid, element in root[kind].items():
            for interval in element["frame_intervals"]:
                changes[interval["frame_start"]].append((kind, uid))
                changes[interval["frame_end"] + 1].append((kind, uid))
    for first, stop in pairwise(sorted({0, count, *changes})):
        for kind, uid in changes[first]:
            current[kind] ^= {uid}
        listed = {kind: {uid: {} for uid in sorted(uids)} for kind, uids in current.items() if uids}
        entry = json.dumps(listed, separators=(",", ":"))
        yield from ((frame, entry) for frame in range(first, stop))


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
