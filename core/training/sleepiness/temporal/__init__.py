"""Train the LSTM and the TCN, which predict sleepiness from the signals second by second.

`experiment` runs the cross-validation, using `examples` (the sequences), `networks` and `fit`
(one network on one split), `results` and `report`. Only `networks` and `fit` import PyTorch.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
