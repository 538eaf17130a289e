"""Trained sleepiness models: a random forest, an LSTM and a TCN.

They predict with NumPy alone. The code that fits them is in `training`.
"""
