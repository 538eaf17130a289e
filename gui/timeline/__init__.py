"""Lanes on one time axis, and the overview of the whole recording."""
