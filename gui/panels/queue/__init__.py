"""The review queue of one drive: the list of items to check, and the keys that judge them.

`core.review.queue` finds and orders the items. This package shows them and takes the verdicts.

- `controller`: `QueueController`, which builds the rest and binds the Queue menu.
- `cursor`: the selection, and which items a verdict would apply to.
- `verdicts`: confirming and rejecting, then advancing to the next item.
- `panel`, `table`: the widget and its table model.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
