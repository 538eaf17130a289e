"""Prepare frames and signals for display: eye close-ups, zoom, tone and per-pixel plot data.

Nothing here affects an analysis.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
