"""Train the eye net, which measures each eye in every frame. Needs the `train` extra.

`corpus` collects labelled eyes, with outlines from `teacher`. `examples` varies them, using
`augmentation`. `fit` trains the network, and `tflite_writer` saves it. The trained net runs in
`core.signals.face.eye_net`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
