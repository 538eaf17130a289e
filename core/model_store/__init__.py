"""Trained models as data: their file, their card, and the store that keeps them."""
