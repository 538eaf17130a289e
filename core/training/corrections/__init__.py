"""Retrain the default eye classifier from the frames that reviewers corrected or confirmed.

`retrain` is the entry point. It reads each review's `labelled_frames`, calls `fit` and `glances`,
runs the `closure_checks`, and returns the new classifier with a `comparison` of before and after.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
