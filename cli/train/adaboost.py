"""`lidwatch train adaboost`: fit pixel-pair AdaBoost to the eyes in reviewed drives."""

from ...core.training.eye_options import ADABOOST
from ..options.eye_training import make_patch_command

command = make_patch_command(ADABOOST, "pixel-pair AdaBoost", full=False)
