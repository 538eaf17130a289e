"""A trained model's figures for a review."""
