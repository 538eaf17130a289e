"""Train the random forest that predicts sleepiness from 36 blink features.

`experiment` runs the quick or the full experiment, using `fit` (the features and one forest),
`cross_validation` (many forests, and the search for their settings) and `report`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
