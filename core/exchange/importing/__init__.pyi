from .contents import FileContents, FileFrames, ImportedLabel, ImportedRating, WrittenTime
from .options import (
    SKIP,
    ImportOptions,
    TimeFormat,
    format_names,
    map_labels,
    parse_clock_start,
    suggest_tiers,
)
from .plan import ImportPlan, plan_import
from .rating_logs import is_rating_log, read_rating_log
from .reading import read_contents

__all__ = [
    "SKIP",
    "FileContents",
    "FileFrames",
    "ImportOptions",
    "ImportPlan",
    "ImportedLabel",
    "ImportedRating",
    "TimeFormat",
    "WrittenTime",
    "format_names",
    "is_rating_log",
    "map_labels",
    "parse_clock_start",
    "plan_import",
    "read_contents",
    "read_rating_log",
    "suggest_tiers",
]
