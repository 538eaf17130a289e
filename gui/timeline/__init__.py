"""The timeline: lanes on two time scales, which share one playhead.

It reads the session's review, and makes edits only through the editor.

- `view` is the zoomed scale (see `edge_drag`), and `overview` is the whole drive. Both are a
  `lane_view`, which handles the mouse and draws the `overlays`.
- `lanes`, `metric_lanes` and `unseen_lane` draw one lane each, with `bands` for those that are
  images. `lane_set` lists the lanes and picks which are shown.
- `plots` renders the lanes, their `axes` and the `markers` of notes and seams to a cached pixmap.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
