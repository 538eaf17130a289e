"""Recordings as tables of presentation times, read and written frame by frame."""
