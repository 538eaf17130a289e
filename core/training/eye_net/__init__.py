"""Training the eye net. Needs the `train` extra."""
