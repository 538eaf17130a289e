"""Fit the temporal model, which turns the eye net's signals into eye states and events.

`clips` measures the labelled videos with nets that have not seen their people, and `fit` fits the
weights to those signals. The weights are applied in `core.eyes`.
"""
