"""The review queue: what an analyst should check in a review, and in which order.

- `items`: the table of events, suspected misses and unknown intervals, with their priorities.
- `finder`: builds that table from a `ReviewState`.
- `queue`: filters and sorts it into rows, and measures progress.
- `verdicts`: turns a verdict on some items into an edit of the `Review`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
