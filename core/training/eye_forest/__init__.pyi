from .cross_validation import SearchBudget
from .experiment import evaluate_eye_forest, load_blink_dataset, train_eye_forest
from .report import format_eye_forest_report, plot_learning_curve

__all__ = [
    "SearchBudget",
    "evaluate_eye_forest",
    "format_eye_forest_report",
    "load_blink_dataset",
    "plot_learning_curve",
    "train_eye_forest",
]
