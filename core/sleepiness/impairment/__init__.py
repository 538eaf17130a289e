"""Predict impairment from eye and face indices, after Daley and others (2020).

`indices` computes the inputs, `classifiers` scores them, and `model` is the stored predictor.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
