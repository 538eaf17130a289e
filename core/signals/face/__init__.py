"""Find the driver in video frames, track the face, and measure the head, eyelids and eyes.

`seats` decides who the driver is, `tracking` follows that face with the models of `mediapipe_nets`,
and `measurement` runs `eye_net` on its eyes to produce rows of signals.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
