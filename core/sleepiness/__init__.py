"""Measure and predict sleepiness: the stage between `events` and `review`.

- `perclos`, `blink_features`, `ors`: the built-in metrics.
- `ratings`: the ORS and KSS ratings that people give.
- `findings`, `drive_data`: one drive's results, computed on demand.
- `predictor`: the interface of the trained models in `models` and `impairment`.
"""
