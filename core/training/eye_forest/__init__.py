"""Train and evaluate the eye-state forest of Lindberg and Claesson (2021) on labelled blinks.

`experiment` learns from a folder of labelled clips, and `from_reviews` from reviewed drives. Both
use `fit` (the examples and one forest) and `cross_validation`; `report` shows the results.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
