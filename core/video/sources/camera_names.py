"""Read the time, the device and the lens from the names that dash cameras give their files.

Makers differ in the details, but nearly all write `[mode] date time [counter] [mode] [lens]`:
`20240304_140530_NF.mp4`, `NO20240304-140530-000123B.MP4`, `2024-03-04_14-05-30-front.mp4`.
"""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..times import PLAUSIBLE_YEARS

DATE_TIME = re.compile(
    r"(?<!\d)(\d{4}|\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_ t]{0,3}(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)"
    r"(?:\.?(\d{3}))?(?!\d)",
    re.ASCII,
)
DATE_FOLDER = re.compile(r"(20)?\d\d[-_.]?[01]\d[-_.]?[0-3]\d|20\d\d[-_.][01]\d", re.ASCII)
COUNTER = re.compile(r"([a-z_]{0,8}?)\d{4,8}([-_]?[a-z]{0,8})", re.ASCII)
"""A name with no time, such as `GRMN0042`."""
SHORT_COUNTER = re.compile(r"(.*?)\d{1,8}([-_ ]?[a-z]{0,8})", re.ASCII)
"""Any number counts in a path that names a lens, as in `cabin_01`."""
CLIP = re.compile(r"\d+h\d\dm\d\d\.\d{3}s|_reel$")
"""Lidwatch's clips are named after their recording, but start at another time."""
NUMBERED_LENS = re.compile(r"(?:ch|cam|camera|channel)[-_]?\d{1,2}")
WORD = re.compile(rf"{NUMBERED_LENS.pattern}(?!\d)|[^\W\d_]+|\d+")
DEVICE_WORD = re.compile(rf"{NUMBERED_LENS.pattern}(?!\d)|[^\W_]+")

MODES = {"n", "e", "p", "m", "no", "ev", "pa", "ro", "rec", "evt", "man", "file", "emer", "sos"}
MODES |= {"normal", "event", "events", "parking", "manual", "emergency", "protected", "locked"}
"""Why a file was kept. This changes within a drive, as when a bump locks one file."""
CABIN_LENSES = {"i", "in", "ir", "inside", "interior", "cabin", "cab", "driver", "dms"}
LENS_LETTERS = {"f": "front", "r": "rear"}
LENSES = CABIN_LENSES | {"f", "r", "front", "rear", "back", "road", "left", "right", "outside"}


class CameraName(NamedTuple):
    """What a file's path says of the camera that wrote it."""

    folder: Path
    """The camera's folder, above any subfolders for dates, lenses and events."""
    device: str
    """What else is the same in all its names, such as a vehicle's number."""
    lens: str
    """Such as "front", "cabin" or "b". Empty if the name has none."""
    clock: datetime | None
    in_series: bool
    """Whether the name has a time or a counter, as a camera gives it."""


def parse_camera_name(path: Path) -> CameraName:
    """Split a file's path into its camera's folder, device and lens, and its start time."""
    folder, lenses = path.parent, []
    while is_camera_subfolder(folder.name):
        lenses += [word for word in _split(folder.name.lower()) if _is_lens(word)]
        folder = folder.parent
    stem, clock = path.stem.lower(), None
    if timed := _find_time(stem):
        before, after, clock = timed
    elif counted := _find_counter(stem, in_lens_folder=bool(lenses)):
        before, after = counted.groups()
    else:
        return CameraName(folder, "", _name_lens(lenses), None, in_series=False)
    words = [word for word in DEVICE_WORD.findall(before) if word not in MODES]
    device = "-".join(word for word in words if not _is_lens(word))
    endings = [_strip_mode(word) for word in _split(after) if not (word.isdigit() or word in MODES)]
    lenses = [*filter(_is_lens, words), *endings] or lenses
    return CameraName(folder, device, _name_lens(lenses), clock, in_series=True)


def is_camera_subfolder(name: str) -> bool:
    """Return whether a folder sorts one camera's files by date, lens or kind of event."""
    words = _split(name.lower())
    sorts = bool(words) and all(len(w) > 1 and (w in MODES or _is_lens(w)) for w in words)
    return sorts or bool(DATE_FOLDER.fullmatch(name))


def _find_time(stem: str) -> tuple[str, str, datetime] | None:
    """Return the text before a name's date and time, the text after it, and the time."""
    if CLIP.search(stem):
        return None
    for digits in re.finditer(r"\d+", stem):
        if match := DATE_TIME.match(stem, digits.start()):
            year, month, day, hour, minute, second, ms = (int(n or 0) for n in match.groups())
            year += 2000 * (len(match[1]) == 2)
            with suppress(ValueError):
                clock = datetime(year, month, day, hour, minute, second, 1000 * ms)
                if year in PLAUSIBLE_YEARS:
                    return stem[: match.start()], stem[match.end() :], clock
    return None


def _find_counter(stem: str, in_lens_folder: bool) -> re.Match[str] | None:
    # `driver_01` is more likely a person than a camera's first file.
    names_lens = any(_is_lens(word) and word != "driver" for word in _split(stem))
    pattern = SHORT_COUNTER if names_lens or in_lens_folder else COUNTER
    return None if CLIP.search(stem) else pattern.fullmatch(stem)


def _split(text: str) -> list[str]:
    return WORD.findall(text)


def _is_lens(word: str) -> bool:
    return word in LENSES or bool(NUMBERED_LENS.fullmatch(word))


def _strip_mode(word: str) -> str:
    """Return the lens alone, where a mode's letter comes before it, as in `NF` and `EF`."""
    return word[1] if len(word) == 2 and word[0] in MODES else word


def _name_lens(words: list[str]) -> str:
    return "-".join("cabin" if w in CABIN_LENSES else LENS_LETTERS.get(w, w) for w in words)
