"""Work out how to read a table of eyelids: from the user's mapping, a profile, or usual names."""

from dataclasses import dataclass, replace

from ...utils.tables import FRAME_COLUMNS, find_column, find_time_column
from .column_names import find_eye_columns, find_quality_columns
from .mapping import NO_QUALITY, ColumnMapping
from .profiles import UNKNOWN_TRACKER, TrackerProfile, find_named, find_profile


@dataclass(frozen=True)
class Layout:
    """The columns of one table of eyelids."""

    mapping: ColumnMapping
    """With the eyes filled in, and the time if the table has it and no rate was given."""
    profile: TrackerProfile
    frame: str
    """The column of frame numbers, or ""."""
    quality: tuple[tuple[str, ...], ...]
    """For each eye, the columns that mark it lost."""
    is_guessed: bool
    """Whether only their usual names say which way the eyes' columns point."""

    @property
    def is_ordered(self) -> bool:
        """Whether a column gives each row's time or frame."""
        return bool(self.mapping.time or self.frame)


def find_layout(header: list[str], given: ColumnMapping) -> Layout | None:
    """Complete a mapping from a header. None if a column is missing, or the eyes are in doubt."""
    if not set(given.columns) <= set(header):
        return None
    profile, mapping = find_profile(header), given
    is_guessed = profile is UNKNOWN_TRACKER and not given.eyes
    if is_guessed:
        if not ((found := find_eye_columns(header)) and found.is_certain):
            return None
        mapping = replace(given, eyes=found.columns, measure=found.measure)
    elif not given.eyes:
        mapping = replace(given, eyes=profile.find_eyes(header), measure=profile.measure)
    others = [name for name in header if name not in mapping.eyes]
    if not (given.time or given.fps):
        mapping = replace(
            mapping, time=find_named(others, profile.time) or find_time_column(others)
        )
    if NO_QUALITY in given.quality:
        quality = [() for _ in mapping.eyes]
    elif len(given.quality) == len(mapping.eyes):
        quality = [(name,) for name in given.quality]
    else:
        known = list(filter(None, [find_named(others, profile.quality)]))
        quality = [
            given.quality or (*find_quality_columns(others, eye), *known) for eye in mapping.eyes
        ]
    return Layout(mapping, profile, find_column(others, FRAME_COLUMNS), tuple(quality), is_guessed)
