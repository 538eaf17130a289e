"""What tables of signals and of warnings share: their times, and whose rows they hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...signals import Mask, Seconds
from ...utils import LidwatchError, fold_text, normalise_id, sanitise_message
from ...utils.tables import (
    DRIVER_COLUMNS,
    RECORDING_COLUMNS,
    InputRow,
    InputTable,
    TimeReader,
    find_column,
    find_time_column,
    read_table,
)
from ..alignment import FileClock, Placement
from ..records import ReadOptions

START_COLUMNS = [
    f"{name}{unit}"
    for name in ("start", "start_time", "onset", "begin", "from", "warning_time", "alert_time")
    for unit in ("", "_s", "_ms", "_utc")
]
VEHICLE_COLUMNS = [
    *(
        f"{name}{ending}"
        for name in ("vehicle", "truck", "car", "asset")
        for ending in ("", "_id", "id", "_name", "_number", "_no", "_nr")
    ),
    *("vin", "plate", "license_plate", "registration", "device_id", "unit_id", "imei", "trip_id"),
]
FOLDER_OR_SUFFIX = re.compile(r"^.*[/\\]|(\.[a-z]\w{1,4})?(\.lidwatch)?$", re.IGNORECASE)
IMPLAUSIBLE_LENGTH, COARSE_STEP = 50, 2
"""Times with no unit are in doubt if they span this many drives in steps of at least this."""


@dataclass(frozen=True)
class TargetDrive:
    """The drive that a file is read for, which picks its rows out of a log of many."""

    placement: Placement
    recording_name: str = ""
    driver_id: str = ""
    part_names: Sequence[str] = ()
    """The files that a joined drive is made of."""


def open_table(path: Path, options: ReadOptions) -> tuple[InputTable, str]:
    """Open a table, and return it with the column of its times."""

    def find(header: list[str]) -> str:
        if options.time_column:
            return next((each for each in header if each == fold_text(options.time_column)), "")
        return find_column(header, START_COLUMNS) or find_time_column(header)

    expected = options.time_column or "a column of times, such as time_s (or see --time-column),"
    table = read_table(path, lambda header: bool(find(header)), expected=expected)
    return table, find(table.header)


def read_times(
    table: InputTable, column: str, options: ReadOptions, drive: TargetDrive
) -> tuple[TimeReader, FileClock | None, float]:
    """Return the reader of a table's times, its clock and its first time. It must have rows."""
    placement = drive.placement

    def make_reader() -> TimeReader:
        return TimeReader(table, column, options.time_unit, placement.clock_range)

    sampler = make_reader()
    sampled = [sampler.read_row(row) for row in table.sample if not row.is_missing(column)]
    if not sampled:
        raise LidwatchError(f"{table.path}: its column {table.name_of(column)} is empty")
    if (zero := sampler.zero) is not None:
        return make_reader(), FileClock(zero.replace(tzinfo=None), zero.utcoffset()), min(sampled)
    steps = np.diff(np.unique(sampled))
    if (
        sampler.unit_is_guessed
        and not sampler.may_be_time_of_day
        and np.ptp(sampled) > IMPLAUSIBLE_LENGTH * placement.duration_s
        and np.median(steps) >= COARSE_STEP
    ):
        raise LidwatchError(
            f"{table.path}: its times could be read two ways: {table.name_of(column)} has no unit,"
            f" and reaches {max(sampled):,.0f} in a drive of {placement.duration_s:,.0f} s; give"
            " --time-unit s or ms"
        )
    return make_reader(), None, min(sampled)


def require_seconds(table: InputTable, times: TimeReader) -> None:
    """Refuse clock times that stop at the minute, as a spreadsheet saves them by default."""
    texts = table.sample_column(times.column)
    if times.zero and times.texts and all(text.count(":") == 1 for text in texts):
        raise LidwatchError(
            f"{table.path}: its times, such as {sanitise_message(texts[0])}, have no seconds;"
            " attach the original log, or save it from the spreadsheet with the seconds shown"
        )


