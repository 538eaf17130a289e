"""The views of the frame at the playhead: the evidence that a reviewer judges.

They draw the session's decoded frame, and make edits only through the editor.

- `viewer` builds the `video_view`, the `eye_view` with its `readouts`, and the `filmstrip`.
- `display` holds the brightness, contrast and overlays that they share; `painting` has helpers.
- `transport` is the bar of playback buttons.
- `driver_picker` lies over the video while the user chooses the driver.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
