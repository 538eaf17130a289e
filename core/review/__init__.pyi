from . import edits
from .analysis import (
    MAX_WORKERS,
    TASK,
    analyse,
    load_signals_and_states,
    measure_again,
    rerun,
    rerun_or_rebuild,
)
from .blind import find_raters, has_blind_review, is_blind_folder, prepare_blind_review
from .changes import ChangeType, EventChange, summarise_changes
from .corrections import Corrections, Edit, LabelInterval, Note, join_overlapping_notes
from .edits import LIDS_DOWN, event_key, label_intervals
from .explanation import (
    UNCERTAIN_BLINK_CONFIDENCE,
    OrsExplanation,
    PredictionExplanation,
    explain_ors,
    explain_prediction,
)
from .log_replay import (
    RULE_DESCRIPTIONS,
    HistoryStep,
    LogReplay,
    describe_definitions,
    describe_predictor_choice,
)
from .model_store import ORS_ESTIMATE, SHIPPED, ModelEntry, ModelSource, ModelStore
from .prediction import STEP_S, Prediction
from .predictors import ORS_COLUMN, LoadedModel, ModelRef, TrainingDrivers
from .rating_sheet import (
    RatingRow,
    build_rating_sheet,
    find_unrated_periods,
    mean_absolute_error,
    rating_period_at,
)
from .records import RATING_INTERVAL_RANGE_S, Conclusion, GapVerdict, Record, WarningVerdict
from .review import Review
from .settings import AnalysisSettings
from .state import ReviewState
from .table_review import analyse_table, is_signal_table
from .table_source import TableSource
from .tags import TAG_KEYS, TAGS_FILE, Tag, find_tag, find_tags_file, load_tags, new_tag, save_tags
from .trim import fill_outside
from .upgrade import OPTION, Upgrade, installed_models, list_sleep_changes

__all__ = [
    "LIDS_DOWN",
    "MAX_WORKERS",
    "OPTION",
    "ORS_COLUMN",
    "ORS_ESTIMATE",
    "RATING_INTERVAL_RANGE_S",
    "RULE_DESCRIPTIONS",
    "SHIPPED",
    "STEP_S",
    "TAGS_FILE",
    "TAG_KEYS",
    "TASK",
    "UNCERTAIN_BLINK_CONFIDENCE",
    "AnalysisSettings",
    "ChangeType",
    "Conclusion",
    "Corrections",
    "Edit",
    "EventChange",
    "GapVerdict",
    "HistoryStep",
    "LabelInterval",
    "LoadedModel",
    "LogReplay",
    "ModelEntry",
    "ModelRef",
    "ModelSource",
    "ModelStore",
    "Note",
    "OrsExplanation",
    "Prediction",
    "PredictionExplanation",
    "RatingRow",
    "Record",
    "Review",
    "ReviewState",
    "TableSource",
    "Tag",
    "TrainingDrivers",
    "Upgrade",
    "WarningVerdict",
    "analyse",
    "analyse_table",
    "build_rating_sheet",
    "describe_definitions",
    "describe_predictor_choice",
    "edits",
    "event_key",
    "explain_ors",
    "explain_prediction",
    "fill_outside",
    "find_raters",
    "find_tag",
    "find_tags_file",
    "find_unrated_periods",
    "has_blind_review",
    "installed_models",
    "is_blind_folder",
    "is_signal_table",
    "join_overlapping_notes",
    "label_intervals",
    "list_sleep_changes",
    "load_signals_and_states",
    "load_tags",
    "mean_absolute_error",
    "measure_again",
    "new_tag",
    "prepare_blind_review",
    "rating_period_at",
    "rerun",
    "rerun_or_rebuild",
    "save_tags",
    "summarise_changes",
]
