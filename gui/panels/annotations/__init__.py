"""The tabs for what a review holds besides its corrections.

They are `ratings`, `explanation`, `notes`, `definitions` and `history`. They share `base`, and
`panels` builds them and binds their commands.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
