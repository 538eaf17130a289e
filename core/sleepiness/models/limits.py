"""The allowed sizes of a temporal model, as an option of training and in a model file."""

TEMPORAL_LIMITS = {"window_s": (10, 600), "rate_hz": (1, 30), "hidden": (1, 512), "layers": (1, 12)}
