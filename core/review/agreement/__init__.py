"""Compare a review with a second reviewer's blind labels (inter-rater agreement).

- `metrics`: both reviewers' labels frame by frame, with the confusion matrix, kappa and F1.
- `comparison`: lists the disagreements, and settles them as edits of the main review.
- `summary`: formats the metrics for the window and the terminal.
"""
