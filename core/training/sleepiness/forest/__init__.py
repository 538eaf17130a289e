"""Train the random forest that predicts sleepiness from 36 blink features.

`experiment` runs the quick or the full experiment, using `fit` (the features and one forest),
`cross_validation` (many forests, and the search for their settings) and `report`.
"""
