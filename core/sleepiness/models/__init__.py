"""Trained sleepiness models: a random forest, an LSTM and a TCN.

They predict with NumPy alone. The code that fits them is in `training`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
