from .cutting import (
    CLIPS_TASK,
    INDEX_HEADER,
    LEAD_S,
    Clip,
    ClipPlan,
    build_index_rows,
    plan_clips,
    write_clips,
)
from .event_filter import NOT_REJECTED, EventFilter, describe_left_out, make_clips
from .file_names import MAX_NAME_BYTES, find_unmasked_files, sanitise_file_name
from .rendering import RenderOptions, require_video
from .stills import check_plots, plan_still, write_plots, write_still

__all__ = [
    "CLIPS_TASK",
    "INDEX_HEADER",
    "LEAD_S",
    "MAX_NAME_BYTES",
    "NOT_REJECTED",
    "Clip",
    "ClipPlan",
    "EventFilter",
    "RenderOptions",
    "build_index_rows",
    "check_plots",
    "describe_left_out",
    "find_unmasked_files",
    "make_clips",
    "plan_clips",
    "plan_still",
    "require_video",
    "sanitise_file_name",
    "write_clips",
    "write_plots",
    "write_still",
]
