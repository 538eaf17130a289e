"""Fit the temporal model, which turns the eye net's signals into eye states and events.

`clips` measures the labelled videos with nets that have not seen their people, and `fit` fits the
weights to those signals. The weights are applied in `core.eyes`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
