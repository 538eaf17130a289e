from . import ors, perclos
from .blink_features import BLINK_FEATURE_NAMES, BLINK_TREND_WINDOW_S, BlinkTrend
from .drive_data import DriveData, FloatArray
from .findings import Findings
from .lid_features import LID_MEASURES
from .ors import LEVELS, TERMS, WINDOW_S, OrsEstimator, OrsTerm, nearest_level
from .perclos import MIN_USABLE_S, MIN_USABLE_SHARE
from .predictor import IMPAIRMENT, KSS, MAX_SCALE_END, ORS, Attribution, Predictor, Target
from .ratings import (
    LEVEL_DESCRIPTIONS,
    RATING_PERIOD_S,
    Rating,
    RatingRecord,
    RatingScale,
    find_rating_at,
    period_before,
    rating_values_at,
    resolve_ratings,
    shortest_period_s,
    split_into_rating_periods,
)

__all__ = [
    "BLINK_FEATURE_NAMES",
    "BLINK_TREND_WINDOW_S",
    "IMPAIRMENT",
    "KSS",
    "LEVELS",
    "LEVEL_DESCRIPTIONS",
    "LID_MEASURES",
    "MAX_SCALE_END",
    "MIN_USABLE_S",
    "MIN_USABLE_SHARE",
    "ORS",
    "RATING_PERIOD_S",
    "TERMS",
    "WINDOW_S",
    "Attribution",
    "BlinkTrend",
    "DriveData",
    "Findings",
    "FloatArray",
    "OrsEstimator",
    "OrsTerm",
    "Predictor",
    "Rating",
    "RatingRecord",
    "RatingScale",
    "Target",
    "find_rating_at",
    "nearest_level",
    "ors",
    "perclos",
    "period_before",
    "rating_values_at",
    "resolve_ratings",
    "shortest_period_s",
    "split_into_rating_periods",
]
