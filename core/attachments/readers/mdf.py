"""Read the numeric channels of an ASAM MDF measurement file."""

import logging
import traceback
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...utils import (
    LidwatchError,
    fold_text,
    format_count,
    readable_file_size,
    require,
    wrap_os_error,
)
from ..alignment import FileClock
from ..records import ReadOptions
from .source import (
    MAX_CHANNELS,
    Block,
    ChannelName,
    SignalSource,
    choose_channels,
    too_many_channels,
)

if TYPE_CHECKING:
    from asammdf import MDF

MAX_SAMPLES = 10**9
"""Over all the channels that are attached."""
BLOCK_VALUES = 1 << 19
TIME_SYNC, LOCAL_TIME_FLAG = 1, 1
FIRST_PLAUSIBLE_YEAR = 1990
FINISHED_ID = b"MDF "


class _Channel(NamedTuple):
    name: ChannelName
    group: int
    position: int


def open_mdf(path: Path, options: ReadOptions) -> SignalSource:
    """Open a file of version 3 or 4. Channels of text, bytes or arrays are passed over."""
    require(f"{path}: reading MDF", "asammdf")
    readable_file_size(path)
    with _open(path) as mdf:
        found, passed_over = _list_channels(path, mdf, options.columns)
        if not found and any(name.endswith("_DataFrame") for name in mdf.channels_db):
            raise LidwatchError(
                f"{path}: holds raw bus frames; decode them to signals with the vehicle's DBC"
                " file first"
            )
        names = [each.name.name for each in found]
        chosen = [found[each] for each in choose_channels(path, names, options.columns)]
        samples = sum(mdf.groups[each.group].channel_group.cycles_nr for each in chosen)
        if samples > MAX_SAMPLES:
            raise LidwatchError(
                f"{path}: has {samples:,} samples, and {MAX_SAMPLES:,} can be attached; name the"
                " signals that you need with --column"
            )
        groups = sorted({each.group for each in chosen})
        first_s = min(float(mdf.get_master(group, record_count=1)[0]) for group in groups)
        clock = _read_clock(mdf)

    def read() -> Generator[Block, None, None]:
        with _open(path) as mdf:
            for done, group in enumerate(groups):
                numbered = {n: each for n, each in enumerate(chosen) if each.group == group}
                for block in _read_group(path, mdf, group, numbered):
                    yield block._replace(fraction_read=(done + block.fraction_read) / len(groups))

    remarks = [f"{format_count(passed_over, 'channel')} with no plain numbers: passed over."]
    return SignalSource(
        [each.name for each in chosen], clock, first_s, read(), remarks if passed_over else []
    )


@contextmanager
def _open(path: Path) -> Iterator["MDF"]:
    from asammdf import MDF

    logging.getLogger("asammdf").disabled = True  # It prints what it is about to raise.
    with wrap_os_error(path, "read"):
        file = path.open("rb")
    try:
        # Given a path, the library maps the whole file into memory. It needs one to unzip a file,
        # or to mend a copy of one that the logger did not finish.
        with file, MDF(file if file.peek().startswith(FINISHED_ID) else path) as mdf:
            yield mdf
    except (LidwatchError, MemoryError):
        raise
    except Exception as error:  # The library lets every kind out of a damaged file.
        # Its half-made object would also print a traceback when it is collected.
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_qualname in ("MDF3.__init__", "MDF4.__init__"):
                with suppress(AttributeError):
                    frame.f_locals["self"].close()
        raise LidwatchError(f"{path}: is damaged, or is not an MDF file") from error


def _list_channels(path: Path, mdf: "MDF", wanted: Sequence[str]) -> tuple[list[_Channel], int]:
    """Return the numeric channels that are recorded against time, and the count of the others.

    A file may have thousands, so those that are not `wanted` are listed without being read.
    """
    found, passed_over, keys = [], 0, set(map(fold_text, wanted))
    for number, group in enumerate(mdf.groups):
        master = mdf.masters_db.get(number)
        if master is None or not group.channel_group.cycles_nr:
            continue
        if getattr(group.channels[master], "sync_type", TIME_SYNC) != TIME_SYNC:
            continue
        for position, channel in enumerate(group.channels):
            if position == master:
                continue
            if keys and fold_text(channel.name) not in keys:
                found.append(_Channel(ChannelName.of(channel.name), number, position))
                continue
            (first,) = mdf.select(
                [(None, number, position)], record_count=1, ignore_value2text_conversions=True
            )
            is_bus_field = "_DataFrame" in channel.name
            if first.samples.dtype.kind in "biuf" and first.samples.ndim == 1 and not is_bus_field:
                found.append(_Channel(ChannelName.of(channel.name, first.unit), number, position))
            else:
                passed_over += 1
            if not keys and len(found) > MAX_CHANNELS:
                raise too_many_channels(path)
    return found, passed_over


def _read_group(
    path: Path, mdf: "MDF", group: int, channels: dict[int, _Channel]
) -> Iterator[Block]:
    records, last_s = mdf.groups[group].channel_group.cycles_nr, -np.inf
    step = BLOCK_VALUES // max(len(mdf.groups[group].channels), 32)
    for first in range(0, records, step):
        signals = mdf.select(
            [(None, group, each.position) for each in channels.values()],
            record_offset=first,
            record_count=min(step, records - first),
            copy_master=False,
            ignore_value2text_conversions=True,
        )
        time_s = np.asarray(signals[0].timestamps, np.float64)
        if not (np.diff(time_s, prepend=last_s) >= 0).all():
            raise LidwatchError(f"{path}: its times run backwards, so they could be read two ways")
        columns = {}
        for number, signal in zip(channels, signals, strict=True):
            columns[number] = values = signal.samples.astype(np.float64)
            if signal.invalidation_bits is not None:
                values[np.asarray(signal.invalidation_bits, bool)] = np.nan
        if len(time_s):
            last_s = time_s[-1]
            yield Block(time_s, columns, min(first + step, records) / records)


def _read_clock(mdf: "MDF") -> FileClock | None:
    start, flags = mdf.header.start_time, getattr(mdf.header, "time_flags", LOCAL_TIME_FLAG)
    if start.year < FIRST_PLAUSIBLE_YEAR:
        return None
    utc_offset = None if flags & LOCAL_TIME_FLAG else start.utcoffset() or timedelta(0)
    return FileClock(start.replace(tzinfo=None), utc_offset, in_header=True)
