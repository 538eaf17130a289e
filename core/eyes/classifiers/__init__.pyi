from .forest import EYE_FOREST_FEATURES, MAX_WINDOW_LENGTH, EyeForest, FeatureWindow
from .glances import MAX_EXAMPLES, MAX_GLANCE_S, MIN_GLANCE_S, GlanceMatcher, embed_frames
from .interface import EyeClassifier, ImageClassifier
from .retrained import FEATURE_COUNT, RetrainedClassifier, RetrainingFeatures, eye_net_version
from .temporal import LidMotion, TemporalClassifier
from .thresholds import EarThresholds

__all__ = [
    "EYE_FOREST_FEATURES",
    "FEATURE_COUNT",
    "MAX_EXAMPLES",
    "MAX_GLANCE_S",
    "MAX_WINDOW_LENGTH",
    "MIN_GLANCE_S",
    "EarThresholds",
    "EyeClassifier",
    "EyeForest",
    "FeatureWindow",
    "GlanceMatcher",
    "ImageClassifier",
    "LidMotion",
    "RetrainedClassifier",
    "RetrainingFeatures",
    "TemporalClassifier",
    "embed_frames",
    "eye_net_version",
]
