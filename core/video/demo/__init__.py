"""Draw a synthetic infrared driver with exact ground truth, for the demo and the tests.

- `script`: what the driver does, as functions of time.
- `canvas`, `cabin`, `head`: the drawing.
- `render`: turning a script into a video file.
- `vehicle`: the road, signals and warnings that go with a script.
- `drowsy_drive`: the script and the files of `lidwatch demo`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
