"""The pages that fill the main window, one at a time.

A page puts together the viewers, panels and dialogs of the packages below. It knows nothing of
the main window in `gui.app`, and reports to it through signals.

- `start`, `recent`: the start page, and its list of recent reviews.
- `workspace`: one open review.
- `study`: a folder of drives.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
