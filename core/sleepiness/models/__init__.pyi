from . import temporal_inputs
from .forest import (
    FEATURE_LABELS,
    MAX_PERCLOS,
    MIN_USABLE_S,
    PERCLOS,
    ForestMember,
    SleepinessForest,
    build_forest_inputs,
    is_usable_window,
)
from .limits import TEMPORAL_LIMITS
from .logistic import LogisticModel, list_spans, measure_spans, to_inputs
from .long_closures import LongClosureRule, longest_closure
from .nets import KERNEL
from .temporal import Lstm, Tcn, TemporalModel
from .temporal_inputs import Float32Array, Scaling, StepSeries, group_channels, stack_windows

__all__ = [
    "FEATURE_LABELS",
    "KERNEL",
    "MAX_PERCLOS",
    "MIN_USABLE_S",
    "PERCLOS",
    "TEMPORAL_LIMITS",
    "Float32Array",
    "ForestMember",
    "LogisticModel",
    "LongClosureRule",
    "Lstm",
    "Scaling",
    "SleepinessForest",
    "StepSeries",
    "Tcn",
    "TemporalModel",
    "build_forest_inputs",
    "group_channels",
    "is_usable_window",
    "list_spans",
    "longest_closure",
    "measure_spans",
    "stack_windows",
    "temporal_inputs",
    "to_inputs",
]
