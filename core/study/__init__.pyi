from .clips import INDEX_NAME, ClipOptions, StudyClips
from .drive import Drive, DriveStage
from .drive_list import BLIND_FILTERS, DriveFilter, DriveListOptions, StudyTotals, get_metric
from .opening import (
    MissingRecordingError,
    OpenedReview,
    ReviewFolderError,
    close_opened,
    generate_demo,
    open_blind,
    open_review,
    open_review_folder,
    open_study_or_drive,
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
from .queue import StudyQueue, count_edits_since, set_rejection_reason
from .recent import RecentItem
from .study import READING_TASK, Study, set_driver_ids
from .summary_table import plan_summary_table
from .unpaired_reviews import find_unpaired_reviews

__all__ = [
    "AUTOMATIC_DRIVER",
    "BLIND_FILTERS",
    "INDEX_NAME",
    "READING_TASK",
    "ClipOptions",
    "Drive",
    "DriveFilter",
    "DriveListOptions",
    "DriveStage",
    "DriverOption",
    "MissingRecordingError",
    "OpenedReview",
    "RecentItem",
    "RecordingOptions",
    "ReviewFolderError",
    "Study",
    "StudyClips",
    "StudyQueue",
    "StudyTotals",
    "analyse_file",
    "close_opened",
    "count_edits_since",
    "find_unpaired_reviews",
    "generate_demo",
    "get_metric",
    "load_recording_and_review",
    "open_blind",
    "open_review",
    "open_review_folder",
    "open_study_or_drive",
    "open_without_recording",
    "plan_summary_table",
    "rerun_review",
    "revert_rerun",
    "set_driver_ids",
    "set_rejection_reason",
    "switch_to_blind",
]
