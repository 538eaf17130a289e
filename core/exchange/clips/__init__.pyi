from .cutting import (
    CLIPS_TASK,
    INDEX_HEADER,
    LEAD_S,
    Clip,
    ClipPlan,
    build_index_rows,
    plan_clips,
    write_clip_files,
    write_clips,
)
from .event_filter import NOT_REJECTED, EventFilter, describe_left_out, make_clips
from .file_names import MAX_NAME_BYTES, STUDY_INDEX_NAME, find_unmasked_files, sanitise_file_name
from .index import ExportedClips, list_clip_folders
from .rendering import ClipStyle, RenderOptions, find_lit_frame, list_style_caveats, require_video

__all__ = [
    "CLIPS_TASK",
    "INDEX_HEADER",
    "LEAD_S",
    "MAX_NAME_BYTES",
    "NOT_REJECTED",
    "STUDY_INDEX_NAME",
    "Clip",
    "ClipPlan",
    "ClipStyle",
    "EventFilter",
    "ExportedClips",
    "RenderOptions",
    "build_index_rows",
    "describe_left_out",
    "find_lit_frame",
    "find_unmasked_files",
    "list_clip_folders",
    "list_style_caveats",
    "make_clips",
    "plan_clips",
    "require_video",
    "sanitise_file_name",
    "write_clip_files",
    "write_clips",
]
