from .edit_format import decode_edit
from .folder import (
    LOCK_FILE,
    REVIEW_SUFFIX,
    choose_review_folder,
    create_review,
    find_review,
    find_reviews_by_name,
    find_stated_fps,
    is_recording_missing,
    is_review,
    is_review_file,
    locate_recording,
    relative_path,
    review_folder,
    untrusted_host_error,
)
from .footage import FootageMonitor, read_reviewed_footage
from .log import LOG_FILE, LogAction, LogEntry, RecordingInfo, ReviewLog, active_edits
from .results import load_backup
from .reviewer import (
    MAX_NAME_LENGTH,
    UNNAMED_REVIEWER,
    reviewer_name,
    store_reviewer_name,
    stored_reviewer_name,
    tidy_name,
)
from .trusted_hosts import trust_host_of

__all__ = [
    "LOCK_FILE",
    "LOG_FILE",
    "MAX_NAME_LENGTH",
    "REVIEW_SUFFIX",
    "UNNAMED_REVIEWER",
    "FootageMonitor",
    "LogAction",
    "LogEntry",
    "RecordingInfo",
    "ReviewLog",
    "active_edits",
    "choose_review_folder",
    "create_review",
    "decode_edit",
    "find_review",
    "find_reviews_by_name",
    "find_stated_fps",
    "is_recording_missing",
    "is_review",
    "is_review_file",
    "load_backup",
    "locate_recording",
    "read_reviewed_footage",
    "relative_path",
    "review_folder",
    "reviewer_name",
    "store_reviewer_name",
    "stored_reviewer_name",
    "tidy_name",
    "trust_host_of",
    "untrusted_host_error",
]
