"""The review's own copy of attached signals, so that its figures never depend on another file.

`attached-NAME.parquet` holds the samples: a time column, and a column for each channel with nulls
where it has no sample. `attached-NAME.h5` is the index: each channel's extremes over short runs of
samples, which is all that a zoomed-out plot reads. Neither is ever read whole.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import Seconds
from ..utils import (
    ArraysFormat,
    LidwatchError,
    atomic_write,
    is_irregular,
    regular_file_size,
    wrap_os_error,
)

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetWriter

FORMAT = ArraysFormat("Lidwatch attached signals", version=1)
GROUP_ROWS = 1 << 15
RUN_SAMPLES = 64
CACHED_SAMPLES = 4 * GROUP_ROWS
"""For each channel that is being looked at."""
MIN_HOLD_S, HOLD_INTERVALS, MAX_HOLD_S = 1.0, 3, 60.0
"""A sample stands until the next, but for no more than this many of its usual intervals."""

Values = NDArray[np.float64]
Samples = tuple[Seconds, Values]


class ChannelIndex(NamedTuple):
    """What is known of a channel without reading its samples."""

    groups: NDArray[np.float64]
    """A row for each Parquet row group that has any: its number, first time and last time."""
    run_start_s: Seconds
    run_extremes: NDArray[np.float32]
    """The lowest and highest value of each run of `RUN_SAMPLES`."""
    interval_s: float
    """The usual time between two samples."""

    @property
    def hold_s(self) -> float:
        return min(max(HOLD_INTERVALS * self.interval_s, MIN_HOLD_S), MAX_HOLD_S)


def store_paths(folder: Path, name: str) -> tuple[Path, Path]:
    """Return the paths of the samples and of the index."""
    return folder / f"attached-{name}.parquet", folder / f"attached-{name}.h5"


def copy_store(name: str, folder: Path, target: Path) -> None:
    """Copy one file's signals from a review folder to another."""
    for source, copy in zip(store_paths(folder, name), store_paths(target, name), strict=True):
        regular_file_size(source, "read the signals")
        with wrap_os_error(source, "copy the signals"):
            shutil.copyfile(source, copy)


@contextmanager
def discarding_copies_on_error(folder: Path) -> Iterator[None]:
    """If the block fails, delete the copies that it wrote into a review folder."""
    before = set(folder.glob("attached-*"))
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for path in set(folder.glob("attached-*")) - before:
                path.unlink()
        raise


@dataclass
class _Summary:
    """The index of one channel, as it is being written."""

    groups: list[tuple[int, float, float]] = field(default_factory=list)
    starts: list[Seconds] = field(default_factory=list)
    extremes: list[NDArray[np.float32]] = field(default_factory=list)
    intervals: list[float] = field(default_factory=list)

    def add(self, group: int, time_s: Seconds, values: Values, run_start_s: Seconds) -> None:
        if self.groups and len(time_s) == 1:
            self.intervals.append(time_s[0] - self.groups[-1][2])
        elif len(time_s) > 1:
            self.intervals.append(float(np.median(np.diff(time_s[:256]))))
        self.groups.append((group, time_s[0], time_s[-1]))
        runs = np.arange(0, len(values), RUN_SAMPLES)
        self.starts.append(run_start_s)
        extremes = np.minimum.reduceat(values, runs), np.maximum.reduceat(values, runs)
        self.extremes.append(np.column_stack(extremes).clip(-1e38, 1e38).astype(np.float32))

    @property
    def interval_s(self) -> float:
        return float(np.median(self.intervals)) if self.intervals else 0


class StoreWriter:
    """Takes blocks of samples. Each channel's times must not fall, from block to block."""

    def __init__(self, writer: "ParquetWriter", channels: int) -> None:
        self._writer, self._channels, self._groups = writer, channels, 0
        self.summaries: dict[int, _Summary] = defaultdict(_Summary)

    def add(self, time_s: Seconds, columns: Mapping[int, Values]) -> None:
        """Add samples of some channels, by number. A value that is not finite is no sample."""
        import pyarrow as pa

        for first in range(0, len(time_s), GROUP_ROWS):
            rows = slice(first, first + GROUP_ROWS)
            times = time_s[rows]
            run_start_s = times[::RUN_SAMPLES].copy()
            arrays = [pa.nulls(len(times), pa.float64())] * self._channels
            for number, column in columns.items():
                values = np.ascontiguousarray(column[rows], np.float64)
                if (known := np.isfinite(values)).all():
                    arrays[number] = pa.array(values)
                    self.summaries[number].add(self._groups, times, values, run_start_s)
                elif known.any():
                    arrays[number] = pa.array(values, mask=~known)
                    own = times[known]
                    own_start_s = own[::RUN_SAMPLES].copy()
                    self.summaries[number].add(self._groups, own, values[known], own_start_s)
            self._writer.write_table(pa.table([times, *arrays], schema=self._writer.schema))
            self._groups += 1

    def value_range(self, number: int) -> tuple[float, float] | None:
        """Return a channel's lowest and highest value, or None if it has had no sample."""
        if number not in self.summaries:
            return None
        extremes = np.concatenate(self.summaries[number].extremes)
        return float(extremes.min()), float(extremes.max())


