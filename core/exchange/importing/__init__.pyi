from .contents import FileContents
from .headers import find_column, normalise_name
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
from .reading import read_contents

__all__ = [
    "SKIP",
    "FileContents",
    "ImportOptions",
    "ImportPlan",
    "TimeFormat",
    "find_column",
    "format_names",
    "map_labels",
    "normalise_name",
    "parse_clock_start",
    "plan_import",
    "read_contents",
    "suggest_tiers",
]
