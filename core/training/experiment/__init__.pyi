from .base import (
    REPORT_NAME,
    ExperimentOptions,
    ExperimentResult,
    find_output_folder,
    has_checkpoints,
)

__all__ = [
    "REPORT_NAME",
    "ExperimentOptions",
    "ExperimentResult",
    "find_output_folder",
    "has_checkpoints",
]
