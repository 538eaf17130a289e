"""Read eye signals that another tool measured: OpenFace output and tables of eyelids.

They take the place of `face` as the source of a review's signals. Start at `reading`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
