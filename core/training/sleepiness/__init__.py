"""Train models that predict a sleepiness rating, after Lindberg and Claesson (2021).

The modules here are shared by all such models, in this order: `options`; `targets` (the values to
learn); `windows` (cutting ratings into windows, and splitting by driver); `cohort` (reading the
drives); `scores`; and `report`. The subpackages `forest`, `logistic` and `temporal` (the LSTM and
the TCN) add only their features, their fitting and their own sections of the report. The trained
models run in `core.sleepiness.models`, and `evaluation` scores a stored one on new drivers.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
