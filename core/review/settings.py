"""The reviewer's choices about how a recording is analysed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct, convert
from msgspec.structs import astuple

from ..eyes import ModelStates
from ..signals import Interval, Signals
from ..signals.face import DriverChoice
from ..utils import MALFORMED
from .model_store import DEFAULT_CLASSIFIER
from .storage.log import LogAction, LogEntry, ReviewLog

_Pixels = Annotated[int, Meta(gt=-(1 << 31), lt=1 << 31)]


class _StoredDriver(Struct):
    x: _Pixels
    y: _Pixels
    width: _Pixels
    height: _Pixels
    frame: int | None


class _StoredSettings(Struct):
    classifier: str
    fully_open: tuple[Interval, ...]
    driver: _StoredDriver | None
    rotation: Literal[0, 90, 180, 270] | None = None


@dataclass(frozen=True)
class AnalysisSettings:
    """Which face to track, and how to classify its eyes."""

    classifier: str = DEFAULT_CLASSIFIER
    """A key of the model store."""
    fully_open: tuple[Interval, ...] = ()
    """Frames in which the eyes are fully open, to calibrate on."""
    driver: DriverChoice | None = None
    """None leaves the choice to the analysis."""
    rotation: int | None = None
    """The degrees clockwise that turn the picture upright. None if that was never chosen."""

    def with_rotation(self, degrees: int | None) -> Self:
        """Turn the picture. That clears the choice of driver, which is in pixels."""
        same = (degrees or 0) == (self.rotation or 0)
        return replace(self, rotation=degrees, driver=self.driver if same else None)

    def with_driver(self, driver: DriverChoice | None) -> Self:
        """Choose a driver. A new choice clears `fully_open`, which was about other eyes."""
        return self if driver == self.driver else replace(self, driver=driver, fully_open=())

    def matches_driver(self, signals: Signals) -> bool:
        """Return whether the signals are of the driver that these settings choose."""
        upright = signals.provenance.get("rotation", 0) == (self.rotation or 0)
        return upright and signals.provenance.get("driver") == self.to_json()["driver"]

    def produced(self, signals: Signals, model: ModelStates) -> bool:
        """Return whether these are the finished results of exactly these settings."""
        finished = signals.is_complete and self.matches_driver(signals)
        return finished and self == self.from_provenance(model)

    def describe_replaced_classifier(self, used: Self) -> str:
        """Say why measuring again `used` another classifier, or return "" if it did not."""
        if used.classifier == self.classifier:
            return ""
        return (
            f"The default classifier replaces {self.classifier}, which was retrained on the"
            " earlier eye net. Retrain from the corrections to get a new one."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "classifier": self.classifier,
            "fully_open": [list(interval) for interval in self.fully_open],
            "driver": self.driver and self.driver._asdict(),
        } | ({} if self.rotation is None else {"rotation": self.rotation})

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Read what `to_json` wrote. Raise `ValueError` for anything else."""
        stored = convert(data, _StoredSettings)
        driver = stored.driver and DriverChoice(*astuple(stored.driver))
        return cls(stored.classifier, stored.fully_open, driver, stored.rotation)

    @classmethod
    def from_provenance(cls, model: ModelStates) -> Self | None:
        """Return the settings that made these eye states, or None if those are lost or damaged."""
        if model.provenance:
            with suppress(*MALFORMED):
                stored = model.provenance.get("settings")
                return cls.from_json(stored) if stored else cls()
        return None

    @classmethod
    def from_log(cls, entries: Iterable[LogEntry]) -> Self:
        """Return the settings in force after these entries."""
        stored = [entry.details for entry in entries if entry.action is LogAction.CONFIGURE]
        return cls.from_json(stored[-1]) if stored else cls()

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read a review's settings without opening it. A folder with no review has the defaults."""
        log = ReviewLog(folder)
        with log.decoding():
            return cls.from_log(log.entries() if log.recording_info() else ())
