"""`lidwatch train svm`: fit the fused SVM to the eyes in reviewed drives."""

from ...core.training.eye_options import SVM
from ..options.eye_training import make_patch_command

command = make_patch_command(SVM, "the fused SVM", full=False)
