"""Measure the driver's face and eyes in every frame: the stage between `video` and `eyes`.

It is the one slow stage, so its results are stored in `signals.h5`.

- `specs`: the table of signals, which storage, exports and lanes follow.
- `signals`, `store`: the signals in memory and on disk.
- `extraction`: measuring a recording on several threads.
- `intervals`, `series`: working with ranges of frames and with per-frame values.
- `face`: finding, tracking and measuring the face.
- `tables`: reading signals that another tool measured.
- `imaging`: cropping, zooming and brightening frames for display.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
