"""PERCLOS, blink features and the ORS estimate."""
