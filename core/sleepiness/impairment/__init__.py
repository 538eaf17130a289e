"""Predict impairment from eye and face indices, after Daley and others (2020).

`indices` computes the inputs, `classifiers` scores them, and `model` is the stored predictor.
"""
