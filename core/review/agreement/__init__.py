"""Compare a review with a second reviewer's blind labels (inter-rater agreement).

- `metrics`: both reviewers' labels frame by frame, with the confusion matrix, kappa and F1.
- `comparison`: lists the disagreements, and settles them as edits of the main review.
- `summary`: formats the metrics for the window and the terminal.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
