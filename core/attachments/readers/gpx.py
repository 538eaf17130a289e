"""Read a GPS track (GPX) as signals: speed, position, and whatever its extensions hold."""

import math
from array import array
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

import numpy as np

from ...utils import Job, LidwatchError, Progress, readable_file_size, require, wrap_os_error
from ..alignment import FileClock
from ..records import ReadOptions
from ..store import MAX_HOLD_S
from .source import Block, ChannelName, SignalSource, choose_channels

MAX_BYTES = 30 * 10**6
"""About three days at a point a second."""
PROGRESS_POINTS = 2000
UNITS = {
    "speed": "m/s",
    "latitude": "°",
    "longitude": "°",
    "elevation": "m",
    "course": "°",
    "hr": "bpm",
}
NAMES_BY_TAG = {"speed": "speed", "ele": "elevation", "course": "course"}


class _Point(NamedTuple):
    time: datetime
    values: dict[str, float]
    segment: int
    bytes_read: int


def open_gpx(path: Path, options: ReadOptions) -> Job[SignalSource]:
    """Read a track. Without a recorded speed, it is the mean from each point to the next."""
    require(f"{path}: reading GPX", "gpxpy")
    if (size := readable_file_size(path)) > MAX_BYTES:
        raise LidwatchError(
            f"{path}: is over the {MAX_BYTES // 10**6} MB that a GPX file may have; split it by day"
        )
    times_s, speeds = array("d"), array("d")
    rows_and_values = defaultdict(partial(array, "d"))
    first = earliest = previous = None
    with closing(_read_points(path)) as points:
        for row, point in enumerate(points):
            if not row % PROGRESS_POINTS:
                yield Progress(f"Reading {path.name}", point.bytes_read, size)
            first = first or point.time
            times_s.append((point.time - first).total_seconds())
            if earliest is None or times_s[row] < earliest[0]:
                earliest = times_s[row], point.time
            if previous:
                speeds.append(_measure_speed(previous, point, times_s[row] - times_s[row - 1]))
            for name, value in point.values.items():
                rows_and_values[name].extend((row, value))
            previous = point
    if not earliest:
        raise LidwatchError(f"{path}: has no track point with a time")
    samples = {name: np.reshape(each, (-1, 2)).T for name, each in rows_and_values.items()}
    remarks = []
    if "speed" not in samples:
        remarks.append("It records no speed, so that is worked out from the positions.")
        if not np.isnan(speeds).all():
            samples["speed"] = np.array([np.arange(len(speeds)), speeds])
    names = sorted(samples, key=lambda name: name != "speed")
    names = [names[each] for each in choose_channels(path, names, options.columns)]
    zero_s, zero = earliest

    def read() -> Generator[Block, None, None]:
        order, columns = np.argsort(times_s, kind="stable"), {}
        for number, (rows, values) in enumerate(map(samples.__getitem__, names)):
            column = np.full(len(order), np.nan)
            column[rows.astype(np.intp)] = values
            columns[number] = column[order]
        yield Block(np.array(times_s)[order] - zero_s, columns, 1)

    channels = [ChannelName(name, name, UNITS.get(name, "")) for name in names]
    clock = FileClock(zero.replace(tzinfo=None), zero.utcoffset())
    return SignalSource(channels, clock, 0, read(), remarks)


def _read_points(path: Path) -> Generator[_Point, None, None]:
    """Yield the track points that have a time. gpxpy's own parser would hold the whole track."""
    from defusedxml import ElementTree
    from gpxpy.gpxfield import TIME_TYPE

    segment = 0
    try:
        with wrap_os_error(path, "read"), path.open("rb") as file:
            next(ElementTree.iterparse(file, ("start",)))  # Entities would be expanded below.
            file.seek(0)
            for _, element in iterparse(file):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag == "trkpt":
                    if time := TIME_TYPE.from_string(element.findtext("time", "").strip()):
                        # The format defines a time to be in UTC unless it says otherwise.
                        time = time if time.tzinfo else time.replace(tzinfo=UTC)
                        yield _Point(time, dict(_list_values(element)), segment, file.tell())
                    element.clear()
                segment += element.tag == "trkseg"
    except (ParseError, LookupError, ValueError) as error:
        raise LidwatchError(f"{path}: is damaged, or is not a GPX file") from error


def _list_values(point: Element) -> Iterator[tuple[str, float]]:
    for extensions in point.findall("extensions"):
        for element in extensions.iter():
            with suppress(ValueError):
                yield element.tag.lower(), float(element.text or "")
    yield "latitude", float(point.attrib["lat"])
    yield "longitude", float(point.attrib["lon"])
    for tag, name in NAMES_BY_TAG.items():
        if text := point.findtext(tag):
            yield name, float(text)


def _measure_speed(start: _Point, end: _Point, seconds: float) -> float:
    """Return the mean speed from one point to the next, or NaN across a break in the track."""
    from gpxpy.geo import distance

    a, b = start.values, end.values
    # An infinite position would make gpxpy raise.
    is_placed = math.isfinite(a["latitude"] + a["longitude"] + b["latitude"] + b["longitude"])
    if not (is_placed and start.segment == end.segment and 0 < seconds <= MAX_HOLD_S):
        return np.nan
    metres = distance(a["latitude"], a["longitude"], None, b["latitude"], b["longitude"], None)
    return metres / seconds
