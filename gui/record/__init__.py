"""Ratings, notes, definitions and history, as panels."""
