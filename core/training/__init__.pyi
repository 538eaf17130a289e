from . import drive_list
from .choices import CORES, INDICES, LABELS, TABLE_COLUMNS, TESTS, TrainingChoices
from .drive_list import READING, ListedDrive, list_drives, make_unique_titles, store_driver_id
from .registry import EXPERIMENTS, IMPAIRMENT, LSTM, TCN, run_experiment

__all__ = [
    "CORES",
    "EXPERIMENTS",
    "IMPAIRMENT",
    "INDICES",
    "LABELS",
    "LSTM",
    "READING",
    "TABLE_COLUMNS",
    "TCN",
    "TESTS",
    "ListedDrive",
    "TrainingChoices",
    "drive_list",
    "list_drives",
    "make_unique_titles",
    "run_experiment",
    "store_driver_id",
]