@contextmanager
def write_store(folder: Path, name: str, channels: int) -> Iterator[StoreWriter]:
    """Write a copy into a review folder. If the block fails, nothing is left of it."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    samples_path, index_path = store_paths(folder, name)
    columns = [str(number) for number in range(channels)]
    with atomic_write(samples_path, make_folder=False) as draft:
        with (
            draft.open("wb") as file,
            ParquetWriter(
                file,
                pa.schema(dict.fromkeys(["time_s", *columns], pa.float64())),
                compression="zstd",
                compression_level=1,
                use_dictionary=columns,  # pyright: ignore[reportArgumentType]
                dictionary_pagesize_limit=2 * GROUP_ROWS,
                use_byte_stream_split=True,
                write_statistics=False,
                write_page_checksum=True,
                memory_pool=pa.system_memory_pool(),  # The default pool keeps what is freed.
            ) as parquet,
        ):
            writer = StoreWriter(parquet, channels)
            yield writer
        arrays, listed, first_with = {}, [], {}
        # Only the channels that have samples are listed, so each is stored with its column.
        for position, (number, summary) in enumerate(sorted(writer.summaries.items())):
            arrays[f"groups_{position}"] = np.array(summary.groups, np.float64)
            arrays[f"extremes_{position}"] = np.concatenate(summary.extremes)
            summary.extremes.clear()
            listed.append({"column": str(number), "interval_s": summary.interval_s})
            # Channels that are sampled together have their times stored once.
            first = first_with.setdefault(tuple(map(id, summary.starts)), position)
            if first == position:
                arrays[f"starts_{position}"] = np.concatenate(summary.starts)
            else:
                listed[-1]["times_of"] = first
        writer.summaries.clear()
        FORMAT.write(index_path, arrays, {"channels": listed})


class SignalStore:
    """Reads a copy, a part at a time. It holds no file open, and any thread may use it.

    What cannot be read has no samples, and `error` then says why.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._samples_path, self._index_path = store_paths(folder, name)
        self._error = ""
        self._indexes: dict[int, ChannelIndex] = {}
        self._columns: dict[int, str] = {}
        self._recent: dict[int, dict[int, Samples]] = {}

    @property
    def error(self) -> str:
        return self._error or self._absence

    def index(self, channel: int) -> ChannelIndex:
        if channel not in self._indexes:
            empty = ChannelIndex(np.empty((0, 3)), np.empty(0), np.empty((0, 2), np.float32), 0)
            try:
                self._indexes[channel] = self._read_index(channel)
            except LidwatchError:
                self._error, self._indexes[channel] = self._absence or "is damaged", empty
        return self._indexes[channel]

    def samples(self, channel: int, start_s: Seconds, end_s: Seconds) -> Samples:
        """Return at least the samples that stand in any of many ranges."""
        index = self.index(channel)
        numbers, first_s, last_s = index.groups.T
        begun = np.searchsorted(np.sort(start_s), last_s + index.hold_s, "right")
        needed = numbers[begun > np.searchsorted(np.sort(end_s), first_s - 1e-3)].astype(int)
        return self._gather(channel, needed.tolist())

    def _gather(self, channel: int, groups: list[int]) -> Samples:
        recent = self._recent.get(channel, {})
        parts = {group: recent.get(group) or self._read_group(channel, group) for group in groups}
        # A plot and the value at the playhead ask for the same few groups again and again.
        kept = {group: part for group, part in recent.items() if group not in parts} | parts
        while sum(len(time_s) for time_s, _ in kept.values()) > CACHED_SAMPLES:
            del kept[next(iter(kept))]
        self._recent[channel] = kept
        return _join(list(parts.values()))

    @cached_property
    def _absence(self) -> str:
        paths = self._samples_path, self._index_path
        with suppress(OSError):
            if all(path.is_file() and not is_irregular(path) for path in paths):
                return ""
        return "is missing"

    @cached_property
    def _metadata(self) -> "FileMetaData":
        from pyarrow.parquet import read_metadata

        with self._samples_path.open("rb") as file:
            return read_metadata(file)

    def _read_index(self, channel: int) -> ChannelIndex:
        with FORMAT.open(self._index_path) as stored:
            about = stored.metadata["channels"][channel]
            self._columns[channel] = str(about["column"])
            starts = stored.read(f"starts_{about.get('times_of', channel)}").reshape(-1)
            return ChannelIndex(
                stored.read(f"groups_{channel}").reshape(-1, 3),
                starts,
                stored.read(f"extremes_{channel}").reshape(len(starts), 2),
                float(about["interval_s"]),
            )

    def _read_group(self, channel: int, group: int) -> Samples:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        try:
            if self._absence or self._metadata.row_group(group).num_rows > GROUP_ROWS:
                raise ValueError(group)
            with self._samples_path.open("rb") as file:
                table = ParquetFile(
                    file, metadata=self._metadata, page_checksum_verification=True
                ).read_row_group(group, ["time_s", self._columns[channel]], use_threads=False)
            if table.column(1).null_count:
                table = table.drop_null()
            time_s, values = (np.asarray(column, np.float64) for column in table.columns)
        except (OSError, ValueError, LookupError, TypeError, pa.ArrowException):
            self._error = self._absence or "is damaged"
            return _join([])
        return time_s, values


def _join(parts: list[Samples]) -> Samples:
    if len(parts) == 1:
        return parts[0]
    times, values = zip((np.empty(0), np.empty(0)), *parts, strict=True)
    return np.concatenate(times), np.concatenate(values)
