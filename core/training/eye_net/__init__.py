"""Train the eye net, which scores each eye as closed and as visible. Needs the `train` extra.

`fit` trains the network on `examples`, which are public eye images varied by `augmentation`, and
`tflite_writer` saves it. The trained net runs in `core.signals.face.eye_net`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
