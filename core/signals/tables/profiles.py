"""The trackers whose tables are recognised by their columns. To add one, add a profile."""

from dataclasses import dataclass

from ...utils.tables import normalise_name
from ..signals import LidMeasure


@dataclass(frozen=True)
class TrackerProfile:
    """How one tool lays out its table. Names match without case, punctuation or a unit."""

    name: str
    eyes: tuple[tuple[str, ...], ...]
    """The sets of eye columns that it may write, best first. In each, the right eye is first."""
    measure: LidMeasure
    time: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    """The units of time that it writes, for a header that states none."""
    clock: str = ""
    """A column of dates, beside the times."""
    quality: tuple[str, ...] = ()
    """Columns that mark lost tracking, beyond those that `find_quality_columns` finds."""
    min_quality: float = 0.5
    """As a share of the usual quality."""
    quality_is_of_gaze: bool = False
    """Whether its validity is the pupil's, which every blink hides."""

    def find_eyes(self, header: list[str]) -> tuple[str, ...]:
        """Return the best eye columns that a header has, or nothing."""
        found = [tuple(find_named(header, (name,)) for name in names) for names in self.eyes]
        whole = (columns for columns in found if all(columns))
        one_eye = ((column,) for columns in found for column in columns if column)
        return next(whole, ()) or next(one_eye, ())


PROFILES = (
    TrackerProfile(
        "Smart Eye Pro",
        (("RightEyelidOpening", "LeftEyelidOpening"), ("EyelidOpening",)),
        LidMeasure.EYELID,
        time=("TimeStamp", "RealTimeClock"),
        units=("ticks",),
        clock="RealTimeClock",
        min_quality=0.2,
    ),
    TrackerProfile(
        "Tobii Pro Lab",
        (
            ("Eye openness right", "Eye openness left"),
            ("Eye openness",),
            ("Eye openness filtered",),
        ),
        LidMeasure.EYELID,
        time=("Recording timestamp", "Eyetracker timestamp", "Computer timestamp"),
        units=("us", "ms"),
        quality_is_of_gaze=True,
    ),
    TrackerProfile(
        "Pupil Labs Neon",
        (("eyelid aperture right", "eyelid aperture left"),),
        LidMeasure.EYELID,
        time=("timestamp",),
        quality=("worn",),
    ),
    TrackerProfile(
        "JeFaPaTo", (("EAR2D6_r", "EAR2D6_l"), ("EAR3D6_r", "EAR3D6_l")), LidMeasure.EAR
    ),
    TrackerProfile("JeFaPaTo", (("BS_EyeBlinkRight", "BS_EyeBlinkLeft"),), LidMeasure.CLOSURE),
    TrackerProfile(
        "MediaPipe or ARKit blendshapes",
        (("eyeBlinkRight", "eyeBlinkLeft"), ("eyeBlink_R", "eyeBlink_L")),
        LidMeasure.CLOSURE,
    ),
)
UNKNOWN_TRACKER = TrackerProfile("eyelid table", (), LidMeasure.EYELID)


def find_profile(header: list[str]) -> TrackerProfile:
    """Return the first profile whose eyes a header has, or `UNKNOWN_TRACKER`."""
    return next((profile for profile in PROFILES if profile.find_eyes(header)), UNKNOWN_TRACKER)


def find_named(header: list[str], names: tuple[str, ...]) -> str:
    """Return the header's column for the first of a profile's names that it has, or ""."""
    columns = {_squeeze(column): column for column in reversed(header)}
    return next((columns[key] for key in map(_squeeze, names) if key and key in columns), "")


def _squeeze(name: str) -> str:
    return normalise_name(name.partition("[")[0].partition("(")[0]).replace("_", "")
