"""The review queue of one drive: the rows to check, and the keys and buttons that judge them.

`core.review.queue` finds and orders the items. This package shows them and takes the verdicts.

- `controller`: `QueueController`, which builds the rest and binds the Queue menu.
- `cursor`: the selection, and which items a verdict would apply to.
- `sight`: which frames the user has had time to see, since nothing is judged unseen.
- `verdicts`: confirming and rejecting, then advancing to the next item.
- `panel`, `table`, `filters`, `buttons`: the list, and what stands above and below it.
- `gallery`, `tile`, `strip_loader`: the rows as pages of looping eye strips.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
