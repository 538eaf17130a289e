"""Building blocks for the window, which know nothing of an open review.

Every other package of the interface may import this one, and it imports none of them.

- Look: `theme`, `text`.
- Widgets: `banners`, `docks`, `file_choosers`, `forms`, `messages`, `tables`.
- Plumbing: `commands` (menu actions and their handlers), `preferences`, `tasks` (background jobs),
  `imports` (importing in steps).
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
