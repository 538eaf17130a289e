"""Read the JSON list that describes the images in an HDF5 file.

The layout follows Lindberg and Claesson, Listing 2: one entry for each image.
"""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ...utils import LidwatchError, make_printable, regular_file_size, wrap_os_error

MAX_BYTES = 10**9
RATING_VALUES = {"ORS": range(5), "KSS": range(1, 11)}
"""The values that the format allows in its `ors` and `kss` fields."""


class ImageMetadata(NamedTuple):
    """One entry of the list."""

    image_id: int
    internal_order: int
    timestamp: float
    """In seconds; NaN if it is missing."""
    ors: int | None
    kss: int | None
    driver_id: str


def metadata_path(path: Path) -> Path:
    """Return the path of the JSON file that goes with an HDF5 file."""
    return path.with_suffix(".json")


def read_metadata(path: Path) -> list[ImageMetadata]:
    """Return the entries of a metadata file, in the order in which the images were taken."""
    with wrap_os_error(path, "read the metadata"):
        if regular_file_size(path, "read the metadata") > MAX_BYTES:
            raise LidwatchError(f"{path}: is over the 1 GB that metadata may have")
        try:
            # Each entry becomes a tuple as it is parsed: dictionaries would fill the memory.
            # msgspec's parser is no use here, as it refuses the NaN that Python writes for gaps.
            images = json.loads(path.read_bytes(), object_hook=lambda e: _parse_entry(path, e))
        except (ValueError, RecursionError, OverflowError) as error:
            raise LidwatchError(f"{path}: is not JSON metadata: {error}") from error
    if not (isinstance(images, list) and set(map(type, images)) == {ImageMetadata}):
        raise LidwatchError(f"{path}: is not a list of entries with an image_id and a timestamp")
    images.sort(key=lambda image: image.internal_order)
    for before, image in pairwise(image for image in images if not math.isnan(image.timestamp)):
        if image.timestamp <= before.timestamp:
            raise LidwatchError(f"{path}: image {image.image_id} is no later than the one before")
    return images


def common_driver_id(ids: Iterable[str]) -> tuple[str, tuple[str, ...]]:
    """Return the id that the non-empty `ids` share, and a warning instead if they differ."""
    known = sorted({each.casefold(): each for each in sorted(set(ids)) if each}.values())
    if len(known) > 1:
        examples = f"{len(known)} drivers, such as {known[0]} and {known[1]}"
        return "", (f"The metadata names {examples}, so no driver id was taken from it.",)
    return "".join(known), ()


def collect_ratings(images: list[ImageMetadata]) -> Iterator[tuple[str, int, int, int]]:
    """Yield (scale, first frame, last frame, value) for each run of frames with the same rating."""
    for scale in RATING_VALUES:
        first = 0
        for value, run in groupby(getattr(image, scale.lower()) for image in images):
            stop = first + sum(1 for _ in run)
            if value is not None:
                yield scale, first, stop - 1, value
            first = stop


def _parse_entry(path: Path, entry: dict[str, Any]) -> ImageMetadata | None:
    if (number := entry.get("image_id")) is None:
        return None

    def field_error(name: str, cause: str) -> LidwatchError:
        return LidwatchError(f"{path}: image {number!r:.40}: {name} {entry[name]!r:.40} {cause}")

    def read_number(name: str) -> float:
        if (value := entry.get(name)) is None:
            return math.nan
        if type(value) not in (int, float) or math.isinf(value):
            raise field_error(name, "is not a number")
        return value

    def read_rating(scale: str) -> int | None:
        if math.isnan(value := read_number(scale.lower())):
            return None
        if value not in (allowed := RATING_VALUES[scale]):
            cause = f"is not on the {scale} scale of {allowed[0]} to {allowed[-1]}"
            raise field_error(scale.lower(), cause)
        return int(value)

    for name in "image_id", "internal_order":
        if type(value := entry.get(name, 0)) is not int or not 0 <= value < 2**63:
            raise field_error(name, "is not a whole number from 0")
    return ImageMetadata(
        image_id=number,
        internal_order=entry.get("internal_order", number),
        timestamp=read_number("timestamp"),
        ors=read_rating("ORS"),
        kss=read_rating("KSS"),
        driver_id=_parse_driver_id(entry.get("driver_id")),
    )


def _parse_driver_id(value: object) -> str:
    # A table with gaps in it is written with 7 as 7.0, and with the gaps as NaN.
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) not in (str, int):
        return ""
    return sys.intern(" ".join(make_printable(str(value)).split()))
