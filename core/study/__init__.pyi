from .attributes import ATTRIBUTES_FILE, AttributeTable, DriveAttributes
from .cameras import correct_clocks, find_same_camera, summarise_failures
from .clips import INDEX_NAME, ClipOptions, StudyClips
from .clock import ClockCorrection
from .demo_drive import generate_demo
from .demo_study import generate_demo_study
from .drive import Drive, DriveStage
from .drive_list import BLIND_FILTERS, DriveFilter, DriveListOptions, StudyTotals, get_metric
from .footage import AUTOMATIC, RotationOption, open_or_create_review
from .grouping import (
    BREAK_S,
    DriveGroup,
    Grouping,
    JoinedGroups,
    find_camera_files,
    format_length,
    join_groups,
    name_lens,
)
from .opening import (
    MissingRecordingError,
    OpenedReview,
    ReviewFolderError,
    close_opened,
    open_blind,
    open_review,
    open_review_folder,
    open_study_or_drive,
    open_with_view,
    open_without_recording,
    switch_to_blind,
)
from .pipeline import (
    AUTOMATIC_DRIVER,
    DriverOption,
    RecordingOptions,
    analyse_file,
    load_recording_and_review,
    rerun_review,
    revert_rerun,
)
from .queue import StudyQueue, count_edits_since
from .recent import RecentItem
from .seat import SeatApplied, apply_seat, find_seat
from .study import READING_TASK, Study, set_driver_ids
from .subjects import Subject
from .summary_cache import stat_signature
from .unpaired_reviews import find_unpaired_reviews

__all__ = [
    "ATTRIBUTES_FILE",
    "AUTOMATIC",
    "AUTOMATIC_DRIVER",
    "BLIND_FILTERS",
    "BREAK_S",
    "INDEX_NAME",
    "READING_TASK",
    "AttributeTable",
    "ClipOptions",
    "ClockCorrection",
    "Drive",
    "DriveAttributes",
    "DriveFilter",
    "DriveGroup",
    "DriveListOptions",
    "DriveStage",
    "DriverOption",
    "Grouping",
    "JoinedGroups",
    "MissingRecordingError",
    "OpenedReview",
    "RecentItem",
    "RecordingOptions",
    "ReviewFolderError",
    "RotationOption",
    "SeatApplied",
    "Study",
    "StudyClips",
    "StudyQueue",
    "StudyTotals",
    "Subject",
    "analyse_file",
    "apply_seat",
    "close_opened",
    "correct_clocks",
    "count_edits_since",
    "find_camera_files",
    "find_same_camera",
    "find_seat",
    "find_unpaired_reviews",
    "format_length",
    "generate_demo",
    "generate_demo_study",
    "get_metric",
    "join_groups",
    "load_recording_and_review",
    "name_lens",
    "open_blind",
    "open_or_create_review",
    "open_review",
    "open_review_folder",
    "open_study_or_drive",
    "open_with_view",
    "open_without_recording",
    "rerun_review",
    "revert_rerun",
    "set_driver_ids",
    "stat_signature",
    "summarise_failures",
    "switch_to_blind",
]
