"""The JSON list that describes the images in an HDF5 file (Lindberg and Claesson, Listing 2)."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ...sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale
from ...utils.errors import LidwatchError, wrap_os_error
from ...utils.untrusted import make_printable, regular_file_size

MAX_BYTES = 10**9


class ImageMetadata(NamedTuple):
    image_id: int
    internal_order: int
    timestamp: float
    """NaN if it is missing."""
    ors: int | None
    kss: int | None
    driver_id: str


def metadata_path(path: Path) -> Path:
    return path.with_suffix(".json")


def read_metadata(path: Path) -> list[ImageMetadata]:
    """In the order in which the images were taken."""
    with wrap_os_error(path, "read the metadata"):
        if regular_file_size(path, "read the metadata") > MAX_BYTES:
            raise LidwatchError(f"{path}: is over the 1 GB that metadata may have")
        try:
            # Each entry shrinks as it is parsed: as dictionaries they would fill the memory.
            images = json.loads(path.read_bytes(), object_hook=lambda entry: _image(path, entry))
        except (ValueError, RecursionError, OverflowError) as error:
            raise LidwatchError(f"{path}: is not JSON metadata: {error}") from error
    if not (isinstance(images, list) and images and all(type(i) is ImageMetadata for i in images)):
        raise LidwatchError(f"{path}: is not a list of entries with an image_id and a timestamp")
    images.sort(key=lambda image: image.internal_order)
    for before, image in pairwise(image for image in images if not math.isnan(image.timestamp)):
        if image.timestamp <= before.timestamp:
            raise LidwatchError(f"{path}: image {image.image_id} is no later than the one before")
    return images


def common_driver_id(ids: Iterable[str]) -> tuple[str, tuple[str, ...]]:
    """The id that all who have one share, or none and a warning."""
    known = sorted({each.casefold(): each for each in sorted(set(ids)) if each}.values())
    if len(known) > 1:
        named = f"{len(known)} drivers, such as {known[0]} and {known[1]}"
        return "", (f"The metadata names {named}, so no driver id was taken from it.",)
    return "".join(known), ()


def collect_ratings(images: list[ImageMetadata]) -> Iterator[tuple[str, int, int, int]]:
    """One for each run of frames with the same value."""
    for scale in RatingScale:
        first = 0
        for value, run in groupby(getattr(image, scale.lower()) for image in images):
            stop = first + sum(1 for _ in run)
            if value is not None:
                yield scale.value, first, stop - 1, value
            first = stop


def _image(path: Path, entry: dict[str, Any]) -> ImageMetadata | None:
    if (number := entry.get("image_id")) is None:
        return None

    def refuse(name: str, cause: str) -> LidwatchError:
        return LidwatchError(f"{path}: image {number!r:.40}: {name} {entry[name]!r:.40} {cause}")

    def numeric(name: str) -> float:
        if (value := entry.get(name)) is None:
            return math.nan
        if type(value) not in (int, float) or math.isinf(value):
            raise refuse(name, "is not a number")
        return value

    def rating(scale: RatingScale) -> int | None:
        if math.isnan(value := numeric(scale.lower())):
            return None
        if value not in LEVEL_DESCRIPTIONS[scale]:
            raise refuse(scale.lower(), f"is not on the {scale} scale")
        return int(value)

    for name in "image_id", "internal_order":
        if type(value := entry.get(name, 0)) is not int or not 0 <= value < 2**63:
            raise refuse(name, "is not a whole number from 0")
    order = entry.get("internal_order", number)
    ratings = rating(RatingScale.ORS), rating(RatingScale.KSS)
    return ImageMetadata(
        number, order, numeric("timestamp"), *ratings, _driver_id(entry.get("driver_id"))
    )


def _driver_id(value: object) -> str:
    """A table with gaps in it writes 7 as 7.0, and the gaps as NaN."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return (
        sys.intern(" ".join(make_printable(str(value)).split()))
        if type(value) in (str, int)
        else ""
    )
