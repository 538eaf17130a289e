from .experiment import evaluate_patch_classifiers
from .patch_set import load_patch_split
from .report import list_patch_report_paths, write_patch_report
from .shipped_models import list_patch_model_paths, train_patch_models

__all__ = [
    "evaluate_patch_classifiers",
    "list_patch_model_paths",
    "list_patch_report_paths",
    "load_patch_split",
    "train_patch_models",
    "write_patch_report",
]
