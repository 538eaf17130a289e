from .kinds import LOG_SUFFIXES, detect_kind, may_be_drive, open_signals
from .table_rows import TargetDrive
from .warning_logs import read_warning_log

__all__ = [
    "LOG_SUFFIXES",
    "TargetDrive",
    "detect_kind",
    "may_be_drive",
    "open_signals",
    "read_warning_log",
]
