"""What a reader of signals returns: the channels' names, the file's clock, and the samples."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...signals import Seconds
from ...utils import LidwatchError, fold_text, sanitise_message
from ..alignment import FileClock
from ..store import Values
from ..units import normalise_unit, split_unit

MAX_CHANNELS = 500


class ChannelName(NamedTuple):
    name: str
    label: str
    unit: str

    @classmethod
    def of(cls, name: str, unit: str = "") -> "ChannelName":
        """Take the unit from the name, unless the file gives it apart."""
        label, in_name = split_unit(name)
        return cls(name, label, normalise_unit(unit).strip("-") or in_name)


class Block(NamedTuple):
    """Samples of some channels, by their position in the source. NaN is no sample."""

    time_s: Seconds
    columns: Mapping[int, Values]
    fraction_read: float


@dataclass(frozen=True)
class SignalSource:
    """An open file of signals. Each channel's times never fall, within a block or between two."""

    channels: Sequence[ChannelName]
    clock: FileClock | None
    first_s: float
    blocks: Generator[Block, None, None]
    remarks: list[str] = field(default_factory=list)
    """Sentences about what was passed over. They are complete once the blocks have been read."""


def choose_channels(path: Path, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Return the positions of the `wanted` names, or of all if none is given."""
    folded = [fold_text(name) for name in names]
    for name in wanted:
        if fold_text(name) not in folded:
            known = sanitise_message(", ".join(names))
            raise LidwatchError(f"{path}: has no signal named {name}; it has {known}")
    keys = set(map(fold_text, wanted))
    chosen = [position for position, key in enumerate(folded) if not keys or key in keys]
    if not chosen:
        raise LidwatchError(f"{path}: has no numeric signal beside its times")
    if len(chosen) > MAX_CHANNELS:
        raise too_many_channels(path)
    return chosen


def too_many_channels(path: Path) -> LidwatchError:
    return LidwatchError(
        f"{path}: has more than the {MAX_CHANNELS} signals that can be attached; name those that"
        " you need with --column"
    )
