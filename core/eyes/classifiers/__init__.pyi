from .forest import EYE_FOREST_FEATURES, MAX_WINDOW_LENGTH, EyeForest, FeatureWindow
from .interface import EyeClassifier, ImageClassifier
from .retrained import FEATURE_COUNT, RetrainedClassifier, RetrainingFeatures, eye_net_version
from .temporal import TemporalClassifier
from .thresholds import EarThresholds, FusionClassifier

__all__ = [
    "EYE_FOREST_FEATURES",
    "FEATURE_COUNT",
    "MAX_WINDOW_LENGTH",
    "EarThresholds",
    "EyeClassifier",
    "EyeForest",
    "FeatureWindow",
    "FusionClassifier",
    "ImageClassifier",
    "RetrainedClassifier",
    "RetrainingFeatures",
    "TemporalClassifier",
    "eye_net_version",
]
