from .classifiers import (
    DEGREES,
    HIDDEN_LAYERS,
    KERNELS,
    SCORE_FUNCTIONS,
    FittedArrays,
    Matrix,
    standardise,
)
from .indices import ACTION_UNIT, INDEX_LABELS, ImpairmentIndices, index_title_and_unit
from .model import MAX_INDICES, MAX_WINDOW_S, ClassifierFit, ImpairmentModel

__all__ = [
    "ACTION_UNIT",
    "DEGREES",
    "HIDDEN_LAYERS",
    "INDEX_LABELS",
    "KERNELS",
    "MAX_INDICES",
    "MAX_WINDOW_S",
    "SCORE_FUNCTIONS",
    "ClassifierFit",
    "FittedArrays",
    "ImpairmentIndices",
    "ImpairmentModel",
    "Matrix",
    "index_title_and_unit",
    "standardise",
]
