"""Training and scoring the LSTM and the TCN. Only `networks` and `fit` import PyTorch."""
