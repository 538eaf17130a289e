"""Trained predictors of sleepiness, which run on NumPy alone."""
