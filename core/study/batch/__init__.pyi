from .backlog import Backlog
from .discovery import drop_superseded, is_study
from .failures import record_outcome
from .request import BatchRequest, RecordingFailed, RecordingOutcome
from .runner import analyse_all, expand_inputs

__all__ = [
    "Backlog",
    "BatchRequest",
    "RecordingFailed",
    "RecordingOutcome",
    "analyse_all",
    "drop_superseded",
    "expand_inputs",
    "is_study",
    "record_outcome",
]
