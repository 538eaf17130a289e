"""The start page, and the ways from it into a review."""
