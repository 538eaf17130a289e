"""Every number behind the scoring of a warning system. A study stores those that were changed."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from ...attachments import AttachmentRules
from ...utils import LidwatchError, atomic_write, regular_file_size, wrap_os_error
from ..closure_classes import ClosureClasses

SETTINGS_FILE = "lidwatch-validation.json"
OWN = "each drive's own"


class ValidationSettings(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True
):
    """`SETTINGS` describes each field. None, or no types, leaves it to each drive's own rules."""

    early_s: float | None = None
    late_s: float | None = None
    in_time_s: float | None = None
    closure_warnings: tuple[str, ...] = ()
    closure_speed_kmh: float = 20
    microsleep_s: float = ClosureClasses().microsleep_s
    sleep_s: float = ClosureClasses().sleep_s
    unresponsive_s: float = ClosureClasses().unresponsive_s

    kss_warnings: tuple[str, ...] = ()
    open_road: bool = False
    learning_min: float = 0
    may_warn_kss: int = 7
    must_warn_kss: int = 8
    participants: int = 10
    mean_limit: float = 40
    bound_limit: float = 20
    bound_z: float = 1.645
    mean_shift: float = 5
    bound_shift: float = 2.5
    far_apart_min: float = 15
    kss_speed_kmh: float = 65
    day_from_hour: int = 6
    night_from_hour: int = 20

    def __post_init__(self) -> None:
        for setting in SETTINGS:
            value = getattr(self, setting.name)
            if setting.limits and value is not None:
                low, high = setting.limits
                if not low <= value <= high:
                    raise LidwatchError(
                        f"{setting.label}: must be from {low:g} to {high:g}, not {value:g}"
                    )
        if not self.microsleep_s < self.sleep_s < self.unresponsive_s:
            raise LidwatchError("each class of closure must begin later than the one before")
        if self.may_warn_kss > self.must_warn_kss:
            raise LidwatchError("the KSS that may be warned of is above the one that must be")
        if self.day_from_hour >= self.night_from_hour:
            raise LidwatchError("the day must begin at an earlier hour than the night")

    @property
    def classes(self) -> ClosureClasses:
        return ClosureClasses(self.microsleep_s, self.sleep_s, self.unresponsive_s)

    def override(self, rules: AttachmentRules) -> AttachmentRules:
        """Return a drive's rules for matching warnings to closures, with those set here."""
        names = "early_s", "late_s", "in_time_s"
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        return msgspec.structs.replace(rules, **given)

    def changed(self, **changes: Any) -> Self:
        """Return other settings. Raise `LidwatchError` for an unknown name or a bad value."""
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | changes, type(self))
        except msgspec.ValidationError as error:
            raise LidwatchError(f"not a setting of the scoring: {error}") from None

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read a study's settings, or return the defaults if it has none."""
        path = folder / SETTINGS_FILE
        with wrap_os_error(path, "read"):
            if not path.exists():
                return cls()
            regular_file_size(path)
            text = path.read_text("utf-8-sig", errors="replace")
        try:
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, LidwatchError) as error:
            raise LidwatchError(f"{path}: {error}; correct the file, or delete it") from None

    def save(self, folder: Path) -> None:
        with atomic_write(folder / SETTINGS_FILE) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


class Setting(NamedTuple):
    """One field of `ValidationSettings`, for the options, the dialog and the report."""

    name: str
    label: str
    kind: type
    """One of float, int, bool and tuple."""
    limits: tuple[float, float] | None = None
    of_kss: bool = True

    def format(self, settings: ValidationSettings) -> str:
        value = getattr(settings, self.name)
        if self.kind is bool:
            return "yes" if value else "no"
        if self.kind is tuple:
            return ", ".join(value) or OWN
        return OWN if value is None else f"{value:g}"


SETTINGS = (
    Setting("early_s", "A warning may come before a closure by (s)", float, (0, 600), False),
    Setting("late_s", "A warning may come after its end by (s)", float, (0, 600), False),
    Setting("in_time_s", "It is in time up to, from the start (s)", float, (0, 600), False),
    Setting("closure_warnings", "Types of warning that answer closures", tuple, None, False),
    Setting("closure_speed_kmh", "Closures count from (km/h)", float, (0, 300), False),
    Setting("microsleep_s", "Class microsleep, and scoring, from (s)", float, (0, 60), False),
    Setting("sleep_s", "Class sleep from (s)", float, (0, 60), False),
    Setting("unresponsive_s", "Class unresponsive from (s)", float, (0, 600), False),
    Setting("kss_warnings", "Types of warning that answer KSS", tuple),
    Setting("open_road", "Driven on open roads", bool),
    Setting("learning_min", "Learning phase left out (min)", float, (0, 30)),
    Setting("may_warn_kss", "The system may warn from KSS", int, (1, 9)),
    Setting("must_warn_kss", "The system must warn from KSS", int, (2, 9)),
    Setting("participants", "Participants needed", int, (1, 10_000)),
    Setting("mean_limit", "The mean sensitivity must be above (%)", float, (0, 100)),
    Setting("bound_limit", "Or its lower bound must be above (%)", float, (0, 100)),
    Setting("bound_z", "Standard errors from the mean to the bound", float, (0, 10)),
    Setting("mean_shift", "Road or far ratings move the mean's limit by", float, (0, 100)),
    Setting("bound_shift", "Road or far ratings move the bound's limit by", float, (0, 100)),
    Setting("far_apart_min", "Ratings are far apart from over (min)", float, (1, 600)),
    Setting("kss_speed_kmh", "A rise in KSS is flagged under (km/h)", float, (0, 300)),
    Setting("day_from_hour", "Day begins at (hour)", int, (0, 23)),
    Setting("night_from_hour", "Night begins at (hour)", int, (1, 24)),
)
