"""Opening tables of signals."""
