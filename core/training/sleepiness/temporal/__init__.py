"""Train the LSTM and the TCN, which predict sleepiness from the signals second by second.

`experiment` runs the cross-validation, using `examples` (the sequences), `networks` and `fit`
(one network on one split), `results` and `report`. Only `networks` and `fit` import PyTorch.
"""