class RowOwners:
    """Picks one drive's rows by the table's columns of recordings, drivers and vehicles."""

    def __init__(
        self,
        table: InputTable,
        sample: Sequence[InputRow],
        drive: TargetDrive,
        clock: FileClock | None,
        first_s: float,
    ) -> None:
        self._table = table
        header, placement = table.header, drive.placement
        self._recordings = find_column(header, RECORDING_COLUMNS)
        drivers, vehicles = (
            find_column(header, DRIVER_COLUMNS),
            find_column(header, VEHICLE_COLUMNS),
        )
        own = _recording_key(drive.recording_name)
        self._parts = {_recording_key(name): own for name in drive.part_names}
        self._has_clock = clock is not None
        # A column of numbers, such as drive 1 and drive 2, need not name the recordings.
        names = {self._key(self._recordings, row.text(self._recordings)) for row in sample}
        is_named = own in names or not all(map(str.isdecimal, filter(None, names)))
        wanted = {self._recordings: drive.recording_name * is_named, drivers: drive.driver_id}
        wanted[vehicles] = ""
        self._wanted = {column: text for column, text in wanted.items() if column}
        self.columns = list(self._wanted)
        self._seen: dict[str, dict[str, str]] = {column: {} for column in self.columns}
        self._in_drive: dict[str, set[str]] = {column: set() for column in self.columns}
        self._ranges = [
            placement.file_range(each)
            for each in placement.list_readings(table.path, clock, first_s)
        ]

    def select(self, time_s: Seconds, texts: Mapping[str, Sequence[str]]) -> Mask:
        """Mark the rows that are this drive's. Raise if those of two share its time."""
        chosen, keys = np.isfinite(time_s), {}
        for column, wanted in self._wanted.items():
            key_of = {text: self._key(column, text) for text in set(texts[column])}
            self._seen[column] |= {key: text for text, key in key_of.items() if key}
            keys[column] = np.array([key_of[text] for text in texts[column]], object)
            if wanted:
                chosen &= (keys[column] == self._key(column, wanted)) | (keys[column] == "")
        inside = chosen & np.any([(a <= time_s) & (time_s <= b) for a, b in self._ranges], axis=0)
        for column, found in self._in_drive.items():
            found.update(filter(None, keys[column][inside]))
            if len(found) > 1:
                raise LidwatchError(
                    f"{self._table.path}: has rows of more than one {self._name(column)} during"
                    f" the drive ({self._list(column)}); set the review's driver id, or keep only"
                    " one's rows"
                )
        return chosen

    def describe_absence(self) -> str:
        """Say that no row is this drive's, if so. Call it after the last row."""
        for column, wanted in self._wanted.items():
            if (
                wanted
                and self._seen[column]
                and self._key(column, wanted) not in self._seen[column]
            ):
                return f"no row has the {self._name(column)} {wanted}, only {self._list(column)}"
        return ""

    @property
    def lists_several(self) -> bool:
        return any(len(seen) > 1 for seen in self._seen.values())

    def _key(self, column: str, text: str) -> str:
        if column != self._recordings:
            return normalise_id(text)
        key = _recording_key(text)
        if self._parts.get(key, key) != key and not self._has_clock:
            raise LidwatchError(
                f"{self._table.path}: its times could be read two ways: they may count from the"
                f" start of the drive, or of its part {sanitise_message(text)}; give clock times,"
                " or attach it to the parts before joining them"
            )
        return self._parts.get(key, key)

    def _name(self, column: str) -> str:
        return self._table.name_of(column)

    def _list(self, column: str) -> str:
        texts = sorted(self._seen[column].values())
        return sanitise_message(", ".join(texts[:5]) + ", ..." * (len(texts) > 5))


def _recording_key(name: str) -> str:
    return normalise_id(FOLDER_OR_SUFFIX.sub("", name))
