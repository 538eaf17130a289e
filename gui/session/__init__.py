"""The state of one open review in the window, and the controllers that change it. No widgets.

It sits between the core and the views, which listen to the `Session`'s signals and redraw.

- `session` holds the review and the marked range. `editor` turns keys and drags into edits.
- `player` moves the playhead, and `frame_worker` decodes its frames.
- `viewport` is the interval of time that the timeline shows.
- `place` remembers that interval and the playhead.
- `analyser` and `predictions` run the analysis and the trained models in the background.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
