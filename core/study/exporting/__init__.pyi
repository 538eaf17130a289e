from .export import StudyExport
from .snapshot import MASKED_NAME, StudySnapshot
from .tables import TABLE_NAMES, tabulate
from .validation_report import ValidationExport

__all__ = [
    "MASKED_NAME",
    "TABLE_NAMES",
    "StudyExport",
    "StudySnapshot",
    "ValidationExport",
    "tabulate",
]
