"""What the reviewer has decided about how a recording is analysed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import index
from pathlib import Path
from typing import Any, Self

from ..eyes.states import Interval, ModelStates
from ..signals.face.driver_choice import DriverChoice
from ..signals.signals import Signals
from ..utils.errors import MALFORMED
from .model_store import DEFAULT_CLASSIFIER
from .storage.log import LogAction, LogEntry, ReviewLog


@dataclass(frozen=True)
class AnalysisSettings:
    classifier: str = DEFAULT_CLASSIFIER
    """A key of the model store."""
    fully_open: tuple[Interval, ...] = ()
    driver: DriverChoice | None = None
    """None leaves the choice to the analysis."""

    def with_driver(self, driver: DriverChoice | None) -> Self:
        """The fully open frames go, since they vouch for the former driver's eyes."""
        return self if driver == self.driver else replace(self, driver=driver, fully_open=())

    def matches_driver(self, signals: Signals) -> bool:
        """Whether the signals are of the driver that these settings ask for."""
        return signals.provenance.get("driver") == self.to_json()["driver"]

    def produced(self, signals: Signals, model: ModelStates) -> bool:
        return (
            signals.is_complete
            and self.matches_driver(signals)
            and self == self.from_provenance(model)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "classifier": self.classifier,
            "fully_open": [list(span) for span in self.fully_open],
            "driver": self.driver and self.driver._asdict(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        driver = stored["driver"]
        if driver is not None:
            *box, frame = (driver[name] for name in DriverChoice._fields)
            x, y, width, height = map(index, box)
            if max(map(abs, box)) >= 1 << 31:
                raise ValueError("the driver's place is in no picture")
            driver = DriverChoice(x, y, width, height, None if frame is None else index(frame))
        spans = tuple((index(first), index(last)) for first, last in stored["fully_open"])
        return cls(str(stored["classifier"]), spans, driver)

    @classmethod
    def from_provenance(cls, model: ModelStates) -> Self | None:
        """The settings that made these states. States that were lost or damaged have none."""
        if model.provenance:
            with suppress(*MALFORMED):
                stored = model.provenance.get("settings")
                return cls.from_json(stored) if stored else cls()
        return None

    @classmethod
    def logged(cls, entries: Iterable[LogEntry]) -> Self:
        noted = [entry.details for entry in entries if entry.action is LogAction.CONFIGURE]
        return cls.from_json(noted[-1]) if noted else cls()

    @classmethod
    def load(cls, folder: Path) -> Self:
        log = ReviewLog(folder)
        with log.decoding():
            return cls.logged(log.entries() if log.recording_info() else ())
