"""Turn eye states into blinks and other events: the stage between `eyes` and `sleepiness`.

`runs` groups frames of the same state, `blinks` finds the blinks in them, `definitions` decides
each blink's kind, and `listing` merges them with the model's detections and the reviewer's verdicts
into the table of `events`. The kinds themselves are defined in `eyes.kinds`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
