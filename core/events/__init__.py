"""Turn eye states into blinks and other events: the stage between `eyes` and `sleepiness`.

`runs` groups frames of the same state, leaving out the `gaps` that nobody saw. `blinks` finds the
blinks in them, and `definitions` decides each blink's kind, unless `yawns` or the reviewer's
`overrides` do. `lowerings` finds the possible microsleeps and look-downs. `listing` merges all
these with the yawns, nods and verdicts into the table of `events`, and `counts` counts its
microsleeps. The kinds themselves are in `eyes.kinds`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
