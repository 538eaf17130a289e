"""Train and evaluate models. This is the last package of `core`: it may use all the others.

Models of sleepiness and impairment are trained on a user's own drives, each in an *experiment*
that tests the model on drivers it has not seen and ends in a report and a stored model:

- `registry` lists the experiments and runs one. Start there.
- `experiment` is the frame that they share: options, drives, confidence intervals and the report.
- `sleepiness` (the forest, the LSTM and the TCN) and `impairment` are the experiments themselves.
- `choices` and `drive_list` hold the logic of the window's training dialog.

Eye classifiers are trained by:

- `corrections`, which adapts the default classifier to a reviewer's corrections;
- `eye_forest`, `patches` and `eye_net`, which rebuild the shipped models from public data.
  The first two are also experiments, on the labels that `reviewed_frames` reads from reviews.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
