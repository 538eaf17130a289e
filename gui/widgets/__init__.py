"""Building blocks for the window, which know nothing of an open review.

Every other package of the interface may import this one, and it imports none of them.

- Look: `theme`, `text`.
- Widgets: `banners`, `docks`, `file_choosers`, `forms`, `messages`, `tables`.
- Plumbing: `commands` (menu actions and their handlers), `preferences`, `tasks` (background jobs).
"""
