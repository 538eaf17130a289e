"""The review queue: what an analyst should check in a review, and in which order.

- `items`: the table of all that can be given a verdict, with each item's priority.
- `finder`: builds that table from a `ReviewState`, with `unseen` and `misses`.
- `view`: the filters and orders, which a study's queue shares.
- `queue`: the rows of one review, which hold still while they are worked through.
- `verdicts`: turns a verdict on some items into an edit of the `Review`.
- `strips`: cuts the looping views of the eyes that the gallery shows.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
