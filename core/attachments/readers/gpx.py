"""Read a GPS track (GPX) as signals: speed, position, and whatever its extensions hold."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...utils import LidwatchError, readable_file_size, require, wrap_os_error
from ..alignment import FileClock
from ..records import ReadOptions
from ..store import MAX_HOLD_S
from .source import Block, ChannelName, SignalSource, choose_channels

if TYPE_CHECKING:
    from gpxpy.gpx import GPXTrackPoint

MAX_BYTES = 30 * 10**6
"""About two days at a point a second. A track is parsed whole."""
UNITS = {
    "speed": "m/s",
    "latitude": "°",
    "longitude": "°",
    "elevation": "m",
    "course": "°",
    "hr": "bpm",
}


def open_gpx(path: Path, options: ReadOptions) -> SignalSource:
    """Open a track. Without a recorded speed, it is the mean from each point to the next."""
    require(f"{path}: reading GPX", "gpxpy")
    if readable_file_size(path) > MAX_BYTES:
        raise LidwatchError(
            f"{path}: is over the {MAX_BYTES // 10**6} MB that a GPX file may have; split it by day"
        )
    segments = _read_segments(path)
    rows = [
        (_time_of(point), dict(_list_values(point)), following)
        for segment in segments
        for point, following in zip(segment, [*segment[1:], None], strict=True)
    ]
    if not rows:
        raise LidwatchError(f"{path}: has no track point with a time")
    remarks = []
    if not any("speed" in values for _, values, _ in rows):
        remarks.append("It records no speed, so that is worked out from the positions.")
        points = (point for segment in segments for point in segment)
        for point, (time, values, following) in zip(points, rows, strict=True):
            if following and 0 < (s := (_time_of(following) - time).total_seconds()) <= MAX_HOLD_S:
                values["speed"] = (point.distance_2d(following) or 0) / s
    rows.sort(key=lambda row: row[0])
    found = dict.fromkeys(name for _, values, _ in rows for name in values)
    names = sorted(found, key=lambda name: name != "speed")
    names = [names[each] for each in choose_channels(path, names, options.columns)]
    zero = rows[0][0]

    def read() -> Generator[Block, None, None]:
        columns = {
            number: np.array([values.get(name, np.nan) for _, values, _ in rows])
            for number, name in enumerate(names)
        }
        yield Block(np.array([(row[0] - zero).total_seconds() for row in rows]), columns, 1)

    channels = [ChannelName(name, name, UNITS.get(name, "")) for name in names]
    clock = FileClock(zero.replace(tzinfo=None), zero.utcoffset())
    return SignalSource(channels, clock, 0, read(), remarks)


def _read_segments(path: Path) -> list[list["GPXTrackPoint"]]:
    import gpxpy
    from defusedxml import DefusedXmlException, ElementTree
    from gpxpy.gpx import GPXException

    try:
        # gpxpy takes any file for UTF-8, and would expand entities, so it is given checked text.
        with wrap_os_error(path, "read"):
            root = ElementTree.fromstring(path.read_bytes())
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        track = gpxpy.parse(ElementTree.tostring(root, "unicode"))
    except (GPXException, DefusedXmlException, ElementTree.ParseError, ValueError) as error:
        raise LidwatchError(f"{path}: is damaged, or is not a GPX file") from error
    segments = (segment for each in track.tracks for segment in each.segments)
    timed = ([point for point in segment.points if point.time] for segment in segments)
    return [points for points in timed if points]


def _time_of(point: "GPXTrackPoint") -> datetime:
    """Return a point's time, which the format defines to be in UTC unless it says otherwise."""
    time = point.time or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _list_values(point: "GPXTrackPoint") -> Iterator[tuple[str, float]]:
    for extension in point.extensions:
        for element in extension.iter():
            with suppress(ValueError):
                yield element.tag.lower(), float(element.text or "")
    for name in "speed", "latitude", "longitude", "elevation", "course":
        if (value := getattr(point, name)) is not None:
            yield name, float(value)
