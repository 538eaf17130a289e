"""The timeline: lanes of signals, eye states, events and metrics on one time axis.

It reads the session's review, and makes edits only through the editor.

- `lane_table` lists the lanes, from the core's tables of signals and event kinds.
- `lanes` draws one lane, with `bands` for those that are images. `lane_set` picks which are shown.
- `plots` renders the lanes, their `axes` and the `markers` of ratings and notes to a cached pixmap.
- `view` is the widget. It draws `overlays` on that pixmap and handles the mouse (see `edge_drag`).
- `overview` is the strip that shows the whole recording.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
