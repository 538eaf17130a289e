"""The frame that every experiment on a user's own drives shares.

`base` has the options, the result and the output folder; `drives` finds the reviews and their
drivers; `confidence` compares a model with its baseline; and `output` writes the report and stores
the model. The experiments themselves are listed in `training.registry`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
