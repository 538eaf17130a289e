"""Measure and predict sleepiness: the stage between `events` and `review`.

- `perclos`, `blink_features`, `ors`: the built-in metrics.
- `ratings`: the ORS and KSS ratings that people give.
- `findings`, `drive_data`: one drive's results, computed on demand.
- `lid_features`: the lids' speed and closed time, which the logistic model reads.
- `predictor`: the interface of the trained models in `models` and `impairment`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
