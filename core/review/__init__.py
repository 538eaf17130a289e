"""A recording's review: the model's results with the reviewer's corrections over them.

This stage follows `sleepiness`. It runs the earlier stages on a recording, stores their results
in a review folder, and logs every correction. `exchange` and `study` read what it holds.

Start with `review.Review`, which opens a folder and changes it, and `state.ReviewState`, the
immutable value that `state_builder` derives after each change. The other modules are:

- `analysis`, `table_review`, `table_source`, `settings`: fill a review from a video or a table.
- `corrections`, `records`, `edits`, `trim`, `log_replay`: the reviewer's edits, and their history.
- `tags`: the kinds of event that a study defines for itself.
- `attaching`: adds other cameras, vehicle signals and warnings to a review.
- `carry_over`, `carry_over_attachments`: give a joined drive the work in its parts' reviews.
- `earlier_review`: where such a review's frames lie in the drive.
- `upgrade`: whether an earlier Lidwatch made the results, and what would renew them.
- `changes`: the events that a re-run gained, lost or moved.
- `model_store`, `predictors`, `prediction`: this machine's models, and their predictions.
- `explanation`, `rating_sheet`: why sleepiness reads as it does, and how it compares with ratings.
- `blind`, `agreement`: the work of a second reviewer and of raters, and its agreement.
- `queue`: what to review, and in which order.
- `storage`: the review folder on disk.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
