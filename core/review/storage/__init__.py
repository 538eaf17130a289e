"""The review folder on disk."""
