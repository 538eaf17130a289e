"""Train a model of impairment on reaction tests (the PVT), after Daley and others (2020).

`experiment` runs these stages in order:

1. `reaction_log` and `reaction_tests` read the tests, and `match_tests` finds each in a drive and
   measures its eye and face indices there.
2. `dataset` keeps the usable tests, and labels each as normal or impaired using `statistics`.
3. `cross_validation` scores each classifier of `fit` with each method of `selection`.
4. `report` describes the results.

The trained model runs in `core.sleepiness.impairment`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
