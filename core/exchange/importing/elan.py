"""Read ELAN (EAF 2 and 3) files, with every kind of tier."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

import numpy as np

from ...sleepiness import RatingScale
from ...utils import LidwatchError, format_count
from ..exporting.annotation_files import FINGERPRINT_PROPERTY, NOTES_TIER, TRIM_PROPERTY
from .contents import (
    FileContents,
    FileSeconds,
    ImportedLabel,
    ImportedNote,
    ImportedRating,
    LinkedMedium,
    WrittenTime,
    read_document,
)
from .rating_logs import parse_worded_rating

MAX_TIER_DEPTH = 50
SLOT_REFS = "TIME_SLOT_REF1", "TIME_SLOT_REF2"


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
    contents = _read_header(root, path)
    for where, tier, text, extent in _iter_annotations(root, contents):
        family = re.sub(r" \d+$", "", tier)
        if family.lower() == NOTES_TIER:
            contents.notes.append(ImportedNote(where, text, extent))
        elif (
            family.upper() in tuple(RatingScale)
            and (value := parse_worded_rating(text)) is not None
        ):
            start, end = (WrittenTime(f"{time_s:g} s", time_s) for time_s in extent)
            scale = RatingScale(family.upper())
            contents.ratings.append(ImportedRating(where, scale, value, start, end))
        else:
            contents.labels.append(ImportedLabel(where, tier, text.strip(), extent))
    return contents


def _read_header(root: Element, path: Path) -> FileContents:
    fingerprint = root.findtext(f"HEADER/PROPERTY[@NAME='{FINGERPRINT_PROPERTY}']")
    contents = FileContents(path, fingerprint=fingerprint)
    if any(h.get("TIME_UNITS", "milliseconds") != "milliseconds" for h in root.iter("HEADER")):
        raise contents.make_error("header", "the times are not in milliseconds")
    if trim := root.findtext(f"HEADER/PROPERTY[@NAME='{TRIM_PROPERTY}']"):
        try:
            contents.trim_range = FileSeconds(*map(float, trim.split()))
        except (TypeError, ValueError) as error:
            raise contents.make_error("header", f"{TRIM_PROPERTY} must be two times") from error
    media = list(root.iter("MEDIA_DESCRIPTOR"))
    videos = [each for each in media if not each.get("MIME_TYPE", "").startswith("audio")]
    for medium in videos or media:
        url = medium.get("MEDIA_URL") or medium.get("RELATIVE_MEDIA_URL", "")
        origin_s = _to_seconds(medium.get("TIME_ORIGIN", "0"), contents, "header")
        contents.media.append(LinkedMedium(unquote(url), origin_s))
    # Our own export with no origin counts from the first frame.
    has_origin = any("TIME_ORIGIN" in medium.attrib for medium in media)
    contents.counts_from_container = has_origin or (bool(media) and not fingerprint)
    return contents


def _to_seconds(text: str, contents: FileContents, where: str) -> float:
    try:
        return int(text) / 1000
    except (ValueError, OverflowError) as error:
        raise contents.make_error(where, f"{text[:40]!r} is not a time in milliseconds") from error


def _iter_annotations(
    root: Element, contents: FileContents
) -> Iterator[tuple[str, str, str, FileSeconds]]:
    """Yield each annotation's place in the file, tier, text and times."""
    tiers = _sort_parents_first(root.findall("TIER"))
    aligned = {
        slot.get("TIME_SLOT_ID", ""): _to_seconds(value, contents, "time slots")
        for slot in root.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    order = [slot.get("TIME_SLOT_ID", "") for slot in root.iter("TIME_SLOT")]
    slots = dict(aligned)
    for tier in tiers:
        _divide_between_aligned_slots(tier, slots)
    _interpolate_in_order(order, slots)
    # Some programs give every annotation the same id, so an id serves only to find a parent.
    by_id = {item.get("ANNOTATION_ID"): item for item in root.iterfind("TIER/ANNOTATION/*")}
    extents: dict[Element, FileSeconds] = {}
    for tier in tiers:
        name, divided = tier.get("TIER_ID", ""), 0
        for item in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            start, end = (item.get(ref, "") for ref in SLOT_REFS)
            if start in slots and end in slots:
                extents[item] = FileSeconds(slots[start], slots[end])
                divided += not (start in aligned and end in aligned)
        divided += _divide_parents(tier, by_id, extents)
        if divided:
            contents.tier_warnings[name] = (
                f"In the tier {name}, {format_count(divided, 'annotation')} without times of their"
                " own share the time around them evenly, as ELAN shows them."
            )
        for number, item in enumerate(tier.iterfind("ANNOTATION/*"), 1):
            where, text = f"tier {name}, annotation {number}", item.findtext("ANNOTATION_VALUE", "")
            if not text.strip():
                continue
            if extent := extents.get(item):
                yield where, name, text, extent
            else:
                contents.tier_errors.setdefault(name, (where, "it has no time; align it in ELAN"))


def _sort_parents_first(tiers: list[Element]) -> list[Element]:
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in tiers}

    def depth(tier: Element) -> tuple[int, bool]:
        name, level = tier.get("PARENT_REF"), 0
        while name and level < MAX_TIER_DEPTH:
            name, level = parents.get(name), level + 1
        return level, tier.find("ANNOTATION/REF_ANNOTATION") is not None

    return sorted(tiers, key=depth)


def _divide_between_aligned_slots(tier: Element, slots: dict[str, float]) -> None:
    """Give times to the unaligned slots of a time subdivision, whose annotations form chains."""
    following = {
        item.get(SLOT_REFS[0], ""): item.get(SLOT_REFS[1], "")
        for item in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
    }
    for start in [slot for slot in following if slot in slots]:
        chain = [start, following.pop(start)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if len(chain) > 2 and chain[-1] in slots:
            times = np.linspace(slots[start], slots[chain[-1]], len(chain)).tolist()
            slots.update(zip(chain, times, strict=True))


def _interpolate_in_order(order: list[str], slots: dict[str, float]) -> None:
    """Give times to the slots that still lack one, from their neighbours in the time order."""
    known = [position for position, slot in enumerate(order) if slot in slots]
    if known and len(known) < len(order):
        inside = range(known[0], known[-1])
        times = np.interp(inside, known, [slots[order[position]] for position in known])
        for position, time_s in zip(inside, times.tolist(), strict=True):
            slots.setdefault(order[position], time_s)


def _divide_parents(
    tier: Element, by_id: dict[str | None, Element], extents: dict[Element, FileSeconds]
) -> int:
    """Share each parent's time among its symbolic children. Return how many got only a part."""
    children: dict[str | None, list[Element]] = defaultdict(list)
    for item in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        children[item.get("ANNOTATION_REF")].append(item)
    for name, items in children.items():
        if (parent := by_id.get(name)) is not None and parent in extents:
            bounds = np.linspace(*extents[parent], len(items) + 1).tolist()
            for number, item in enumerate(_sort_by_previous(items)):
                extents[item] = FileSeconds(*bounds[number : number + 2])
    return sum(len(items) for items in children.values() if len(items) > 1)


def _sort_by_previous(items: list[Element]) -> list[Element]:
    """Order siblings by their links, or as in the file if the links form no chain."""
    after = {item.get("PREVIOUS_ANNOTATION"): item for item in items}
    ordered, previous = [], None
    while (item := after.pop(previous, None)) is not None:
        ordered.append(item)
        previous = item.get("ANNOTATION_ID")
    return ordered if len(ordered) == len(items) else items
