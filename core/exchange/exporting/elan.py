"""ELAN annotation files (EAF 3.0), in and out."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, indent

from ...eyes.states import EyeState
from ...review.edits import family_of, label_intervals
from ...review.state import ReviewState
from ...review.storage.folder import relative_path
from ...sleepiness.ratings import RatingScale
from ...utils.errors import LidwatchError
from ...utils.files import atomic_write
from ...utils.jobs import Job, Progress
from ..importing.contents import (
    NOTES_TIER,
    STATES_TIER,
    FileContents,
    FileSeconds,
    ImportedLabel,
    ImportedNote,
    ImportedRating,
    WrittenTime,
    read_document,
)
from ..targets import check_target

FINGERPRINT_PROPERTY = "lidwatch.fingerprint"
TRIM_PROPERTY = "lidwatch.kept_s"
MAX_TIER_DEPTH = 50
SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
RATING = re.compile(r"(ORS|KSS): (\d\d?)")
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Annotation = tuple[int, int, str]
"""The first frame, the last frame and the text."""


def read_elan(path: Path) -> FileContents:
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
    contents = FileContents(
        path, fingerprint=root.findtext(f"HEADER/PROPERTY[@NAME='{FINGERPRINT_PROPERTY}']")
    )
    if any(h.get("TIME_UNITS", "milliseconds") != "milliseconds" for h in root.iter("HEADER")):
        raise contents.make_error("header", "the times are not in milliseconds")
    if kept := root.findtext(f"HEADER/PROPERTY[@NAME='{TRIM_PROPERTY}']"):
        try:
            contents.trim_range = FileSeconds(*map(float, kept.split()))
        except (TypeError, ValueError) as error:
            raise contents.make_error("header", f"{TRIM_PROPERTY} is not two times") from error
    for where, tier, text, extent in _iter_annotations(root, contents):
        if _strip_tier_number(tier) == NOTES_TIER:
            contents.notes.append(ImportedNote(where, text, extent))
        elif rated := RATING.fullmatch(f"{tier.upper()}: {text.strip()}"):
            start, end = (WrittenTime(f"{time_s:g} s", time_s) for time_s in extent)
            contents.ratings.append(
                ImportedRating(where, RatingScale(rated[1]), int(rated[2]), start, end)
            )
        else:
            contents.labels.append(ImportedLabel(where, tier, text.strip(), extent))
    return contents


def _iter_annotations(
    root: Element, contents: FileContents
) -> Iterator[tuple[str, str, str, FileSeconds]]:
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    by_id = {item.get("ANNOTATION_ID"): item for item in root.iterfind("TIER/ANNOTATION/*")}
    origin = next((m.get("TIME_ORIGIN", "0") for m in root.iter("MEDIA_DESCRIPTOR")), "0")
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
                start, end = ((int(value) + int(origin)) / 1000 for value in values)
            except (ValueError, OverflowError) as error:
                raise contents.make_error(where, "it is not aligned to a time") from error
            if text.strip():
                yield where, name, text, FileSeconds(start, end)


def _strip_tier_number(tier: str) -> str:
    return re.sub(r" \d+$", "", tier).lower()


def write_elan(review: ReviewState, path: Path) -> Job[None]:
    check_target(review, path)
    if review.times.durations.min() <= 0.001:
        raise LidwatchError(f"{path}: ELAN counts in milliseconds, and some frames are shorter")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="Lidwatch", DATE=now)
    root.attrib.update(FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    recording = review.recording_path
    if recording.is_file() and review.has_video:
        relative = quote(relative_path(recording, path.parent), errors="surrogateescape")
        kind = "video/mp4" if recording.suffix.lower() == ".mp4" else "video/*"
        media = {"MEDIA_URL": recording.resolve().as_uri(), "RELATIVE_MEDIA_URL": f"./{relative}"}
        SubElement(header, "MEDIA_DESCRIPTOR", media, MIME_TYPE=kind)
    SubElement(
        header, "PROPERTY", NAME=FINGERPRINT_PROPERTY
    ).text = review.recording_info.fingerprint
    if review.is_trimmed:
        SubElement(header, "PROPERTY", NAME=TRIM_PROPERTY).text = "{:.6f} {:.6f}".format(
            *review.trim_range_s
        )
    order, count = SubElement(root, "TIME_ORDER"), 0
    tiers, slots = _build_tiers(review), []
    for done, (name, annotations) in enumerate(tiers.items()):
        yield Progress(f"Writing {path.name}", done, len(tiers))
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for first, last, text in annotations:
            count += 1
            ends = {f"TIME_SLOT_REF{side}": f"ts{2 * count + side - 2}" for side in (1, 2)}
            slots += zip(
                (review.times.starts[first], review.times.ends[last]), ends.values(), strict=True
            )
            item = SubElement(tier, "ANNOTATION")
            item = SubElement(item, "ALIGNABLE_ANNOTATION", ends, ANNOTATION_ID=f"a{count}")
            SubElement(item, "ANNOTATION_VALUE").text = NOT_XML.sub("\ufffd", text)
    for time_s, name in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(time_s * 1000)))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    indent(root)
    with atomic_write(path) as draft:
        ElementTree(root).write(draft, encoding="UTF-8", xml_declaration=True)


def _build_tiers(review: ReviewState) -> dict[str, list[Annotation]]:
    start, end = review.trim_range
    runs = label_intervals(start, review.states[start : end + 1])
    groups = {STATES_TIER: [(first, last, EyeState(state).label) for first, last, state in runs]}
    for event in review.events:
        verdict = ", ".join(filter(None, (event.status, event.reason)))
        groups.setdefault(f"{family_of(event.kind)}s", []).append(
            (event.start_frame, event.end_frame, f"{event.kind.label} ({verdict})")
        )
    for rating in review.ratings:
        text = str(rating.value)
        groups.setdefault(rating.scale.value, []).append((rating.first, rating.last, text))
    groups[NOTES_TIER] = [(note.first, note.last, note.text) for note in review.notes]
    return {
        f"{name} {number}" if number > 1 else name: lane
        for name, annotations in groups.items()
        for number, lane in enumerate(_split_overlapping(annotations), 1)
    }


def _split_overlapping(annotations: Iterable[Annotation]) -> list[list[Annotation]]:
    """The annotations of one tier may not overlap."""
    lanes: list[list[Annotation]] = [[]]
    for annotation in sorted(annotations):
        free = next((lane for lane in lanes if not lane or lane[-1][1] < annotation[0]), None)
        if free is None:
            lanes.append(free := [])
        free.append(annotation)
    return lanes
