"""The sizes that a temporal model may have, whether it is asked for or read from a file."""

TEMPORAL_LIMITS = {"window_s": (10, 600), "rate_hz": (1, 30), "hidden": (1, 512), "layers": (1, 12)}
