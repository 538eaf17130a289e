"""Second opinions in the window: work blind, then compare with the review and settle.

`second_reviewer` switches into and out of the blind reviews, and `blind` guides the work in them.
`panel` is the Agreement tab. Its pages are `microsleeps`, which also has the blind verdicts,
`raters` and `eye_states`, and all build on `intervals`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
