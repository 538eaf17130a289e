"""A second reviewer's work in the window: label blind, then compare with the first reviewer.

`second_reviewer` switches into and out of the blind review. `panel` shows the agreement, and
lists the disagreements to settle.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
