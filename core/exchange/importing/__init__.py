"""Ratings and labels from other tools, and our own exports coming back."""
